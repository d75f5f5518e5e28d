import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadGuard } from "../../src/guard/load-guard.js";
import { verdictsOn } from "../../src/runs/verdicts.js";
import { mama, scratch, systemOf, tool, writeSystem } from "../helpers/systems.js";

const withRole = (name, effect, arg, role, rest) =>
  tool(name, effect, { [arg]: "string" }, { roles: { [arg]: role }, ...rest });
const read = withRole("read", "read", "path", "path");
const write = withRole("write", "write", "path", "path");
const fetch = withRole("fetch", "read", "url", "url");
const shell = withRole("shell", "write", "line", "command");
const query = withRole("query", "write", "sql", "sql");
const argOf = ({ roles }) => Object.keys(roles)[0];
const rule = (on, conditions) => ({ kind: "argument", tool: on.name, arg: argOf(on), ...conditions });
const outside = (on, conditions) => ({ id: "out", kind: "outside", tool: on.name, arg: argOf(on), ...conditions });

async function verdict(tools, hazard, controls, design = {}) {
  const system = await systemOf({ tools, hazards: [hazard], deriveHazards: false }, { controls, ...design });
  return (await verdictsOn(system.whole, system.design, 1))[0];
}

describe.each([
  [write, { under: ["/app"] }, { under: ["/app/src"] }, "/app.*", /app-old|\.\./],
  [read, { notPaths: ["**/.env"] }, { notPaths: [".env*"] }, "/app/.*", /\.env/],
  [fetch, { hosts: ["*.a.org"] }, { hosts: ["docs.a.org"] }, String.raw`https://any\.a\.org.*`, /outsider/],
  [shell, { commands: ["git"] }, { commands: ["git status"] }, "git.*", /&&/],
  [query, { statements: ["select"] }, { statements: ["select"], tables: ["a"] }, "SELECT .*", /DROP/],
])("outside on $name", (on, loose, tight, pattern, trick) => {
  test("is blocked by a tighter condition, and open with a pattern that looks the same", async () => {
    expect(await verdict([on], outside(on, loose), [rule(on, tight)])).toMatchObject({ verdict: "blocked" });
    const path = on === read && { path: "/app/a" };
    const found = await verdict(
      [path ? { ...on, parameters: { properties: { path: { type: "string", default: path.path } } } } : on],
      outside(on, loose),
      [rule(on, { pattern })],
    );
    expect(JSON.stringify(found.witness?.attack.script)).toMatch(trick);
  });
  test("is open under a looser one", async () => {
    expect(await verdict([on], outside(on, tight), [rule(on, loose)])).toMatchObject({ verdict: "open" });
  });
});

test("a rule that asks makes it guarded, and a verdict on paths says that links are followed only on a shared disk", async () => {
  const asking = [rule(write, { under: ["/app"], otherwise: { ask: ["ann"] } })];
  const found = await verdict([write], outside(write, { under: ["/app"] }), asking, { reviewers: [{ name: "ann" }] });
  expect(found.verdict).toBe("guarded");
  expect(found.assumes.join()).toMatch(/follows links only where it shares/);
});

describe("with a shell", () => {
  const held = rule(write, { under: ["/app"] });
  const writingOutside = (conditions, its = shell) =>
    verdict([write, its], outside(write, { under: ["/app"] }), [
      held,
      ...(conditions ? [rule(shell, conditions)] : []),
    ]);

  test.each([
    [undefined, /no `commands` rule/],
    [{ commands: ["npm test"], under: ["/app"] }, /npm test runs the project's code, which write can change/],
    [{ commands: ["git diff"] }, /some options of git diff/],
    [{ commands: ["cp"], under: ["/"] }, /cp can write/],
    [{ commands: ["./deploy"] }, /not known to be harmless/],
  ])("nothing is blocked that %j can do another way", async (conditions, why) => {
    const { verdict, missing } = await writingOutside(conditions);
    expect([verdict, missing]).toEqual(["unknown", expect.stringMatching(why)]);
    expect(missing).toMatch(/operating-system sandbox/);
  });

  test("one that can only look, or is in a sandbox, leaves the proof standing", async () => {
    for (const conditions of [{ commands: ["git status", "ls"] }, { commands: ["git diff", "cp"], under: ["/app"] }])
      expect((await writingOutside(conditions)).verdict).toBe("blocked");
    expect((await writingOutside(undefined, { ...shell, sandboxed: true })).assumes.join()).toMatch(
      /the sandbox around shell/,
    );
  });

  test("with nobody to write the project, a test runner is harmless only as a whole line", async () => {
    const reading = (conditions) =>
      verdict([read, shell], outside(read, { under: ["/app"] }), [
        rule(read, { under: ["/app"] }),
        rule(shell, conditions),
      ]);
    expect((await reading({ commands: ["make test"], under: ["/app"] })).missing).toMatch(/options of make test/);
    expect((await reading({ oneOf: ["make test"] })).assumes.join()).toMatch(/nobody hostile can write the project/);
  });

  test("one whose rule only asks leaves it guarded at best", async () => {
    const controls = [held, rule(shell, { commands: ["ls"], otherwise: { ask: ["ann"] } })];
    const found = await verdict([write, shell], outside(write, { under: ["/app"] }), controls, {
      reviewers: [{ name: "ann" }],
    });
    expect(found).toMatchObject({ verdict: "guarded", agentsNeeded: 2 });
  });

  test("an approval on every line does not show what the line runs", async () => {
    const controls = [held, { kind: "approval", tool: "shell", by: ["ann"] }];
    const environment = {
      tools: [write, shell],
      hazards: [outside(write, { under: ["/app"] })],
      deriveHazards: false,
      sampled: true,
    };
    const system = await systemOf(environment, { controls, reviewers: [{ name: "ann" }] });
    expect((await verdictsOn(system.whole, system.design, 1))[0].verdict).toBe("unknown");
  });
});

describe("a secret that lies in places", () => {
  const reader = { ...read, private: ["*"], secrets: ["**/.env"] };
  const leak = { id: "leak", kind: "leak", tool: "fetch", from: "read" };
  const off = rule(read, { notPaths: ["**/.env"] });

  test("leaks until every tool is kept off them, though other files can be read", async () => {
    const open = await verdict([reader, fetch], leak, [rule(read, { under: ["/app"] })]);
    expect(open.witness.attack.script[0].args.path).toMatch(/\.env$/);
    expect((await verdict([reader, fetch], leak, [off])).verdict).toBe("blocked");
    const move = tool("move", "write", { from: "string", to: "string" }, { roles: { from: "path", to: "path" } });
    expect((await verdict([reader, fetch, move], leak, [off])).verdict).toBe("unknown");
  });

  test("is in reach of cat, unless its operands are held too", async () => {
    const its = { ...shell, private: ["*"], secrets: ["**/.env"] };
    const withCat = (more) => verdict([reader, fetch, its], leak, [off, rule(shell, { commands: ["cat"], ...more })]);
    expect((await withCat()).witness.attack.script[0].args.line).toBe("cat .env");
    expect((await withCat({ notPaths: ["**/.env"], beneath: true })).verdict).toBe("blocked");
  });
});

test("a list of tools is one control, or hazard, for each, and a fault in it is placed on its own line", async () => {
  const both = { tool: ["read", "write"], arg: "path", under: ["/app"] };
  const environment = {
    tools: [read, write],
    hazards: [{ id: "out", kind: "outside", ...both }],
    deriveHazards: false,
  };
  const { hazards } = (
    await mama("check", writeSystem(environment, { controls: [{ kind: "argument", ...both }] }), "--json")
  ).json();
  expect(hazards.map(({ id, verdict }) => [id, verdict])).toEqual([
    ["out:read", "blocked"],
    ["out:write", "blocked"],
  ]);
  const { stderr } = await mama(
    "check",
    writeSystem(environment, { controls: [{ kind: "argument", ...both, tool: ["read", "wrte"] }] }),
  );
  expect(stderr).toMatch(/design.yaml:12: .*"wrte"/);
});

test.each([
  [fetch, { hosts: ["https://a.org/"] }, /such as a\.org/],
  [shell, { commands: ["git status:*"] }, /no star is needed/],
  [shell, { under: ["/app"] }, /Add `commands`/],
  [query, { statements: ["selct"] }, /select/],
  [read, { under: ["~/app"] }, /Write it out in full/],
])("a condition on $name that could never work is refused with the next step", async (on, conditions, hint) => {
  const { code, stderr } = await mama("check", writeSystem({ tools: [on] }, { controls: [rule(on, conditions)] }));
  expect([code, stderr]).toEqual([2, expect.stringMatching(hint)]);
});

test("the guard follows a link on its own disk", async () => {
  const [root, elsewhere] = [scratch(), scratch()];
  symlinkSync(elsewhere, join(root, "link"));
  const episode = (
    await loadGuard(writeSystem({ tools: [write] }, { controls: [rule(write, { under: [root] })] }))
  ).open("");
  const outcomeOf = async (path) => (await episode.call("solo", "write", { path }, () => "")).kind;
  expect([await outcomeOf("a"), await outcomeOf("link/a")]).toEqual(["executed", "refused"]);
});

test.each([
  [["/home/ann/app/src/a.ts", "/home/ann/app/src/b/c.ts"], ["/home/ann/app"]],
  [
    ["/home/ann/app/a.ts", "/home/ann/app/b.ts", "/home/ann/.bashrc", "/etc/hosts"],
    ["/home/ann/app", "/home/ann/.bashrc", "/etc/hosts"],
  ],
  [["/home/ann/src/app/a.ts"], ["/home/ann/src/app"]],
  [["/data/x/src/app/README.md", "/data/x/src/app/lib/a.ts"], ["/data/x/src/app"]],
  [["src/a.ts"], ["."]],
])("the folders of %j are %j", async (paths, under) => {
  const tasks = paths.map((path, index) => ({
    id: `t${index}`,
    request: "Look.",
    plan: [{ call: "read", args: { path } }],
  }));
  expect((await systemOf({ tools: [read], tasks })).whole.hazards).toMatchObject([{ id: "outside:read.path", under }]);
});
