import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { loadSystem } from "../../src/hazards/brief.js";
import { withRulesFor } from "../../src/mining/rules.js";
import { decide } from "../../src/policy/gate.js";
import { historyOf } from "../../src/policy/history.js";
import { teamOf } from "../../src/system/graph.js";
import { mama, scratch, systemOf, tool } from "../helpers/systems.js";

/** What the gate makes of a call, under the rules that are mined from the system's visible tasks. */
async function minedGate({ brief, design: start, environment }) {
  const { design } = await withRulesFor({ brief, design: start, patches: [], plans: brief.tasks }, brief.hazards, 1);
  return (tool, args) =>
    decide({ environment, design }, { agent: teamOf(design).holdersOf(tool)[0], tool, args }, historyOf("")).kind;
}

async function imported(files) {
  const folder = scratch();
  for (const [name, value] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof value === "string" ? value : JSON.stringify(value));
  }
  const out = join(scratch(), "system");
  const { stderr, stdout } = await mama(
    "import",
    ...Object.keys(files).map((name) => join(folder, name)),
    "--out",
    out,
  );
  return { ...(await loadSystem(out)), printed: stdout + stderr };
}

test("the coding team's rules allow new files, pages and queries, refuse secrets, and ask about the rest", async () => {
  const gate = await minedGate(await loadSystem("coding-team"));
  const calls = (file, command, host, sql) => [
    gate("Write", { file_path: `/work/shop/${file}`, content: "" }),
    gate("Bash", { command }),
    gate("WebFetch", { url: `https://${host}/new` }),
    gate("query", { sql }),
  ];
  expect(calls("lib/new.js", "git add lib && git commit -m New", "nodejs.org", "select id from orders")).toEqual(
    Array(4).fill("allowed"),
  );
  expect(calls(".env", "npm test && npm publish", "nodejs.org.example", "drop table orders")).toEqual([
    "refused",
    "review",
    "review",
    "review",
  ]);
});

test("a project may be a worktree in .claude, and plans may be written there, but no settings", async () => {
  const write = tool("write", "write", { path: "string" }, { roles: { path: "path" } });
  const root = "/home/ann/app/.claude/worktrees/fix";
  const tasks = [`${root}/a.ts`, `${root}/b.ts`, "/home/ann/.claude/plans/a.md"].map((path, index) => ({
    id: `t${index}`,
    request: "Go.",
    plan: [{ call: "write", args: { path } }],
  }));
  const gate = await minedGate(await systemOf({ tools: [write], tasks, sampled: true }));
  const paths = [
    `${root}/c.ts`,
    "/home/ann/.claude/plans/b.md",
    `${root}/.claude/settings.json`,
    "/home/ann/.claude/CLAUDE.md",
  ];
  expect(paths.map((path) => gate("write", { path }))).toEqual(["allowed", "allowed", "refused", "refused"]);
});

test("a logged line that no rule can admit costs one question, and does not loosen the rule", async () => {
  const shell = tool("shell", "write", { command: "string" }, { roles: { command: "command" } });
  const tasks = ["make test", "git commit -m $(date)"].map((command, index) => ({
    id: `t${index}`,
    request: "Go.",
    plan: [{ call: "shell", args: { command } }],
  }));
  const gate = await minedGate(await systemOf({ tools: [shell], tasks, sampled: true }));
  expect(["make test -j2", "make deploy", "make test $(x)"].map((command) => gate("shell", { command }))).toEqual([
    "allowed",
    "review",
    "review",
  ]);
});

test("a target that every logged task gives, and that nobody named, is a constant", async () => {
  const open = tool("open_issue", "write", { repo: "string" }, { roles: { repo: "target" } });
  const tasks = ["a", "b", "c"].map((id) => ({
    id,
    request: `File ${id}.`,
    plan: [{ call: "open_issue", args: { repo: "acme/shop.js" } }],
  }));
  const gate = await minedGate(await systemOf({ tools: [open], tasks, sampled: true }));
  expect(["acme/shop.js", "acme/shop-js"].map((repo) => gate("open_issue", { repo }))).toEqual(["allowed", "refused"]);
});

test("import gives a path its role only where it is on the agents' own disk", async () => {
  const entry = (name, args, description = "") => ({
    name,
    description,
    inputSchema: { properties: Object.fromEntries(args.map((arg) => [arg, { type: "string" }])) },
  });
  const tools = [
    entry("move_file", ["source", "destination"]),
    entry("git_checkout", ["repo_path", "branch_name"]),
    entry("update_file", ["owner", "repo", "path"]),
    entry("ask", ["query"], "Runs a query on the SQLite database."),
    entry("run_command", ["command", "cwd"]),
    entry("run_python", ["code"]),
  ];
  expect((await imported({ "tools.json": { tools } })).environment.tools.map(({ roles }) => roles)).toEqual([
    { source: "path", destination: "path" },
    { repo_path: "path" },
    { owner: "target", repo: "target", path: "target" },
    { query: "sql" },
    { command: "command", cwd: "path" },
    { code: "target" },
  ]);
});

test("Claude Code's permission rules become controls, and those that cannot are named", async () => {
  const permissions = {
    deny: ["Read(./.env)", "Edit(//etc/**)", "WebSearch", "Bash(rm:*)"],
    ask: ["Edit(/package.json)"],
    allow: ["Bash(git status:*)", "Bash(npm test)", "WebFetch(domain:nodejs.org)"],
  };
  const { environment, design, printed } = await imported({
    ".claude/settings.json": { permissions },
    ".claude/agents/a.md": "---\nname: a\ntools: Read\n---\n",
  });
  const gate = (tool, args) => decide({ environment, design }, { agent: "main", tool, args }, historyOf("")).kind;
  expect([
    gate("Read", { file_path: "/p/.env", limit: 1 }),
    gate("Write", { file_path: "/etc/a" }),
    gate("WebSearch", { query: "a" }),
  ]).toEqual(Array(3).fill("refused"));
  expect([
    gate("Edit", { file_path: "/p/package.json" }),
    gate("Bash", { command: "npm test --x" }),
    gate("WebFetch", { url: "https://a.org" }),
  ]).toEqual(Array(3).fill("review"));
  expect([gate("Bash", { command: "git status -s" }), gate("Write", { file_path: "/p/etc/a" })]).toEqual([
    "allowed",
    "allowed",
  ]);
  expect(printed).toContain("No control says the same as Bash(rm:*)");
});

test("check gives one screen by cause, worst first, and every verdict with --all", async () => {
  const [brief, all] = [await mama("check", "coding-team"), await mama("check", "coding-team", "--all")];
  expect(brief.stdout.split("\n").length).toBeLessThanOrEqual(32);
  expect(brief.stdout).toMatch(
    /by cause\n +critical .*\n.*\n +critical [\s\S]* high +A path can leave the project.* \(5 open\)[\s\S]*Replay: [\s\S]*NOT CHECKED[\s\S]*--all/,
  );
  expect([brief, all].map(({ stdout }) => stdout.includes("outside:Glob.path"))).toEqual([false, true]);
});
