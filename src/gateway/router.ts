import type { IncomingMessage, ServerResponse } from "node:http";
import { MamaError, messageOf } from "../support/errors.js";
import type { AgentContext } from "./agent-call.js";
import { type HostContext, hostRouteOf } from "./host-routes.js";
import { bearerOf, checkAddressing, HttpError, type HttpReply, send } from "./http.js";
import { tokenTest } from "./tokens.js";

/** The guard's errors that are the client's to know of. */
const STATUSES: Record<string, number> = {
  "bad-option": 400,
  "bad-request": 400,
  "episode-ended": 404,
  "no-call": 404,
  "episode-exists": 409,
  "no-result-due": 409,
  "episode-full": 413,
};
const NOTICE_EVERY_MS = 5000;

/** Gives the function that answers any request. It never rejects. */
export function createRouter(parts: HostContext & AgentContext, hostToken: string, allowedHosts: string[]) {
  const { guard, episodes, telemetry, stopping, onNotice } = parts;
  const isHostToken = tokenTest(hostToken);
  let latest = { notice: "", at: 0 };

  async function health(): Promise<HttpReply> {
    const status = stopping.aborted
      ? "stopping"
      : await guard.store.check().then(
          () => "ok",
          () => "no-state",
        );
    return { status: status === "ok" ? 200 : 503, body: { status } };
  }

  async function serveMcp(request: IncomingMessage, response: ServerResponse): Promise<undefined> {
    const caller = await episodes.callerOf(bearerOf(request));
    if (!caller) throw new HttpError(401, "This needs an agent's token for an episode that is still open.");
    await (await import("./agent-endpoint.js")).serveAgent(request, response, caller, parts);
  }

  function replyTo(error: unknown): HttpReply {
    if (error instanceof HttpError) return { status: error.status, body: { error: error.message } };
    const status = error instanceof MamaError ? STATUSES[error.code] : undefined;
    if (status && error instanceof MamaError) return { status, body: { error: `${error.message} ${error.hint}` } };
    const notice = `A request failed: ${messageOf(error)}${error instanceof MamaError ? ` ${error.hint}` : ""}`;
    // An outage fails every request alike.
    if (notice !== latest.notice || Date.now() - latest.at > NOTICE_EVERY_MS) {
      latest = { notice, at: Date.now() };
      onNotice(notice);
    }
    const isOutage = error instanceof MamaError && error.code === "no-state";
    return {
      status: isOutage ? 503 : 500,
      body: {
        error: `${isOutage ? "The state cannot be used" : "The request failed"}. The gateway's output says why.`,
      },
    };
  }

  return (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const [path = ""] = (request.url ?? "").split("?", 1);
    const own = /^\/mcp\/?$/.test(path)
      ? "/mcp"
      : request.method === "GET"
        ? /^\/(health|metrics)$/.exec(path)?.[0]
        : undefined;
    const asked = own ? undefined : hostRouteOf(request, path);

    async function serve(): Promise<HttpReply | undefined> {
      // A probe has no token, and calls the machine by any name.
      if (own === "/health") return health();
      checkAddressing(request, allowedHosts);
      if (own === "/mcp") return serveMcp(request, response);
      if (!isHostToken(bearerOf(request))) throw new HttpError(401, "This needs the host's token.");
      if (asked) return asked.serve(response, parts);
      if (!own) throw new HttpError(404, "There is no such route. Open an episode with POST /episodes.");
      const { type, text } = await telemetry.metrics();
      response.writeHead(200, { "content-type": type }).end(text);
    }

    return telemetry.request(request, response, own ?? asked?.route, async () => {
      try {
        const reply = await serve();
        // So that a client does not go on asking a gateway that is stopping.
        if (reply)
          send(response, stopping.aborted ? { ...reply, headers: { ...reply.headers, connection: "close" } } : reply);
      } catch (error) {
        if (response.headersSent || response.destroyed) response.destroy();
        else send(response, replyTo(error));
      }
    });
  };
}
