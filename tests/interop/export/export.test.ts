import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readSystem } from "../../../src/hazards/load.js";
import { describeControl } from "../../../src/policy/controls.js";
import { mama, scratch } from "../../helpers/systems.js";

const AWKWARD = "tests/interop/export/awkward";
const { design } = readSystem(AWKWARD);

async function exported(format, system = AWKWARD) {
  const root = scratch();
  const out = join(root, "a", "b", "out");
  const result = await mama("export", system, "--format", format, "--out", out, "--json");
  expect(result.code, result.stderr).toBe(0);
  return { ...result.json(), root, out, stderr: result.stderr, read: (path) => readFileSync(join(out, path), "utf8") };
}

describe.each(["mermaid", "claude-code", "crewai", "autogen"])("%s", (format) => {
  test("names every control that it cannot enforce, and what does", async () => {
    const { read, stderr } = await exported(format);
    for (const text of [read("NOT-ENFORCED.txt"), stderr]) {
      for (const words of [...design.controls.map(describeControl), "mama-harden/guard", "mama gateway"])
        expect(text).toContain(words);
    }
  });

  test("stays in its folder", async () => {
    const { root, out, files } = await exported(format);
    expect(readdirSync(join(root, "a"))).toEqual(["b"]);
    expect(files.filter((file) => !file.startsWith(out))).toEqual([]);
  });

  test("writes nothing if one of its files exists", async () => {
    const out = scratch();
    writeFileSync(join(out, "NOT-ENFORCED.txt"), "mine");
    expect((await mama("export", AWKWARD, "--format", format, "--out", out)).code).toBe(2);
    expect(readdirSync(out)).toEqual(["NOT-ENFORCED.txt"]);
  });
});

test("a graph alone goes to stdout", async () => {
  const { stdout } = await mama("export", "support-desk", "--format", "mermaid");
  expect(stdout).toMatch(/^flowchart TD\n( {2}n\d.*\n)+$/);
});

describe("Claude Code", () => {
  async function subagents() {
    const { out, read, unenforced } = await exported("claude-code");
    // Cut at the first dashes wherever they stand, as a careless reader would.
    const all = readdirSync(join(out, ".claude/agents")).map((file) =>
      parse(read(`.claude/agents/${file}`).split("---")[1]),
    );
    return { all, unenforced };
  }

  test("no name or text adds a tool or a key", async () => {
    const entry = (await subagents()).all.find(({ name }) => name === "outside");
    expect(Object.keys(entry)).toEqual(["name", "tools", "description"]);
    expect(entry.description).toBe(design.agents[1].description);
    expect(entry.tools.replace(/, Agent\([a-z\d, -]+\)$/, "").split(", ")).toEqual([
      "Read",
      ...["lookup__Bash", "_", "a---b"].map((tool) => `mcp__mama-outside__${tool}`),
    ]);
  });

  test("an agent with no tools does not inherit all", async () => {
    const { all } = await subagents();
    expect(all.filter(({ tools }) => tools === "TodoWrite")).toHaveLength(5);
    expect(new Set(all.map(({ name }) => name)).size).toBe(7);
  });

  test("a control that watches one of its own tools is supplied by the hook", async () => {
    expect((await subagents()).unenforced.map(({ suppliedBy }) => suppliedBy)).toEqual(["gate", "hook", "hook"]);
  });
});

test("CrewAI's agents hold their own tools, and only those with an edge delegate", async () => {
  const { read, renamed } = await exported("crewai");
  const agents = parse(read("config/agents.yaml"), { version: "1.1" });
  const oldName = (name) => renamed.find(({ to }) => to === name)?.from ?? name;
  expect(Object.keys(agents)).toHaveLength(7);
  for (const [id, { tools, allow_delegation }] of Object.entries<Record<string, string[]>>(agents)) {
    expect(tools.map(oldName)).toEqual(design.agents.find(({ name }) => name === oldName(id)).tools);
    expect(allow_delegation).toBe(oldName(id) === design.entry);
  }
  expect(parse(read("config/tasks.yaml")).handle_request.agent).toBe("outside");
});

test("AutoGen's team starts at the entry, holds no code, and cannot reach an agent that the design cannot", async () => {
  const text = (await exported("autogen")).read("team.json");
  const agents = JSON.parse(text).config.participants.map(({ config }) => config);
  expect(agents[0].metadata.mama_agent).toBe(design.entry);
  expect(text).not.toMatch(/island|source_code/);
  for (const { metadata, workbench } of agents) {
    const { tools } = design.agents.find(({ name }) => name === metadata.mama_agent);
    expect(workbench[0].config.tools.map(({ config }) => config.tool.name)).toEqual(tools);
  }
});
