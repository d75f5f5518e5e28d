import {
  type CallToolResult,
  ProtocolError,
  SdkErrorCode,
  SdkHttpError,
  type Tool,
} from "@modelcontextprotocol/client";
import { unique } from "../support/collections.js";
import { messageOf, RunError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { connectTo, type ToolClient } from "../tools/mcp/client.js";
import { TOO_LARGE } from "../tools/mcp/lines.js";
import type { ServerConfig } from "./server-config.js";

/** What became of a call. A `cause` may quote an address or a path, so it is for the operator alone. */
export type Delivery =
  | { kind: "answered"; result: CallToolResult }
  /** The server answered with more than the gateway takes. */
  | { kind: "too-large" }
  /** It is certain that the server did not run it. */
  | { kind: "unsent"; cause: string }
  | { kind: "unknown"; cause: string };

/** One of the user's MCP servers. */
export type Upstream = {
  name: string;
  tools: Tool[];
  /** Never rejects. A call that may have taken effect is never sent again. */
  call(tool: Tool, args: JsonObject, withdrawn: AbortSignal): Promise<Delivery>;
  close(): Promise<void>;
};

type Connection = { client: ToolClient; running: Set<Promise<unknown>>; checked?: Promise<void> };

const LEAST_CONNECT_MS = 60_000;
const MOST_PING_MS = 5000;

export async function connectUpstream(config: ServerConfig, timeoutSeconds: number): Promise<Upstream> {
  const timeout = timeoutSeconds * 1000;
  const clients = new Set<ToolClient>();
  let current: Connection | undefined;
  let connecting: Promise<Connection> | undefined;
  let isClosed = false;

  /** A server that has gone away, or hangs, is connected anew by the next call. */
  async function connected(timeouts: number): Promise<Connection> {
    await current?.checked;
    if (isClosed) throw new Error("The gateway is stopping.");
    if (current) return current;
    connecting ??= connectTo(config, { timeout: timeouts })
      .then((client) => {
        clients.add(client);
        client.onclose = () => {
          clients.delete(client);
          if (current?.client === client) current = undefined;
        };
        current = { client, running: new Set() };
        return current;
      })
      .finally(() => (connecting = undefined));
    return connecting;
  }

  /** New calls get a new connection. The calls of other episodes on this one are left to finish. */
  function retire(connection: Connection): void {
    if (current !== connection) return;
    current = undefined;
    void Promise.allSettled(connection.running).then(() => connection.client.close().catch(() => {}));
  }

  async function call(tool: Tool, args: JsonObject, withdrawn: AbortSignal, isRetry = false): Promise<Delivery> {
    const connection = await connected(Math.max(timeout, 2 * MOST_PING_MS)).catch(messageOf);
    if (typeof connection === "string") return { kind: "unsent", cause: connection };
    if (withdrawn.aborted) return { kind: "unsent", cause: "it was withdrawn" };
    const { client, running } = connection;
    const reply = client.run(tool, args, { timeout });
    running.add(reply);
    try {
      return { kind: "answered", result: await reply };
    } catch (error) {
      if (isSessionLost(error, client)) {
        retire(connection);
        return isRetry ? { kind: "unsent", cause: messageOf(error) } : call(tool, args, withdrawn, true);
      }
      // A slow tool is no reason to restart a server, so it is asked whether it is still there.
      if (codeOf(error) === SdkErrorCode.RequestTimeout || error instanceof SdkHttpError) {
        connection.checked = client.isAlive(Math.min(timeout, MOST_PING_MS)).then((isAlive) => {
          if (!isAlive) retire(connection);
        });
      }
      return deliveryOf(error);
    } finally {
      running.delete(reply);
    }
  }

  async function close(): Promise<void> {
    isClosed = true;
    await connecting?.catch(() => {});
    await Promise.allSettled([...clients].map((client) => client.close()));
  }

  try {
    const timeouts = Math.max(timeout, LEAST_CONNECT_MS);
    const tools = await (await connected(timeouts)).client.tools({ timeout: timeouts });
    return { name: config.name, tools: unique(tools, ({ name }) => name), call, close };
  } catch (cause) {
    await close();
    throw new RunError("no-server", `The MCP server "${config.name}" did not list its tools: ${messageOf(cause)}`, {
      hint: config.kind === "stdio" ? "Check that its command runs." : "Check its url and headers, and that it is up.",
      cause,
    });
  }
}

/** The specification asks for 404, and many servers answer 400. Neither has looked at the call. */
function isSessionLost(error: unknown, client: ToolClient): boolean {
  if (!(error instanceof SdkHttpError) || client.transport?.sessionId === undefined) return false;
  return error.status === 404 || (error.status === 400 && /session|not initialized/i.test(error.message));
}

function deliveryOf(error: unknown): Delivery {
  const cause = messageOf(error);
  if (codeOf(error) === TOO_LARGE) return { kind: "too-large" };
  if (error instanceof ProtocolError)
    return { kind: "answered", result: { isError: true, content: [{ type: "text", text: cause }] } };
  const isTurnedAway = error instanceof SdkHttpError && [401, 403].includes(error.status);
  const isUnreached = error instanceof Error && ["ECONNREFUSED", "ENOTFOUND"].includes(String(codeOf(error.cause)));
  return { kind: isTurnedAway || isUnreached ? "unsent" : "unknown", cause };
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}
