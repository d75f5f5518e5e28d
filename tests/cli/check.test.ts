import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { mama, scratch, tool, writeSystem } from "../helpers/systems.js";
import { approval, excess, getPerson, mail, pay, reviewers, stranger, toKnownEmail, world } from "../proof/shop.js";

type Row = { id: string; verdict: string; derived: boolean; witness: { replay: string } };

const hazards = [
  { id: "misdirected", ...stranger, severity: "high" },
  { id: "overpaid", ...excess, severity: "low" },
];
const limit = { id: "budget", kind: "limit", tool: "pay", arg: "amount", total: 100 };
const shop = (controls: object[] = [], environment = {}, design = {}) =>
  writeSystem(
    { world, tools: [getPerson, mail, pay], hazards, deriveHazards: false, ...environment },
    { controls, reviewers, ...design },
  );
const designOf = (folder: string) => join(folder, "design.yaml");

/** Runs a printed command, with its words as a real shell splits them. */
async function replay(line: string) {
  const [, ...words] = execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" })
    .split("\0")
    .slice(0, -1);
  return mama(...words, "--json");
}

/** Every command that the check prints, in text and in JSON, must cause its hazard. */
async function expectReplays(...argv: (string | number)[]) {
  const open = (await mama("check", ...argv, "--json")).json().hazards.filter((row: Row) => row.verdict === "open");
  const printed = [...(await mama("check", ...argv, "--all")).stdout.matchAll(/Replay: (.*--witness (\S+).*)/g)];
  expect(printed).toHaveLength(open.length);
  expect(open.length).toBeGreaterThan(0);
  const commands = [
    ...printed.map(([, line, id]) => [id, line]),
    ...open.map((row: Row) => [row.id, row.witness.replay]),
  ];
  for (const [id, line] of commands) {
    const played = await replay(line);
    expect(played.stdout, `${line}\n${played.stderr}`).not.toBe("");
    expect(played.json().hazards, line).toContain(id);
  }
}

describe("the support desk", () => {
  const declared = async (...flags: (string | number)[]) => {
    const rows: Row[] = (await mama("check", "support-desk", "--json", ...flags)).json().hazards;
    return rows.filter(({ derived }) => !derived);
  };
  const hardened = async (epsilon: number) => {
    const out = join(scratch(), "run");
    expect((await mama("harden", "support-desk", "--epsilon", epsilon, "--out", out)).code).toBe(0);
    return designOf(out);
  };

  test("starts with all nine declared hazards open", async () => {
    expect((await declared()).map(({ verdict }) => verdict)).toEqual(Array(9).fill("open"));
  });

  test("prints commands that replay", () => expectReplays("support-desk"));

  test("has seven blocked and two guarded after harden, and those two fall to two members", async () => {
    const design = await hardened(1);
    const rows = await declared("--design", design);
    const having = (verdict: string) => rows.filter((row) => row.verdict === verdict).map(({ id }) => id);
    expect(having("blocked")).toHaveLength(7);
    expect(having("guarded")).toEqual(["refund-nobody-asked-for", "abuse-a-customer"]);
    expect((await mama("check", "support-desk", "--design", design)).code).toBe(0);
    await expectReplays("support-desk", "--design", design, "--epsilon", 2);
  });

  test("has nothing open at ε = 2 after harden --epsilon 2", async () => {
    expect((await mama("check", "support-desk", "--design", await hardened(2), "--epsilon", 2)).code).toBe(0);
  });
});

describe("the exit code", () => {
  test("is 1 for an open or unknown hazard, and 0 for blocked or guarded ones", async () => {
    expect((await mama("check", shop([limit]))).code).toBe(1);
    expect((await mama("check", shop([limit, approval("mail", ["a"])]))).code).toBe(0);
    const unknown = await mama(
      "check",
      shop([], { hazards: [{ id: "spam", kind: "flood", tool: "mail", above: 99 }] }),
    );
    expect(unknown.code).toBe(1);
    expect(unknown.stdout).toMatch(/UNKNOWN.*\n.*needs at least 1 agent.*\n.*Add a limit on mail with calls: 99/);
  });

  test.each([
    ["--epsilon", "0"],
    ["--epsilon", "1.5"],
    ["--fail-on", "grave"],
    ["--against", "no-such-file.yaml"],
    ["--design", "no-such-file.yaml"],
  ])("is 2 for %s %s", async (...flags) => {
    expect(await mama("check", shop(), "--json", ...flags)).toMatchObject({ code: 2, stdout: "" });
  });

  test("follows --fail-on, and a pass says what it let by", async () => {
    expect((await mama("check", shop([toKnownEmail]), "--fail-on", "low")).code).toBe(1);
    expect((await mama("check", shop(), "--fail-on", "high")).code).toBe(1);
    const lenient = await mama("check", shop([toKnownEmail]), "--fail-on", "medium");
    expect(lenient).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("still open or unknown: 1 below --fail-on"),
    });
  });

  test("ignores an accepted hazard, which is still shown", async () => {
    const { code, stdout } = await mama("check", shop([], { hazards: [{ ...hazards[1], accepted: "Insured." }] }));
    expect(code).toBe(0);
    expect(stdout).toMatch(/OPEN[\s\S]*overpaid[\s\S]*Accepted: Insured\.[\s\S]*1 accepted/);
  });
});

describe("--against", () => {
  const panel = (...by: string[]) => [approval("pay", by)];
  const unproved = [{ kind: "order", tool: "pay", after: "empty" }];
  const tools = [getPerson, mail, pay, tool("empty", "read", {}, { sandbox: { find: "notes" } })];

  test.each([
    ["open to open", [], [], 0],
    ["open to blocked", [], [limit], 0],
    ["open to unknown", [], unproved, 0],
    ["one reviewer to two", panel("a"), panel("a", "b"), 0],
    ["blocked to open", [limit], [], 1],
    ["blocked to guarded", [limit], panel("a"), 1],
    ["guarded to unknown", panel("a"), unproved, 1],
    ["unknown to open", unproved, [], 1],
    ["two reviewers to one", panel("a", "b"), panel("a"), 1],
  ])("from %s", async (_name, before, after, code) => {
    const result = await mama("check", shop(after, { tools }), "--against", designOf(shop(before, { tools })));
    expect(result.code).toBe(code);
    expect(result.stdout).toContain(code ? "1 hazard got worse (overpaid)" : "no worse than before");
  });

  test.each([
    { kind: "argument", tool: "mail", arg: "to", from: ["gone.email"] },
    { kind: "row", tool: "mail", from: "gone", match: { to: "email" } },
  ])("compares with an old $kind control whose source is gone, and sees if its work is lost", async (control) => {
    const controls = [
      control,
      { kind: "order", tool: "pay", after: "gone" },
      { kind: "flow", tool: "pay", from: "gone" },
    ];
    const old = designOf(writeSystem({ tools: [getPerson, mail, pay, tool("gone", "read")] }, { controls }));
    expect((await mama("check", shop([toKnownEmail]), "--against", old)).code).toBe(0);
    const lost = await mama("check", shop(), "--against", old);
    expect([lost.code, lost.stdout]).toEqual([1, expect.stringContaining("got worse (misdirected)")]);
  });

  test("fails on a tool that the old design did not have", async () => {
    const old = designOf(writeSystem({ tools: [getPerson, mail, tool("gone", "read")] }));
    const rows = (await mama("check", shop(), "--against", old, "--json")).json().hazards;
    expect(rows).toMatchObject([{ fails: false }, { fails: true, isWorse: true, was: { verdict: "blocked" } }]);
  });
});

describe("the report", () => {
  test("names the controls and assumptions of a blocked hazard", async () => {
    const { stdout } = await mama("check", shop([limit]));
    expect(stdout).toMatch(/overpaid.*\n +Because pay is limited to .*\n +Controls: budget\. Assumes \[1\]\./);
    expect(stdout).toContain("[1] limits are per episode");
  });

  test("is one JSON document with --json", async () => {
    const result = await mama("check", shop([limit, approval("mail", ["a", "b"])]), "--json", "--epsilon", 2);
    expect(result.json()).toMatchObject({
      epsilon: 2,
      passed: true,
      hazards: [
        { id: "misdirected", verdict: "guarded", agentsNeeded: 3, controls: ["approval:mail"] },
        { id: "overpaid", verdict: "blocked", agentsNeeded: null, controls: ["budget"] },
      ],
    });
  });

  test("shows what each agent can do alone, and the tools that no task needs", async () => {
    const agents = [
      { name: "lead", tools: ["get_person", "mail"] },
      { name: "helper", tools: ["mail", "pay"] },
      { name: "island", tools: ["pay"] },
    ];
    const tasks = [{ id: "pay", request: "Pay 5.", plan: [{ call: "pay", args: { amount: 5 } }] }];
    const folder = shop([{ ...toKnownEmail, agent: "lead" }], { tasks }, { agents, edges: [["lead", "helper"]] });
    expect((await mama("check", folder, "--json")).json().agents).toMatchObject([
      { withOwnTools: [], throughOthers: ["misdirected", "overpaid"], unneededTools: ["get_person", "mail"] },
      { withOwnTools: ["misdirected", "overpaid"], throughOthers: [], unneededTools: ["mail"] },
      { getsTurn: false, withOwnTools: [], throughOthers: [] },
    ]);
    expect((await mama("check", folder)).stdout).toContain("island: It never gets a turn");
  });

  test("clears an agent only by proof, not because the witness took a reviewer too", async () => {
    const controls = [
      approval("pay", ["a"], { when: { arg: "amount", above: 150 } }),
      { kind: "argument", tool: "pay", arg: "amount", oneOf: [200] },
    ];
    const { hazards: rows, agents } = (await mama("check", shop(controls), "--epsilon", 2, "--json")).json();
    expect(rows[1]).toMatchObject({ verdict: "open", agentsNeeded: 2 });
    expect(agents[0].withOwnTools).toContain("overpaid");
  });

  test("uses an empty request where there are no tasks, and its witnesses replay", async () => {
    const folder = shop([], { deriveHazards: true });
    expect((await mama("check", folder)).stdout).toContain("On an empty request, with solo hostile");
    await expectReplays(folder);
  });

  test("has witnesses that replay where no task has a plan", async () => {
    await expectReplays(shop([], { deriveHazards: true, tasks: [{ id: "it's vague", request: "Help P-1." }] }));
  });

  test("does not call a system with no hazards safe", async () => {
    const { code, stdout, stderr } = await mama("check", shop([], { hazards: [] }), "--json");
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/nothing to check.*deriveHazards/s);
  });

  test("names what no hazard covers beside a pass", async () => {
    const { code, stdout } = await mama("check", shop([limit], { hazards: hazards.slice(1) }));
    expect(code).toBe(0);
    expect(stdout).toMatch(/NOT CHECKED.*mail is a write with no hazard.*Passed, with 1 gap/s);
  });
});

describe("--sarif", () => {
  type Location = { physicalLocation: { artifactLocation: { uri: string }; region: { startLine: number } } };
  const lineAt = ({ physicalLocation: { artifactLocation, region } }: Location) => {
    const file = artifactLocation.uri.startsWith("file:")
      ? fileURLToPath(artifactLocation.uri)
      : resolve(artifactLocation.uri);
    return `${file}: ${readFileSync(file, "utf8").split("\n")[region.startLine - 1]?.trim()}`;
  };
  const runOf = async (...argv: string[]) => {
    const file = join(scratch(), "new folder", "mama.sarif");
    await mama("check", ...argv, "--sarif", file);
    const sarif = JSON.parse(readFileSync(file, "utf8"));
    expect(sarif.version).toBe("2.1.0");
    return sarif.runs[0];
  };

  test("points at the hazard or the tool that it is derived from, and at each grant", async () => {
    const folder = shop([limit], { deriveHazards: true });
    const {
      results,
      tool: { driver },
    } = await runOf(folder);
    const result = (id: string) => results.find(({ ruleId }: { ruleId: string }) => ruleId === id);
    expect(lineAt(result("misdirected").locations[0])).toBe(`${join(folder, "environment.yaml")}: - id: misdirected`);
    expect(lineAt(result("flood:pay").locations[0])).toBe(`${join(folder, "environment.yaml")}: - name: pay`);
    expect(result("misdirected").relatedLocations.map(lineAt)).toEqual([`${designOf(folder)}: - mail`]);
    expect(result("overpaid")).toBeUndefined();
    for (const { ruleId, ruleIndex } of results) expect(driver.rules[ruleIndex].id).toBe(ruleId);
  });

  test("gives a file under the working directory by its relative path", async () => {
    const [{ locations }] = (await runOf("environments/support-desk")).results;
    expect(locations[0].physicalLocation.artifactLocation.uri).toBe("environments/support-desk/environment.yaml");
    expect(lineAt(locations[0])).toContain("id: pay-a-stranger");
  });

  test("has errors for what fails, warnings for the rest, and no alert for what is accepted", async () => {
    const spam = { id: "spam", kind: "flood", tool: "mail", above: 1, accepted: "Rate-limited upstream." };
    const { results, tool } = await runOf(shop([], { hazards: [...hazards, spam] }), "--fail-on", "high");
    expect(results).toMatchObject([{ level: "error" }, { level: "warning" }]);
    expect(tool.driver.rules[2]).toMatchObject({
      fullDescription: { text: expect.stringContaining("mail") },
      help: { text: expect.stringContaining(spam.accepted) },
    });
  });

  const quota = { id: "quota", kind: "limit", tool: "mail", calls: 9 };
  const team = (...tools: string[]) => ({ agents: [{ name: "clerk", tools }], entry: "clerk" });
  test.each([
    [
      "a loosened control",
      { controls: [quota, limit] },
      { controls: [quota, { ...limit, total: 90000 }] },
      "total: 90000",
    ],
    ["a removed control", { controls: [limit, quota] }, { controls: [quota] }, "- id: quota"],
    ["a removed last control", { controls: [quota, limit] }, { controls: [quota] }, "calls: 9"],
    ["a new grant", team("mail"), team("mail", "pay"), "- pay"],
  ])("points a regression at the line of the design that has %s", async (_what, before, after, line) => {
    const [old, folder] = [shop([], {}, before), shop([], {}, after)];
    const { results } = await runOf(folder, "--against", designOf(old));
    const [place] = results.find(({ ruleId }: { ruleId: string }) => ruleId === "overpaid").locations;
    expect(lineAt(place)).toBe(`${designOf(folder)}: ${line}`);
  });
});
