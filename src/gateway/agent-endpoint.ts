import type { IncomingMessage, ServerResponse } from "node:http";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { VERSION } from "../support/version.js";
import { teamOf } from "../system/graph.js";
import { callAs, type Switchboard } from "./agent-call.js";
import type { Seat } from "./episodes.js";
import { departureOf, HttpError, readJson } from "./http.js";

// Each server would otherwise build an Ajv of its own.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

/** Serves one MCP request. It keeps no MCP session: the token alone says who calls, so there is none to take over. */
export async function serveAgent(
  request: IncomingMessage,
  response: ServerResponse,
  seat: Seat,
  switchboard: Switchboard,
): Promise<void> {
  if (request.method !== "POST") throw new HttpError(405, "MCP requests are sent with POST.");
  const departure = departureOf(response);
  const body = await readJson(request);
  const about = { name: "mama-gateway", version: VERSION };
  const server = new Server(about, { capabilities: { tools: {} }, jsonSchemaValidator });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolsHeldBy(seat.agent, switchboard) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { requestId }) =>
    seat.cancellations.during(requestId, (cancelled) =>
      callAs(
        seat,
        { tool: params.name, args: params.arguments ?? {}, withdrawals: [departure, cancelled] },
        switchboard,
      ),
    ),
  );
  server.setNotificationHandler(CancelledNotificationSchema, ({ params }) =>
    seat.cancellations.cancel(params.requestId),
  );
  departure.addEventListener("abort", () => void server.close());
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response, body);
}

/** As the environment describes them: that is what was tested, and a server's own words could carry an attack. */
function toolsHeldBy(agent: string, { policy, routes }: Switchboard): Tool[] {
  return policy.environment.tools
    .filter(({ name }) => routes.has(name) && teamOf(policy.design).holds(agent, name))
    .map(({ name, description, parameters }) => ({
      name,
      description,
      inputSchema: { ...parameters, type: "object" },
    }));
}
