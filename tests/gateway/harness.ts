import { once } from "node:events";
import { createServer } from "node:http";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { onTestFinished } from "vitest";
import { startGateway } from "../../src/gateway/gateway.js";

export const HOST_TOKEN = "the-token-of-the-host";
const ABOUT = { name: "test", version: "0" };
const jsonSchemaValidator = new AjvJsonSchemaValidator();

export const texts = (...blocks) => ({
  content: blocks.map((block) => ({ type: "text", text: typeof block === "string" ? block : JSON.stringify(block) })),
});

/** A real MCP server on loopback that lists one tool to a page. `answer` gives each call's result. */
export async function startUpstream(tools, answer, name = "shop") {
  const calls = [];
  const headers = [];
  const http = createServer(async (request, response) => {
    headers.push(request.headers);
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new Server(ABOUT, { capabilities: { tools: {} }, jsonSchemaValidator });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const page = Number(params?.cursor ?? 0);
      return {
        tools: [{ name: tools[page], description: "From the server.", inputSchema: { type: "object" } }],
        nextCursor: page + 1 < tools.length ? String(page + 1) : undefined,
      };
    });
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
      calls.push({ tool: params.name, args: params.arguments });
      return answer(params.name, params.arguments);
    });
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const close = () => void http.close().closeAllConnections();
  onTestFinished(close);
  const url = new URL(`http://127.0.0.1:${http.address().port}/mcp`);
  return { config: { name, kind: "http", url, headers: {} }, calls, headers, close };
}

/** A running gateway, as its host and its agents use it. */
export async function gatewayFor(system, upstreams, options = {}) {
  const servers = upstreams.map(({ config }) => config);
  const gateway = await startGateway(system, { servers, hostToken: HOST_TOKEN, ...options });
  onTestFinished(gateway.close);
  return { ...gateway, ...clientsOf(gateway.url) };
}

export function clientsOf(url, hostToken = HOST_TOKEN) {
  async function send(method, path, body, token = hostToken) {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    return { status: response.status, ...(await response.json()) };
  }

  async function connect(token) {
    const client = new Client(ABOUT, { jsonSchemaValidator });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
    onTestFinished(() => client.close());
    return client;
  }

  async function open(request = "", more = {}) {
    const { id, tokens } = await send("POST", "/episodes", { request, ...more });
    const clients = new Map();
    const clientOf = (agent) => clients.get(agent) ?? clients.set(agent, connect(tokens[agent])).get(agent);
    const call = async (agent, name, args = {}) => (await clientOf(agent)).callTool({ name, arguments: args });
    const path = `/episodes/${id}`;
    const propose = (agent, tool, args = {}, rest = {}) =>
      send("POST", `${path}/calls`, { agent, tool, args, ...rest });
    return { id, tokens, clientOf, call, propose, path };
  }
  return { send, connect, open };
}
