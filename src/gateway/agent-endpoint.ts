import type { IncomingMessage, ServerResponse } from "node:http";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { unmarkNumbers } from "../support/exact-numbers.js";
import { VERSION } from "../support/version.js";
import { type AgentContext, callAs } from "./agent-call.js";
import type { AgentSession } from "./episodes.js";
import { departureOf, HttpError, readJson } from "./http.js";
import { toolsHeldBy } from "./tool-list.js";

// Each server would otherwise build an Ajv of its own.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** Serves one MCP request. It keeps no MCP session: the token alone says who calls, so there is none to take over. */
export async function serveAgent(
  request: IncomingMessage,
  response: ServerResponse,
  caller: AgentSession,
  context: AgentContext,
): Promise<void> {
  if (request.method !== "POST") throw new HttpError(405, "MCP requests are sent with POST.");
  const signal = departureOf(response);
  const parsedBody = await readJson(request);
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const asked = new Request("http://localhost/mcp", { method: "POST", headers, signal });
  const reply = await createMcpHandler(() => serverFor(caller, context, response)).fetch(asked, { parsedBody });
  reply.headers.delete("content-length");
  response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
  // The SDK writes each message as one chunk.
  for await (const chunk of reply.body ?? []) response.write(unmarkNumbers(Buffer.from(chunk).toString()));
  response.end();
}

function serverFor(caller: AgentSession, context: AgentContext, response: ServerResponse): Server {
  const { cancellations, stopping, finishing } = context;
  const about = { name: "mama-gateway", version: VERSION };
  const server = new Server(about, { capabilities: { tools: {} }, jsonSchemaValidator });
  const tools = toolsHeldBy(caller.agent, context);
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {} } }, { mcpReq }) => {
    const result = await cancellations.during(caller, mcpReq.id, (cancelled) => {
      const signal = AbortSignal.any([departureOf(response, stopping), cancelled]);
      return finishing(callAs(caller, { tool: name, args, signal }, context));
    });
    return server.projectCallToolResult(result, tools.find((tool) => tool.name === name)?.outputSchema);
  });
  server.setNotificationHandler("notifications/cancelled", ({ params }) =>
    cancellations.cancel(caller, params.requestId),
  );
  response.once("close", () => void server.close());
  return server;
}
