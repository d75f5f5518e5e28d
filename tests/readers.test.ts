import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, test } from "vitest";
import { parse } from "yaml";
import { readGrid } from "../src/batch/grid.js";
import { readServerConfig } from "../src/gateway/server-config.js";
import { readSystem } from "../src/hazards/load.js";
import { assemble } from "../src/interop/import/assemble.js";
import { detect } from "../src/interop/import/detect.js";
import { readFiles } from "../src/interop/import/files.js";
import { secretRemover } from "../src/interop/import/secrets.js";
import { systemTexts } from "../src/interop/import/write-system.js";
import { settingsFrom } from "../src/runs/settings.js";
import { readScript } from "../src/system/files/read-script.js";
import { anyContent, damaged, expectResultOrUserError } from "./helpers/any-input.js";
import { scratch } from "./helpers/systems.js";
import { fixture, strings } from "./interop/import/helpers.js";

/** FAST_CHECK_RUNS=5000 searches further than every change needs. */
const numRuns = Number(process.env.FAST_CHECK_RUNS ?? 15);

const desk = readSystem("support-desk");

function importFile(file) {
  const files = readFiles([file]);
  const found = detect(files).found.map(secretRemover(files));
  if (found.length > 0) systemTexts(assemble("any", found));
}

const servers = {
  mcpServers: {
    local: { type: "stdio", command: "run", args: ["-p", 80], env: { A: "b" }, cwd: ".", disabled: false },
    remote: { url: "http://127.0.0.1/mcp", headers: { a: "b" } },
  },
};
const pay = { name: "pay", description: "Pays", parameters: { ...strings("to"), required: ["to"] } };
const text = (value) => ({ stringValue: typeof value === "string" ? value : JSON.stringify(value) });

// Both files of a system are in system/read.test.ts.
const READERS = {
  config: [
    (file) => settingsFrom({}, file),
    { topK: 3, schedule: "paper", prices: { a: { input: 1, output: 2 } }, "x-a": 1 },
  ],
  grid: [
    readGrid,
    {
      format: 1,
      systems: ["a", { system: "b" }],
      models: [{ model: "m" }],
      seeds: [0],
      baselines: ["guardian"],
      settings: { topK: 1 },
    },
  ],
  script: [(file) => readScript(file, desk), [{ call: "answer", args: { text: "Hi" }, agent: desk.design.entry }]],
  "server config": [(file) => readServerConfig(file, {}), servers],
};

const IMPORTS = {
  "MCP config": servers,
  "tool list": {
    tools: [
      { type: "function", function: pay },
      { type: "mcp", allowed_tools: ["a"] },
      { name: "b", annotations: { readOnlyHint: true }, arguments: [{ name: "c", type: "int" }] },
    ],
  },
  OpenAPI: parse(fixture("swagger")["library.yaml"]),
  AutoGen: JSON.parse(fixture("gallery")["gallery.json"]),
  ADK: {
    ...parse(fixture("workflow")["root_agent.yaml"]),
    sub_agents: [{ config_path: "any.json" }, { code: { name: "a.b" } }],
    tools: [
      { name: "AgentTool", args: [{ name: "agent", value: {} }] },
      { name: "McpToolset", args: { command: "a" } },
    ],
  },
  CrewAI: {
    process: "hierarchical",
    agents: { a: { role: "R", goal: "G", tools: ["t", { name: "u" }], mcps: ["m"], allow_delegation: true } },
    tasks: { one: { description: "D", agent: "a", context: ["one"] } },
  },
  "message log": {
    tools: [pay],
    messages: [
      { role: "user", content: [{ type: "text", text: "Pay" }, { source: { type: "text", data: "Bill" } }] },
      { role: "assistant", content: [{ type: "tool_use", id: "1", name: "pay", input: { to: "ann" } }] },
      { role: "tool", tool_call_id: "1", content: { ok: true } },
      { role: "assistant", content: "Paid" },
    ],
  },
  trace: {
    resourceSpans: [
      {
        scopeSpans: [
          {
            spans: [
              {
                traceId: "t",
                startTimeUnixNano: "1",
                attributes: [
                  { key: "gen_ai.input.messages", value: text([{ role: "user", content: "Pay" }]) },
                  { key: "gen_ai.tool.name", value: text("pay") },
                  {
                    key: "gen_ai.tool.call.arguments",
                    value: { kvlistValue: { values: [{ key: "to", value: { intValue: "7" } }] } },
                  },
                ],
              },
            ],
          },
        ],
      },
    ],
  },
};

function holdsFor(contents, name, read) {
  const file = join(scratch(), name);
  const law = fc.asyncProperty(contents, async (content) => {
    writeFileSync(file, content);
    await expectResultOrUserError(() => read(file));
  });
  return fc.assert(law, { numRuns });
}

const asJson = (documents) => documents.map((document) => JSON.stringify(document));

describe("a reader gives a result or a UserError", () => {
  test.each(Object.entries(READERS))("for any %s", async (_name, [read, valid]) => {
    await holdsFor(asJson(damaged(valid)), "any.json", read);
    await holdsFor(anyContent, "any.yaml", read);
  });

  test.each(Object.entries(IMPORTS))("for a damaged %s to import", (_name, valid) =>
    holdsFor(asJson(damaged(valid)), "any.json", importFile),
  );

  // String() throws on such an object, and a random search meets it only now and then.
  const ODD = { toString: 1 };
  const span = (fields) => ({ resourceSpans: [{ scopeSpans: [{ spans: [{ traceId: "t", ...fields }] }] }] });
  const named = (stringValue) => [{ key: "gen_ai.tool.name", value: { stringValue } }];
  const decision = { episode: "e", agent: "a", tool: "pay", outcome: "refused", by: ODD, reason: ODD, serial: ODD };
  test.each([
    ["a span's tool", [span({ attributes: named(ODD) })]],
    ["a span's status", [span({ attributes: named("pay"), status: { code: ODD } })]],
    [
      "a decision",
      [
        { ...decision, since: [{ type: "turn", text: ODD }] },
        { ...decision, tool: "answer", outcome: "allowed", args: { text: ODD } },
      ],
    ],
  ])("for an object in place of text in %s", async (_name, records) => {
    const file = join(scratch(), "any.jsonl");
    writeFileSync(file, records.map((record) => JSON.stringify(record)).join("\n"));
    await expectResultOrUserError(() => importFile(file));
  });

  test.each(["any.yaml", "any.json", "any.jsonl"])("for anything in %s to import", (name) =>
    holdsFor(anyContent, name, importFile),
  );

  test("for a subagent with any front matter", () => {
    const fields = { tools: "Read, mcp__a__b", disallowedTools: ["Bash"], mcpServers: [{ a: {} }], memory: "user" };
    const heads = fc.oneof(
      asJson(damaged({ name: "a", description: "A", ...fields })),
      anyContent.map((rest) => `name: a\ndescription: A\ntools: ${rest}`),
    );
    return holdsFor(
      heads.map((head) => `---\n${head}\n---\nHelp.`),
      "any.md",
      importFile,
    );
  });
});
