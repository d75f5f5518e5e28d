import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedServer } from "../../helpers/scripted-server.js";
import { mama, scratch } from "../../helpers/systems.js";
import { folderOf, imported, strings } from "./helpers.js";

const SERVER = `
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  const result = method === "initialize" ? hello : { tools: [{ name: process.argv[2], inputSchema: {} }] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

test("--mcp-command lists a stdio server's tools, in place of its stand-in", async () => {
  const script = join(folderOf({ "my server.cjs": SERVER }), "my server.cjs");
  const line = `mail="${process.execPath}" '${script}' send --key hunter1`;
  const { heldBy, text } = await imported({ "mcp.json": { mail: { command: "mail" } } }, "--mcp-command", line);
  expect([heldBy("agent"), text.includes("hunter")]).toEqual([["send"], false]);
});

test.each([
  [join("no", "such-server --key hunter1"), 3],
  ["API_KEY=hunter1 server", 2],
])("--mcp-command %s fails with the next step, and shows no argument", async (line, code) => {
  const run = await mama("import", "--mcp-command", line, "--out", scratch());
  expect([run.code, run.stderr.includes("env KEY=VALUE"), run.stderr.includes("hunter")]).toEqual([code, true, false]);
});

test.each([
  ["agent.py", "from langgraph.graph import StateGraph", /Python code.*convert_to_openai_tool/s],
  ["server.ts", "new McpServer({});", /TypeScript code.*--mcp-command/s],
  ["bot.mjs", "", /JavaScript code.*logs\.jsonl/s],
])("%s is answered with how to get its tools and logs in", async (name, text, advice) => {
  const { code, stderr } = await mama("import", join(folderOf({ [name]: text }), name), "--out", scratch());
  expect([code, stderr]).toEqual([2, expect.stringMatching(advice)]);
});

test("a model's labels are marked, and applied only where they add danger", async () => {
  const none = { targets: [], amounts: [], private: [], untrusted: [] };
  const labels = [
    { ...none, tool: "get_patient", effect: "read", severity: "medium", private: ["diagnosis"] },
    { ...none, tool: "page", effect: "read", severity: "low", targets: ["ward"] },
  ];
  const replies = [[{ ...labels[0], private: ["made_up"] }], labels];
  const server = await startScriptedServer(() => ({ json: { labels: replies.shift() } }));
  onTestFinished(() => server.close());
  const messages = [
    { role: "user", content: "Look up 7." },
    { role: "assistant", tool_calls: [{ id: "1", function: { name: "get_patient", arguments: '{"id": "7"}' } }] },
    { role: "tool", tool_call_id: "1", content: '{"diagnosis": "Measles"}' },
  ];
  const { tool, text, verdicts } = await imported(
    {
      "log.jsonl": JSON.stringify({ messages }),
      "tools.json": [{ name: "page", parameters: strings("ward", "tone") }],
    },
    ...["--model", "compatible:m", "--base-url", server.url, "--propose", "labels"],
  );
  expect(tool("get_patient")).toMatchObject({ private: ["diagnosis"], untrusted: ["*"] });
  expect(tool("page")).toMatchObject({
    effect: "write",
    severity: "medium",
    roles: { ward: "target" },
    unconfirmed: ["tone"],
  });
  expect(text).toContain("# model-labelled, and applied: ward as target.");
  expect(text).toContain("not applied since it would look safer: effect: read; severity: low; untrusted: [].");
  expect(await verdicts()).toHaveProperty(["leak:page:get_patient.diagnosis"]);
  expect(JSON.stringify(server.requests)).not.toContain("Measles");
});
