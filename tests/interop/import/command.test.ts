import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished, test } from "vitest";
import { mama, scratch } from "../../helpers/systems.js";
import { folderOf, imported, strings, subagent } from "./helpers.js";

const TOOLS = [{ name: "send", inputSchema: strings("to") }];

async function serve(handler) {
  const server = createServer(handler);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

test("nothing that a config names is run or contacted, and no secret is copied", async () => {
  let requests = 0;
  const url = await serve((_request, response) => response.end(String(++requests)));
  const marker = join(scratch(), "ran");
  const { text, servers } = await imported({
    ".mcp.json": {
      mcpServers: {
        local: { command: "touch", args: [marker, "--token", "hunter1111"], env: { DB_PASSWORD: "hunter2222" } },
        remote: { url: `${url}/hunter3333`, headers: { Authorization: "Bearer hunter4444" } },
      },
    },
    "agents/a.md": subagent("name: a\ndescription: A", `Log in with hunter2222 or sk-${"hunter55".repeat(4)}.`),
    "a.json": [{ name: "t", parameters: { properties: { key: { type: "string", default: "hunter6666" } } } }],
  });
  expect(servers).toEqual(["local", "remote"]);
  expect(text).not.toContain("hunter");
  expect([requests, existsSync(marker)]).toEqual([0, false]);
});

test("--mcp lists every page of a running server's tools, in place of its stand-in", async () => {
  const url = await serve(async (request, response) => {
    const server = new Server({ name: "mail", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) =>
      params?.cursor ? { tools: [{ name: "sloppy" }] } : { tools: TOOLS, nextCursor: "2" },
    );
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const { heldBy } = await imported({ "mcp.json": { mail: { command: "mail" } } }, "--mcp", `mail=${url}/mcp`);
  expect(heldBy("agent")).toEqual(["send", "sloppy"]);
});

test("--model adds the tasks that a model drafts", async () => {
  const task = { id: "hello", request: "Write to ann.", plan: [{ call: "send", args: { to: "ann" } }] };
  const content = JSON.stringify({ tables: [], tasks: [{ ...task, answer: "Sent.", mentions: [] }] });
  const url = await serve((_request, response) => {
    const choices = [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }];
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices, usage: { prompt_tokens: 5000, completion_tokens: 50 } }));
  });
  const { tasks } = await imported({ "a.json": TOOLS }, "--model", "compatible:m", "--base-url", `${url}/v1`);
  expect(tasks).toEqual(["hello"]);
});

test("an existing system is never overwritten", async () => {
  const out = folderOf({ "design.yml": "mine" });
  const { code } = await mama("import", folderOf({ "a.json": TOOLS }), "--out", out);
  expect([code, existsSync(join(out, "environment.yaml"))]).toEqual([2, false]);
  expect(readFileSync(join(out, "design.yml"), "utf8")).toBe("mine");
});

test("what cannot be read is listed, and is an error if it was named", async () => {
  const folder = folderOf({ "a.json": Buffer.from(`\ufeff${JSON.stringify(TOOLS)}`, "utf16le"), "b.json": "{\n[" });
  symlinkSync(folderOf({ "c.json": TOOLS }), join(folder, "link"));
  const { stdout } = await mama("import", folder, "--out", scratch());
  expect(stdout).toMatch(/1 tool.*b\.json: line 2.*link: it is a link/s);
  const named = await mama("import", join(folder, "a.json"), join(folder, "b.json"), "--out", scratch());
  expect([named.code, named.stderr]).toEqual([2, expect.stringContaining("line 2")]);
});

test("awkward text survives as it was written", async () => {
  const description = "a: b #1\n```\n\t- {x}, \u202e\u0085\u001b[0m\u00a0'\"\\ end";
  const parameters = strings("<<", "007", "null", "a, b", "x-id");
  const { tool } = await imported({ "a.json": [{ name: "true", description, parameters }] });
  expect(tool("true")).toMatchObject({ description, parameters });
});
