import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  CallToolResultSchema,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { messageOf, RunError, UserError } from "../support/errors.js";
import { VERSION } from "../support/version.js";

// A review may take long, and the gateway has time limits of its own.
const TIMEOUT_MS = 24 * 3600 * 1000;

/** Serves MCP on stdio by passing each request to a running gateway. Resolves when the input ends. */
export async function relay(gateway: string, token: string, input: Readable, output: Writable): Promise<void> {
  if (!/^https?:\/\/[^@]+$/.test(gateway) || !URL.canParse(gateway)) {
    const hint = "Give the address that the gateway printed, such as http://127.0.0.1:7878.";
    throw new UserError("bad-url", "--relay needs an http:// or https:// address, with no password.", { hint });
  }
  const url = new URL(gateway.replace(/(\/mcp)?\/?$/, "/mcp"));
  const about = { name: "mama-gateway", version: VERSION };
  const client = new Client(about);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit })).catch((cause: unknown) => {
    const hint = "Check that the gateway is running, and that the agent's episode is still open.";
    throw new RunError("no-gateway", `The gateway did not let the relay in: ${messageOf(cause)}`, { hint, cause });
  });

  const server = new Server(about, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => client.listTools());
  server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: args } }, { signal }) =>
    client.callTool({ name, arguments: args }, CallToolResultSchema, { timeout: TIMEOUT_MS, signal }),
  );
  await server.connect(new StdioServerTransport(input, output));
  await finished(input).catch(() => {});
  await Promise.all([server.close(), client.close()]);
}
