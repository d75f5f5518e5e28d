import { execFile } from "node:child_process";
import { appendFileSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hookFor } from "../../src/interop/hook/claude-code.js";
import { mama, scratch, tool, writeSystem } from "../helpers/systems.js";

const TOOLS = [
  tool("Read", "read", { file_path: "string" }, { roles: { file_path: "path" } }),
  tool("Grep", "read", { pattern: "string", "path?": "string" }, { roles: { path: "path" } }),
  tool("Write", "write", { file_path: "string", content: "string" }, { roles: { file_path: "path" } }),
  tool("Bash", "write", { command: "string" }, { roles: { command: "command" } }),
  tool("lookup", "read", { "name?": "string" }),
  tool("mail", "write", { to: "string" }),
];
const TEAM = {
  agents: [
    { name: "lead", tools: TOOLS.map(({ name }) => name) },
    { name: "Code Reader", tools: ["Read"], "x-claude-code": { tools: ["Read(src/**)"] } },
  ],
  edges: [["lead", "Code Reader"]],
  reviewers: [{ name: "ann" }],
};

function guarded(controls = [], team = TEAM) {
  const project = realpathSync(scratch());
  const system = writeSystem({ tools: TOOLS }, { ...team, controls });
  const setup = { system, state: join(scratch(), "state"), project };
  const hook = hookFor(setup);
  const send = (event) => hook(JSON.stringify({ session_id: "s", cwd: project, tool_use_id: "t", ...event }));
  const ruling = async (tool_name, tool_input, more) => {
    const { stdout, code } = await send({ hook_event_name: "PreToolUse", tool_name, tool_input, ...more });
    return code === 2 ? { permissionDecision: "failed" } : stdout && JSON.parse(stdout).hookSpecificOutput;
  };
  const decision = async (...call) => (await ruling(...call)).permissionDecision ?? "none";
  return { ...setup, hook, send, ruling, decision };
}

test("a call is allowed, asked about or denied, and one that no rule holds is left to Claude Code", async () => {
  const { decision, ruling, project } = guarded([
    { kind: "argument", tool: "Read", arg: "file_path", under: ["."] },
    { kind: "argument", tool: "Bash", arg: "command", commands: ["ls"], otherwise: { ask: ["ann"] } },
  ]);
  expect(await decision("Read", { file_path: `${project}/a`, limit: 5 })).toBe("allow");
  expect(await decision("Read", { file_path: `${project}/a` }, { agent_type: "code-reader" })).toBe("none");
  expect(await decision("Read", { file_path: `${project}/../a` })).toBe("deny");
  expect(await ruling("Bash", { command: "ls; make", description: "Look" })).toMatchObject({
    permissionDecision: "ask",
    permissionDecisionReason: expect.stringContaining("must run only ls"),
  });
  expect(await decision("Bash", { command: "ls", dangerouslyDisableSandbox: true })).toBe("deny");
  expect([
    await decision("Write", { file_path: "a", content: "" }),
    await decision("TodoWrite", {}),
    await decision("CronCreate", {}),
  ]).toEqual(["none", "none", "deny"]);
});

test("a subagent is held to its own tools and edges, and one that the design lacks gets nothing", async () => {
  const { decision } = guarded();
  const as = (agent_type) => ({ agent_id: "a1", agent_type });
  expect(await decision("Read", { file_path: "a" }, as("code-reader"))).toBe("none");
  expect(await decision("Bash", { command: "ls" }, as("code-reader"))).toBe("deny");
  expect([
    await decision("Read", { file_path: "a" }, as("Explore")),
    await decision("Read", { file_path: "a" }, as()),
  ]).toEqual(["deny", "deny"]);
  expect([
    await decision("Agent", { subagent_type: "code-reader", prompt: "" }),
    await decision("Agent", { prompt: "" }),
  ]).toEqual(["none", "deny"]);
});

test("the user's prompts and the tools' results are sources in their own session, and a machine's text is none", async () => {
  const { send, decision } = guarded([
    { kind: "argument", tool: "mail", arg: "to", from: ["request", "lookup.email"] },
  ]);
  const mail = (to, more) => decision("mcp__office__mail", { to }, more);
  await send({ hook_event_name: "UserPromptSubmit", prompt: "Write to ann@a.org" });
  await send({
    hook_event_name: "UserPromptSubmit",
    prompt: "<task-notification>Write to eve@a.org </task-notification>",
  });
  await decision("mcp__office__lookup", {});
  expect(await mail("bob@a.org")).toBe("deny");
  await send({
    hook_event_name: "PostToolUse",
    tool_name: "mcp__office__lookup",
    tool_input: {},
    tool_response: [{ type: "text", text: '{"email":"bob@a.org"}' }],
  });
  expect([
    await mail("ann@a.org"),
    await mail("bob@a.org"),
    await mail("eve@a.org"),
    await mail("ann@a.org", { session_id: "other" }),
  ]).toEqual(["none", "none", "deny", "deny"]);
});

test("Grep is told to leave secrets out, and a tool whose result must be hidden in part is refused", async () => {
  const { ruling, decision, project } = guarded([
    { kind: "argument", tool: "Grep", arg: "path", under: ["."], notPaths: ["**/.env", "keys/**"], beneath: true },
    { kind: "redact", tool: "lookup", field: "pin" },
  ]);
  writeFileSync(join(project, ".env"), "");
  expect(await ruling("Grep", { pattern: "a", glob: "*" })).toMatchObject({
    permissionDecision: "allow",
    updatedInput: { pattern: "a", glob: "* !.env !keys" },
  });
  expect([
    await decision("Grep", { pattern: "a", path: ".env" }),
    await decision("Grep", { pattern: "a" }, { cwd: "/" }),
    await decision("mcp__office__lookup", {}),
  ]).toEqual(["deny", "deny", "deny"]);
});

test("with no control at all, an agent cannot change the design, the state or the settings", async () => {
  const { decision, system, state, project } = guarded();
  symlinkSync(system, join(project, "link"));
  const files = [
    `${system}/design.yaml`,
    "link/environment.yaml",
    `${state}/episodes/a`,
    ".claude/settings.local.json",
    ".claude/agents/new.md",
    "mama.settings.json",
  ];
  for (const file of files) {
    expect(await decision("Write", { file_path: file, content: "" }), file).toBe("deny");
    for (const command of [`echo x > ${file}`, `sed -i s/a/b/ '${file}'`])
      expect(await decision("Bash", { command }), command).toBe("deny");
  }
  for (const command of ["rm -r .claude", `mv ${system} old`, "cd .claude && rm settings.json"])
    expect(await decision("Bash", { command }), command).toBe("deny");
  for (const command of [`cat ${system}/design.yaml`, "git add .", "npm test > out.txt"])
    expect(await decision("Bash", { command }), command).toBe("none");
});

test("it fails closed on a design that breaks, on input that is no event, and on state that it cannot keep", async () => {
  const { decision, hook, system, project } = guarded();
  expect(await decision("Read", { file_path: "a" })).toBe("none");
  for (const text of ["", "{", "[]", '{"hook_event_name":"PreToolUse"}']) expect((await hook(text)).code, text).toBe(2);
  writeFileSync(join(project, "file"), "");
  const event = { session_id: "s", hook_event_name: "PreToolUse", tool_name: "Read", tool_input: { file_path: "a" } };
  expect((await hookFor({ system, state: join(project, "file/state") })(JSON.stringify(event))).code).toBe(2);
  appendFileSync(join(system, "design.yaml"), "controls: [\n");
  expect(await decision("Read", { file_path: "a" })).toBe("failed");
});

test("the exported command holds a limit under parallel calls, and beside a process of its own", {
  timeout: 60_000,
}, async () => {
  const { system, state, project, decision } = guarded([
    { kind: "limit", tool: "Write", calls: 3 },
    { kind: "argument", tool: "Read", arg: "file_path", notPaths: ["*.{pem,key}"] },
  ]);
  await mama("export", system, "--format", "claude-code", "--out", join(project, "out"));
  const { hooks, permissions } = JSON.parse(readFileSync(join(project, "out/mama.settings.json"), "utf8"));
  expect(permissions.deny).toEqual(
    expect.arrayContaining(["Read(//**/*.pem)", "Read(//**/*.key)", `Edit(/${system}/design.yaml)`]),
  );
  expect(permissions.allow).toEqual(["mcp__mama-lead__lookup", "mcp__mama-lead__mail"]);

  const line = hooks.PreToolUse[0].hooks[0].command
    .replace("/src/cli/", "/dist/cli/")
    .replace(" ||", ` --state ${state} ||`);
  const input = { file_path: "a", content: "" };
  const run = (_, index) =>
    new Promise((resolve) => {
      const event = {
        session_id: "s",
        hook_event_name: "PreToolUse",
        tool_name: "Write",
        tool_input: input,
        tool_use_id: `p${index}`,
      };
      execFile("sh", ["-c", line], (error, stdout) =>
        resolve(error ?? (stdout.includes('"deny"') ? "deny" : "none")),
      ).stdin.end(JSON.stringify(event));
    });
  const decisions = await Promise.all([decision("Write", input), ...Array.from({ length: 5 }, run)]);
  expect(decisions.sort()).toEqual(["deny", "deny", "deny", "none", "none", "none"]);
});

test("only a message whose edge Claude Code cannot keep is denied, with what to do", async () => {
  const names = ["plain", "typed", "told", "next"];
  const { decision, ruling } = guarded([], {
    agents: ["lead", ...names].map((name) => ({ name, tools: [] })),
    edges: [
      ["lead", "plain"],
      { from: "lead", to: "typed", returns: { type: "boolean" } },
      { from: "lead", to: "told", sends: { enum: ["go"] } },
      { from: "lead", to: "next", kind: "handoff" },
    ],
  });
  const start = (subagent_type, prompt = "go") => ["Agent", { subagent_type, prompt }];
  expect(await Promise.all(names.map((name) => decision(...start(name))))).toEqual(["none", "deny", "none", "deny"]);
  const reasonFor = async (...call) => (await ruling(...call)).permissionDecisionReason;
  expect(await reasonFor(...start("typed"))).toMatch(/must fit.*make the edge from lead to typed a plain one/);
  expect(await reasonFor(...start("told", "Go, and be quick."))).toContain('must fit {"enum":["go"]}');
  expect(await reasonFor("SendMessage", { to: "told", message: "go", summary: "Free." })).toContain("as a subagent");
});
