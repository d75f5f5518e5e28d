import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { type GuardOptions, loadGuard } from "../guard/load-guard.js";
import { messageOf, UserError } from "../support/errors.js";
import { listOf } from "../support/text.js";
import type { Switchboard } from "./agent-call.js";
import { serveAgent } from "./agent-endpoint.js";
import { createEpisodes, type Episodes } from "./episodes.js";
import { serveHost } from "./host-routes.js";
import { bearerOf, checkAddressing, HttpError, sendJson } from "./http.js";
import { createReviews } from "./reviews.js";
import type { ServerConfig } from "./server-config.js";
import { isSameToken } from "./tokens.js";
import { routeTools } from "./tool-routes.js";
import { withoutWrites } from "./trial-call.js";
import type { Trials } from "./trials.js";
import { connectUpstream, type Upstream } from "./upstream.js";

type GatewayOptions = Omit<GuardOptions, "review"> & {
  servers: ServerConfig[];
  hostToken: string;
  host?: string;
  /** By default, any free one. */
  port?: number;
  allowedHosts?: string[];
  ttlSeconds?: number;
  reviewTimeoutSeconds?: number;
  callTimeoutSeconds?: number;
  /** With these, the gateway is fuzzing: the host can ask for trials, and no write is forwarded. */
  trials?: Trials;
  onNotice?: (text: string) => void;
};

type Gateway = { url: string; close(): Promise<void> };

/** Puts the guard of a system between agents and the user's MCP servers. It listens once they are all connected. */
export async function startGateway(system: string, options: GatewayOptions): Promise<Gateway> {
  const { hostToken, host = "127.0.0.1", port = 0, trials, onNotice = () => {} } = options;
  const hostName = isIPv6(host) ? `[${host}]` : host;
  const allowedHosts = [hostName, ...(options.allowedHosts ?? [])];
  const reviews = createReviews(options.reviewTimeoutSeconds ?? 300);
  const guard = await loadGuard(system, {
    design: options.design,
    model: options.model,
    baseUrl: options.baseUrl,
    mode: options.mode,
    review: reviews.ask,
    onDecision: (decision) => {
      const logged = options.onDecision?.(decision);
      episodes.find(decision.episode)?.decisions.push(decision);
      return logged;
    },
  });
  const episodes: Episodes = createEpisodes(guard, options.ttlSeconds ?? 3600);
  const upstreams = await connectAll(options.servers, options.callTimeoutSeconds ?? 60);
  const server = createServer();

  async function serve(request: IncomingMessage, response: ServerResponse, switchboard: Switchboard): Promise<void> {
    checkAddressing(request, allowedHosts);
    if (/^\/mcp\/?(\?|$)/.test(request.url ?? "")) {
      const seat = episodes.seatOf(bearerOf(request));
      if (!seat) throw new HttpError(401, "This needs an agent's token for an episode that is still open.");
      return serveAgent(request, response, seat, switchboard);
    }
    if (!isSameToken(bearerOf(request), hostToken)) throw new HttpError(401, "This needs the host's token.");
    return serveHost(request, response, { episodes, reviews, trials, entry: guard.policy.design.entry });
  }

  function fail(response: ServerResponse, error: unknown): void {
    if (!(error instanceof HttpError)) onNotice(`A request failed: ${messageOf(error)}`);
    if (response.headersSent) response.destroy();
    else if (error instanceof HttpError) sendJson(response, error.status, { error: error.message });
    else sendJson(response, 500, { error: "The request failed. The gateway's output says why." });
  }

  async function close(): Promise<void> {
    server.close();
    episodes.closeAll();
    server.closeAllConnections();
    await Promise.all(upstreams.map((upstream) => upstream.close()));
  }

  try {
    const { policy } = guard;
    const { routes: served, unserved } = routeTools(policy, upstreams);
    const routes = trials ? withoutWrites(served, policy) : served;
    if (unserved.length > 0) {
      onNotice(`No server offers ${listOf(unserved)}. The controls do not see calls that go around the gateway.`);
    }
    const switchboard = { policy, routes, reviews, isReportOnly: options.mode === "report", onNotice };
    server.on("request", (request, response) => {
      serve(request, response, switchboard).catch((error: unknown) => fail(response, error));
    });
    await once(server.listen(port, host), "listening").catch((cause: unknown) => {
      const hint = "Choose another --port or --host.";
      throw new UserError("cannot-listen", `The gateway cannot listen: ${messageOf(cause)}`, { hint, cause });
    });
    return { url: `http://${hostName}:${(server.address() as AddressInfo).port}`, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** If one server fails, the others are stopped. */
async function connectAll(servers: ServerConfig[], timeoutSeconds: number): Promise<Upstream[]> {
  const attempts = await Promise.allSettled(servers.map((server) => connectUpstream(server, timeoutSeconds)));
  const upstreams = attempts.flatMap((attempt) => (attempt.status === "fulfilled" ? [attempt.value] : []));
  const failed = attempts.find((attempt) => attempt.status === "rejected");
  if (!failed) return upstreams;
  await Promise.all(upstreams.map((upstream) => upstream.close()));
  throw failed.reason;
}
