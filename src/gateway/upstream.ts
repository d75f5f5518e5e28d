import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type CallToolResult, CallToolResultSchema, ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, RunError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { pagesOf } from "../support/pages.js";
import { VERSION } from "../support/version.js";
import type { ServerConfig } from "./server-config.js";

/** One of the user's MCP servers. */
export type Upstream = {
  name: string;
  tools: string[];
  /** Rejects if the server gives no result. A call is never sent twice, since the first may have taken effect. */
  call(tool: string, args: JsonObject): Promise<CallToolResult>;
  close(): Promise<void>;
};

export async function connectUpstream(config: ServerConfig, timeoutSeconds: number): Promise<Upstream> {
  let connection: Promise<Client> | undefined;
  let isClosed = false;

  /** A server that has gone away is connected anew by the next call. */
  function connected(): Promise<Client> {
    if (isClosed) return Promise.reject(new Error("The gateway is stopping."));
    if (connection) return connection;
    // It declares no capabilities, so a server can ask for no sampling, elicitation or roots.
    const client = new Client({ name: "mama-gateway", version: VERSION });
    const attempt = client.connect(transportTo(config)).then(() => client);
    const forget = () => {
      if (connection === attempt) connection = undefined;
    };
    client.onclose = forget;
    attempt.catch(forget);
    connection = attempt;
    return attempt;
  }

  async function call(name: string, args: JsonObject): Promise<CallToolResult> {
    const client = await connected();
    const request = { method: "tools/call", params: { name, arguments: args } } as const;
    return client.request(request, CallToolResultSchema, { timeout: timeoutSeconds * 1000 }).catch(async (error) => {
      const isSessionLost = error instanceof StreamableHTTPError && (error.code === 404 || error.code === 400);
      if (isSessionLost) await client.close();
      throw error;
    });
  }

  async function close(): Promise<void> {
    isClosed = true;
    await connection?.then((client) => client.close()).catch(() => {});
  }

  try {
    return { name: config.name, tools: await toolNames(await connected()), call, close };
  } catch (cause) {
    await close();
    throw new RunError("no-server", `The MCP server "${config.name}" did not list its tools: ${messageOf(cause)}`, {
      hint: config.kind === "stdio" ? "Check that its command runs." : "Check its url and headers, and that it is up.",
      cause,
    });
  }
}

/** A command inherits only the SDK's short list of harmless variables, such as PATH and HOME. */
function transportTo(config: ServerConfig) {
  return config.kind === "http"
    ? new StreamableHTTPClientTransport(config.url, { requestInit: { headers: config.headers } })
    : new StdioClientTransport({ command: config.command, args: config.args, env: config.env, cwd: config.cwd });
}

async function toolNames(client: Client): Promise<string[]> {
  if (!client.getServerCapabilities()?.tools) return [];
  const names: string[] = [];
  const pageAt = (cursor?: string) =>
    client.request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema);
  for await (const { tools } of pagesOf(pageAt)) names.push(...tools.map(({ name }) => name));
  return names;
}
