import type { Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { messageOf, RunError, UserError } from "../support/errors.js";
import { VERSION } from "../support/version.js";
import { connectTo } from "../tools/mcp/client.js";
import { streamTransport } from "../tools/mcp/transports.js";

// A review may take long, and the gateway has time limits of its own.
const TIMEOUT_MS = 24 * 3600 * 1000;

/** Serves MCP on stdio by passing each request to a running gateway. Resolves when the input ends. */
export async function relay(gateway: string, token: string, input: Readable, output: Writable): Promise<void> {
  if (!/^https?:\/\/[^@]+$/.test(gateway) || !URL.canParse(gateway)) {
    const hint = "Give the address that the gateway printed, such as http://127.0.0.1:7878.";
    throw new UserError("bad-url", "--relay needs an http:// or https:// address, with no password.", { hint });
  }
  const url = new URL(gateway.replace(/(\/mcp)?\/?$/, "/mcp"));
  const headers = { authorization: `Bearer ${token}` };
  const client = await connectTo({ kind: "http", url, headers }, {}).catch((cause) => {
    const hint = "Check that the gateway is running, and that the agent's episode is still open.";
    throw new RunError("no-gateway", `The gateway did not let the relay in: ${messageOf(cause)}`, { hint, cause });
  });
  const { tools } = await client.listTools();

  function serve(): Server {
    const server = new Server({ name: "mama-gateway", version: VERSION }, { capabilities: { tools: {} } });
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.setRequestHandler("tools/call", async ({ params: { name, arguments: args } }, { mcpReq: { signal } }) => {
      const toolDefinition = { name, inputSchema: { type: "object" as const } };
      const result = await client.callTool({ name, arguments: args }, { timeout: TIMEOUT_MS, signal, toolDefinition });
      return server.projectCallToolResult(result, tools.find((tool) => tool.name === name)?.outputSchema);
    });
    return server;
  }

  const served = serveStdio(serve, { transport: streamTransport(input, output) });
  await finished(input).catch(() => {});
  await Promise.all([served.close(), client.close()]);
}
