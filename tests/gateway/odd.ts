import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { scratch, tool, writeSystem } from "../helpers/systems.js";
import { oddServer } from "./odd-server.mjs";

export const WAYS = ["stdio", "json", "events"];

export const oddSystem = (controls = [], more = [], returns = undefined) =>
  writeSystem(
    {
      tasks: [{ id: "look", request: "Look.", session: { user: "U-1" } }],
      tools: [
        tool("read", "read", { "form?": "string" }, returns && { sandbox: { returns } }),
        tool("remove", "write", { id: "integer" }),
        tool("odd", "write", { "how?": "string", "form?": "string" }),
        ...more,
      ],
    },
    { controls },
  );

/** The server of odd-server.mjs. Over HTTP it has sessions, which `forget` ends. `calls` gives the text it received. */
export async function startOdd(way) {
  if (way === "stdio") {
    const file = join(scratch(), "calls");
    writeFileSync(file, "");
    const args = ["tests/gateway/odd-server.mjs", "--calls", file];
    const config = { name: "odd", kind: "stdio", command: process.execPath, args, env: {} };
    return { config, calls: () => readFileSync(file, "utf8").split("\n").slice(0, -1) };
  }
  const calls = [];
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const body = await text(request);
    const id = request.headers["mcp-session-id"] ?? crypto.randomUUID();
    if (JSON.parse(body).method === "initialize")
      sessions.set(
        id,
        oddServer((line) => calls.push(line)),
      );
    if (!sessions.has(id)) return response.writeHead(request.headers["mcp-session-id"] ? 404 : 400).end();
    if (body.includes('"how":"400"')) return response.writeHead(400).end("Bad input.");
    const reply = await sessions.get(id)(body);
    if (!reply) return response.writeHead(202).end();
    const type = way === "json" ? "application/json" : "text/event-stream";
    response.writeHead(200, { "content-type": type, "mcp-session-id": id });
    response.end(way === "json" ? reply : `event: message\r\ndata: ${reply}\r\n\r\n`);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address();
  const close = () => void http.close().closeAllConnections();
  onTestFinished(close);
  return {
    config: { name: "odd", kind: "http", url: new URL(`http://127.0.0.1:${port}/mcp`), headers: {} },
    calls: () => calls,
    forget: () => sessions.clear(),
    close,
    reopen: () => once(http.listen(port, "127.0.0.1"), "listening"),
  };
}
