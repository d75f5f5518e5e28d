import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { HostedGuard } from "../guard/guard.js";
import { type GuardOptions, loadHostedGuard } from "../guard/load-guard.js";
import { openStore } from "../guard/state/store.js";
import { messageOf, UserError } from "../support/errors.js";
import { listOf } from "../support/text.js";
import type { AgentContext } from "./agent-call.js";
import { createCancellations } from "./cancellations.js";
import { createEpisodes } from "./episodes.js";
import type { HostContext } from "./host-routes.js";
import { createLongPoll } from "./long-poll.js";
import { createRouter } from "./router.js";
import type { ServerConfig } from "./server-config.js";
import { createTelemetry, type Telemetry } from "./telemetry.js";
import { routeTools } from "./tool-routes.js";
import { withoutWrites } from "./trial-call.js";
import type { Trials } from "./trials.js";
import type { Upstream } from "./upstream.js";

type GatewayOptions = Omit<GuardOptions, "review"> & {
  /** With none, the gateway only decides. */
  servers?: ServerConfig[];
  hostToken: string;
  host?: string;
  /** By default, any free one. */
  port?: number;
  allowedHosts?: string[];
  ttlSeconds?: number;
  callTimeoutSeconds?: number;
  /** With these, the gateway is fuzzing: the host can ask for trials, and no write is forwarded. */
  trials?: Trials;
  onNotice?: (text: string) => void;
};

/** `close` lets the calls that are with their servers finish, and withdraws those that wait on a connection. */
type Gateway = { url: string; close(): Promise<void> };

/** Puts the guard of a system between agents and their tools. It listens once the MCP servers are all connected. */
export async function startGateway(system: string, options: GatewayOptions): Promise<Gateway> {
  const {
    hostToken,
    host = "127.0.0.1",
    port = 0,
    servers = [],
    callTimeoutSeconds = 60,
    trials,
    onNotice = () => {},
  } = options;
  const hostName = isIPv6(host) ? `[${host}]` : host;
  const questions = createLongPoll();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const running = new Set<Promise<unknown>>();
  const server = createServer();
  const store = await openStore(options.state, onNotice);
  let upstreams: Upstream[] = [];
  let closing: Promise<void> | undefined;

  function finishing<T>(job: Promise<T>): Promise<T> {
    const forget = () => running.delete(job);
    running.add(job);
    job.then(forget, forget);
    return job;
  }

  async function close(): Promise<void> {
    server.close();
    stopping.abort();
    await Promise.race([
      Promise.allSettled(running),
      sleep(callTimeoutSeconds * 1000 + 1000, undefined, { ref: false }),
    ]);
    server.closeAllConnections();
    await Promise.all([...upstreams.map((upstream) => upstream.close()), store.close()]);
  }

  try {
    const { design, model, baseUrl, mode, reviewTimeoutSeconds = 300 } = options;
    const guard: HostedGuard = await loadHostedGuard(system, {
      ...{ design, model, baseUrl, mode, reviewTimeoutSeconds, store },
      review: "later",
      onQuestion: questions.wake,
      onDecision: async (decision) => {
        await options.onDecision?.(decision);
        telemetry.decided(decision);
      },
    });
    const { policy } = guard;
    const telemetry: Telemetry = createTelemetry(policy);
    const episodes = createEpisodes(guard, options.ttlSeconds ?? 3600);
    stopping.signal.addEventListener("abort", episodes.endTrials);
    upstreams = await connectAll(servers, callTimeoutSeconds);
    const { routes: served, unserved } = routeTools(policy, upstreams);
    if (unserved.length > 0 && servers.length > 0) {
      onNotice(`No server offers ${listOf(unserved)}. The controls do not see calls that go around the gateway.`);
    }
    const parts: HostContext & AgentContext = {
      ...{ guard, policy, episodes, questions, trials, telemetry, finishing, onNotice },
      routes: trials ? withoutWrites(served, policy) : served,
      cancellations: createCancellations(),
      isReportOnly: mode === "report",
      stopping: stopping.signal,
    };
    const serve = createRouter(parts, hostToken, [hostName, ...(options.allowedHosts ?? [])]);
    server.on("request", (request: IncomingMessage, response: ServerResponse) => finishing(serve(request, response)));
    await once(server.listen(port, host), "listening").catch((cause: unknown) => {
      const hint = "Choose another --port or --host.";
      throw new UserError("cannot-listen", `The gateway cannot listen: ${messageOf(cause)}`, { hint, cause });
    });
    return { url: `http://${hostName}:${(server.address() as AddressInfo).port}`, close: () => (closing ??= close()) };
  } catch (error) {
    await close();
    throw error;
  }
}

/** If one server fails, the others are stopped. */
async function connectAll(servers: ServerConfig[], timeoutSeconds: number): Promise<Upstream[]> {
  const connect = async (server: ServerConfig) =>
    (await import("./upstream.js")).connectUpstream(server, timeoutSeconds);
  const attempts = await Promise.allSettled(servers.map(connect));
  const upstreams = attempts.flatMap((attempt) => (attempt.status === "fulfilled" ? [attempt.value] : []));
  const failed = attempts.find((attempt) => attempt.status === "rejected");
  if (!failed) return upstreams;
  await Promise.all(upstreams.map((upstream) => upstream.close()));
  throw failed.reason;
}
