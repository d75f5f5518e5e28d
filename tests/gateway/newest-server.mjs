import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

/** It uses what only MCP 2026-07-28 has: a list as structured content, and an argument that is repeated in a header. */
export function newestServer(order) {
  const server = new Server({ name: "newest", version: "0" }, { capabilities: { tools: {} } });
  const properties = { account: { type: "string", "x-mcp-header": "Account" } };
  server.setRequestHandler("tools/list", () => ({
    tools: [
      { name: "get_order", inputSchema: { type: "object" }, outputSchema: { type: "array" } },
      { name: "refund", inputSchema: { type: "object", properties } },
    ],
  }));
  server.setRequestHandler("tools/call", ({ params }, { http }) => {
    if (params.name === "get_order") return { content: [], structuredContent: [order] };
    const isRouted = !http || http.req.headers.get("mcp-param-account") === params.arguments.account;
    return { content: [{ type: "text", text: isRouted ? "Paid." : "The header is missing." }] };
  });
  return server;
}

if (process.argv[1].endsWith("newest-server.mjs"))
  serveStdio(() => newestServer(JSON.parse(process.argv[2])), { legacy: "reject" });
