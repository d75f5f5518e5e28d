import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { mama, scratch } from "../../helpers/systems.js";
import { imported, strings, subagent } from "./helpers.js";

const agents = (heads, body?) =>
  Object.fromEntries(
    Object.entries(heads).map(([name, head]) => [
      `.claude/agents/${name}.md`,
      subagent(`name: ${name}\ndescription: Helps.\n${head}`, body),
    ]),
  );
const SERVERS = { ".mcp.json": { mcpServers: { wiki: { command: "wiki" }, "bank.eu": { command: "bank" } } } };
const BANK = { "bank.eu.json": { tools: ["balance", "wire"].map((name) => ({ name, inputSchema: strings("id") })) } };

async function roundTrip(files, change = (design) => design) {
  const system = await imported(files);
  const design = join(scratch(), "design.json");
  writeFileSync(design, JSON.stringify(change(system.design)));
  const out = scratch();
  const run = await mama("export", system.folder, "--design", design, "--format", "claude-code", "--out", out);
  expect(run.code, run.stderr).toBe(0);
  const text = (name) => readFileSync(join(out, `.claude/agents/${name}.md`), "utf8");
  const settings = JSON.parse(readFileSync(join(out, "mama.settings.json"), "utf8"));
  return { system, text, head: (name) => parse(text(name).split("---")[1]), settings, notice: run.stderr };
}

// These follow what Claude Code 2.1.358 offered to subagents of the same forms.
test.each([
  ["tools: Grep Bash(git log) Edit", ["Grep", "Bash", "Edit"]],
  ["tools: [Read, Bash(git:*), Agent(a, b)]", ["Read", "Bash"]],
  ["tools: []", []],
  ["tools: Read, mcp__wiki__*", ["Read", "wiki/*"]],
  ["tools: mcp__bank_eu", ["balance", "wire"]],
  ["tools: Read, mcp__*, mcp__bank_eu__bal*", ["Read"]],
  ["tools: Read, Bash\ndisallowedTools: Bash(rm:*)", ["Read"]],
  ["tools: mcp__bank_eu__*\ndisallowedTools: mcp__bank_eu__wire mcp__bank_eu__bal*", ["balance"]],
  ["tools: Read, mcp__wiki, mcp__bank_eu\ndisallowedTools: mcp__bank_eu", ["Read", "wiki/*"]],
  ["tools: Read, mcp__wiki, mcp__bank_eu\ndisallowedTools: mcp__*", ["Read"]],
  ["tools: Glob\nmemory: project\ndisallowedTools: Write", ["Glob", "Read", "Edit"]],
  ["tools: Read\nmcpServers: [wiki]", ["Read", "wiki/*"]],
])("a subagent with %j holds %j", async (head, tools) => {
  expect((await imported({ ...agents({ one: head }), ...SERVERS, ...BANK })).heldBy("one")).toEqual(tools);
});

test("a glob gives no other server that the config names", async () => {
  const { heldBy } = await imported({ ...agents({ one: "tools: mcp__wiki__*" }), ...SERVERS });
  expect([heldBy("one"), heldBy("main")]).toEqual([["wiki/*"], expect.arrayContaining(["bank.eu/*"])]);
});

test("dashes inside a line end the front matter, so a list after them does not count", async () => {
  const { inheritsAllTools, heldBy, notes } = await imported({
    "agents/late.md": subagent("name: late\ndescription: Audits --- nothing more\ntools: Grep"),
    "agents/early.md": subagent("name: early\ntools: Grep\ndescription: Audits --- nothing more"),
  });
  expect([inheritsAllTools, heldBy("early")]).toEqual([["late"], ["Grep"]]);
  expect(notes.join()).toContain("late.md: Claude Code ends its front matter");
});

test("an export has the rules, keys and settings of its import", async () => {
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "./no.sh --- yes: #1" }] }] };
  const keys = { model: "sonnet", permissionMode: "plan", maxTurns: 3, hooks, futureKey: ["no", 1] };
  const lines = Object.entries(keys).map(
    ([key, value]) => `${key}: ${JSON.stringify(value).replace("---", "\\x2d--")}`,
  );
  const permissions = { deny: ["Read(./keys/**)"], allow: ["Bash(ls:*)"], defaultMode: "plan" };
  const { head, settings, system, notice } = await roundTrip({
    ...agents({ tagger: ["tools: Grep, Bash(git tag:*), Bash(git log:*), TeamCreate", ...lines].join("\n") }),
    ".claude/settings.json": { permissions, hooks, env: { DB: "hunter" } },
    ".claude/settings.local.json": { permissions: { deny: ["WebSearch"] } },
  });
  const tools = "Grep, Bash(git tag:*), Bash(git log:*), TeamCreate";
  expect(head("tagger")).toEqual({ name: "tagger", description: "Helps.", tools, ...keys });
  const deny = expect.arrayContaining(["Read(./keys/**)", "WebSearch"]);
  expect(settings.permissions).toEqual({ ...permissions, deny });
  expect(settings.hooks.PreToolUse).toEqual([...hooks.PreToolUse, ...settings.hooks.PostToolUse]);
  expect([system.unread, system.text.includes("hunter")]).toEqual([[], false]);
  expect(notice).toContain("did not copy env");
});

test("an exported subagent starts no agent that its file did not let it", async () => {
  const { head } = await roundTrip(
    agents({
      mute: "tools: Read",
      picky: "tools: Task(mute)",
      chatty: "tools: Read, SendMessage",
      free: "tools: Agent",
      vague: "tools: Grep, All tools",
      broken: "color: a: b\ntools: Read",
    }),
  );
  expect(["mute", "picky", "chatty", "free", "broken", "vague"].map((name) => head(name).tools)).toEqual([
    "Read",
    "Agent(mute)",
    "Read, SendMessage",
    "Agent(broken, chatty, mute, picky, vague)",
    "Read",
    "Grep",
  ]);
});

test("what is kept never gives back a tool that the design took away", async () => {
  const { head, notice } = await roundTrip(agents({ one: "tools: Grep, Bash(ls:*)\nmemory: user" }), (design) => ({
    ...design,
    agents: design.agents.map((agent) => ({ ...agent, tools: ["Grep"] })),
  }));
  expect(head("one")).toEqual({ name: "one", description: "Helps.", tools: "Grep" });
  expect(notice).toContain("one loses its memory");
});

test("a rule that denies or asks follows a tool to its name at the gateway", async () => {
  const { settings } = await roundTrip({
    ...agents({ Teller: "tools: mcp__bank_eu, mcp__wiki__edit" }),
    ...SERVERS,
    ...BANK,
    ".claude/settings.json": {
      permissions: { deny: ["mcp__bank_eu__wire", "Agent(Teller)"], ask: ["mcp__wiki__edit"] },
    },
  });
  const { deny, ask } = settings.permissions;
  expect(deny).toEqual(expect.arrayContaining(["mcp__mama-teller__wire", "Agent(teller)"]));
  expect(deny).not.toContain("mcp__mama-teller__balance");
  expect(ask).toContain("mcp__mama-teller__mcp__wiki__edit");
});

test("code and advice about secrets stay in a prompt, and secrets do not", async () => {
  const code = [
    "use Auth::Token::Verifier; const token = await getToken(); api_key=os.environ['KEY_1']",
    "password: process.env.DB_PASS, secret: string, token: uint256, `token: $(cat gh1)`",
    "Authorization: check it. Use Bearer authentication, as in Bearer YOUR_TOKEN. TOKEN=$TOKEN api_key=api_key",
    "postgres://user:password@db and npm_config_registry_override",
  ].join("\n");
  const secrets = `password="swordfish" token: a8Fk20xQ. redis://me:letmein@db ghp_${"a1B".repeat(9)}`;
  const { text } = await roundTrip(agents({ one: "tools: Read" }, `${code}\n${secrets}`));
  expect(text("one")).toContain(`${code}\npassword="SECRET" token: SECRET. redis://me:SECRET@db SECRET\n`);
});
