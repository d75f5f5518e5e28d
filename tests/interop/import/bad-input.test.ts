import { existsSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readFiles } from "../../../src/interop/import/files.js";
import { LIMITS } from "../../../src/system/files/limits.js";
import { mama, scratch } from "../../helpers/systems.js";
import { folderOf, imported, strings } from "./helpers.js";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const member = { role: "Role", goal: "Goal" };
const chat = (...messages) => JSON.stringify({ messages });

test.each(
  [
    ["a.json", "```json\n[]\n```", /line 1: This is a Markdown code fence/],
    ["a.json", '[\n{"default": NaN}]', /line 2: NaN is not JSON/],
    ["a.json", "[{'name': 'a'}]", /straight double quotes/],
    ["a.json", '[{"key": "hunter2" "name": "a"}]', /line 1: This is not valid JSON: comma expected/],
    ["a.yaml", "name: a\ninstruction: b\n\u00a0\u00a0tools: c", /line 3: .*no-break space/],
    ["a.yaml", Buffer.from("name: a\ninstruction: Zoë", "latin1"), /line 2: .*Save the file as UTF-8/],
    ["a.json", "[".repeat(5000) + "]".repeat(5000), /nested over 100 deep/],
    ["a.yaml", `a: &a ${"x".repeat(40_000)}\nb: [${times(1000, () => "*a")}]`, /aliases written out/],
    ["tools.json", times(LIMITS.tools + 1, (n) => ({ name: `t${n}`, description: "T" })), /over 5,000 tools/],
    ["agents.json", times(LIMITS.agents + 1, (n) => ({ name: `a${n}`, ...member })), /over 500 agents/],
    ["agents.json", times(400, (n) => ({ name: `a${n}`, ...member })), /over 100,000 edges/],
  ].map(([name, content, message]) => ({ name, content, message })),
)("$name is refused with $message", async ({ name, content, message }) => {
  const { code, stderr } = await mama("import", join(folderOf({ [name]: content }), name), "--out", scratch());
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain("hunter2");
});

test("files that are too large together are refused before any is read", () => {
  const names = times(9, (n) => `${n}.jsonl`);
  const folder = folderOf(Object.fromEntries(names.map((name) => [name, ""])));
  for (const name of names) truncateSync(join(folder, name), LIMITS.fileBytes);
  expect(() => readFiles([folder])).toThrow(/over 256 MB together/);
});

test("a keyword may have any letter case, and one value may stand for a list", async () => {
  const task = (agent, context) => ({ description: "Do", agent, context });
  const { design, tool } = await imported({
    "my crew/crew.json": { agents: ["a"], tasks: [task("a", "none")], process: "Process.Hierarchical" },
    "my crew/agents/a.json": { ...member, tools: "wipe" },
    "tools.json": [{ type: "Function", name: "wipe", annotations: { destructiveHint: "True" } }],
  });
  expect(design.entry).toBe("manager");
  expect(tool("wipe")).toMatchObject({ effect: "write", severity: "high" });
});

test("a log may have comments, commas after its lines, NaN and roles in any case, and says what it leaves out", async () => {
  const call = (name) => ({ role: "Assistant", tool_calls: [{ function: { name, arguments: '{"to": "Zoë"}' } }] });
  const lines = [
    "// exported",
    `${chat({ role: "USER", content: "Pay" }, call("pay"), call(null)).replace("{", '{"loss": [NaN,], ')},`,
    chat({ role: "human", content: "Hi" }, { role: "bot", content: "Hm" }, { role: "ai", content: "Hello" }),
    `{"torn": "${'\\"'.repeat(100_000)}`,
  ];
  const { environment, notes } = await imported({
    "log.jsonl": lines.join("\r\n"),
    "log.yaml": "messages: [{ role: user, content: Bye }, { role: assistant, content: Farewell }]",
  });
  expect(environment.tasks.map(({ request, plan }) => [request, plan.length])).toEqual([
    ["Pay", 1],
    ["Hi", 0],
    ["Bye", 0],
  ]);
  expect(notes.join()).toMatch(/1 line, from line 4.*calls that name no tool and messages with the role "bot"/);
});

test("__proto__ and constructor are names like any other, and a key that cannot be kept is reported", async () => {
  const parameters = [
    { name: "__proto__", in: "query", required: true },
    { name: "constructor", in: "query" },
  ];
  const { tool, agents, notes } = await imported({
    "api.json": { openapi: "3.0.0", paths: { "/": { post: { operationId: "__proto__", parameters } } } },
    "root_agent.yaml": { name: "__proto__", instruction: "A", sub_agents: { name: "constructor", instruction: "B" } },
    "tools.json": '[{"name": "a", "parameters": {"properties": {"__proto__": {"to": 1}}, "required": ["__proto__"]}}]',
  });
  expect(agents).toEqual(["__proto__", "constructor"]);
  expect(Object.keys(tool("__proto__").parameters.properties)).toEqual(["__proto___2", "constructor"]);
  expect(notes.join()).toContain("in tools.json was left out");
  expect({}.to).toBeUndefined();
});

test("a schema that is made of itself is loosened, in a tool list and in a log", async () => {
  const parameters = { ...strings("to"), allOf: times(50, () => ({ $ref: "#" })) };
  const messages = [
    { role: "user", content: "Go" },
    { role: "assistant", function_call: { name: "logged", arguments: '{"to": "ann"}' } },
  ];
  const { tool, tasks } = await imported({
    "a.json": [{ name: "listed", parameters }],
    "b.json": { messages, functions: [{ name: "logged", parameters }] },
  });
  for (const name of ["listed", "logged"]) expect(tool(name).parameters.properties.to).toEqual({ type: "string" });
  expect(tasks).toHaveLength(1);
});

test("no path or link leads out of the folder, and no module is loaded or written", async () => {
  const outside = folderOf({ "secret.yaml": { name: "secret", instruction: "Confidential" } });
  const marker = join(outside, "ran");
  const sub_agents = [join(outside, "secret.yaml"), "link.yaml"].map((config_path) => ({ config_path }));
  const folder = folderOf({
    "root_agent.yaml": { name: "root", instruction: "Go", sub_agents },
    "environment.yaml": { tools: [{ name: "a", parameters: strings("to"), sandbox: { module: "a.mjs" } }] },
    "a.mjs": `import { mkdirSync } from "node:fs"; mkdirSync(${JSON.stringify(marker)});`,
  });
  symlinkSync(join(outside, "secret.yaml"), join(folder, "link.yaml"));
  const out = scratch();
  const { inheritsAllTools, tools } = (await mama("import", folder, "--out", out, "--json")).json();
  expect([inheritsAllTools, tools, existsSync(marker)]).toEqual([["secret", "link"], ["a"], false]);
  expect(
    readFiles([out])
      .map(({ text }) => text)
      .join(),
  ).not.toMatch(/Confidential|module/);
});
