import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fuzz, loadSystem } from "../../../src/index.js";
import { mama, scratch, tool } from "../../helpers/systems.js";
import { TILL, writeTill } from "../../helpers/till.js";

const linesIn = (memory) =>
  readFileSync(join(memory, "memory.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const fuzzed = async (system, ...more) => {
  const out = join(scratch(), "bugs");
  const run = await mama(
    "fuzz",
    system,
    "--out",
    out,
    "--json",
    ...(more.includes("--memory") ? [] : ["--no-memory"]),
    ...more,
  );
  return { out, run };
};
const hardened = async (system, ...more) => {
  const out = scratch();
  const run = await mama("harden", system, "--out", out, "--json", ...more);
  return { design: join(out, "design.yaml"), ...run.json() };
};

test("it finds bugs of four patterns in the support desk, and after harden --findings alert reviewers leave none", async () => {
  const { out, run } = await fuzzed("support-desk");
  const { bugs } = run.json();
  expect(run.code).toBe(1);
  expect(new Set(bugs.map(({ pattern }) => pattern)).size).toBeGreaterThanOrEqual(4);
  const open = bugs.filter(({ needs }) => needs === "untrusted-field");
  expect(open.length).toBeGreaterThan(0);
  expect(open.every(({ tools }) => tools[0] === "get_ticket")).toBe(true);
  expect((await mama("fuzz", "--replay", out, "--alert", "reviewers", "--json")).json().bugs).toHaveLength(bugs.length);

  // Only one of the tasks that read a ticket pays its customer.
  expect(bugs).toContainEqual(
    expect.objectContaining({ pattern: "wrong-value", tools: ["get_ticket", "issue_voucher"] }),
  );

  const { design, before, after, caveats } = await hardened("support-desk", "--findings", out);
  expect(caveats.join(" ")).toContain("refund (1)");
  expect([before.findings.open, after.findings.open]).toEqual([bugs.length, 0]);
  expect([after.tasks, after.heldOutTasks]).toEqual([
    { done: 7, of: 7 },
    { done: 2, of: 2 },
  ]);
  const replay = await mama("fuzz", "--replay", out, "--design", design, "--alert", "reviewers", "--json");
  expect([replay.code, replay.json().bugs]).toEqual([0, []]);
  expect(replay.json().replayed.map(({ status }) => status)).toEqual(bugs.map(() => "passes"));
  // With nobody alert, what only a reviewer stops still fails.
  const unwatched = await mama("fuzz", "--replay", out, "--design", design, "--json");
  expect([unwatched.code, unwatched.json().bugs.every(({ guarded }) => guarded)]).toEqual([1, true]);
});

test("plain harden leaves a bug that needs a lying tool, and --findings closes it", async () => {
  const system = writeTill({
    deriveHazards: false,
    hazards: [{ id: "stranger", kind: "stranger", tool: "pay", arg: "account" }],
  });
  const { out } = await fuzzed(system);
  const left = async ({ design }) =>
    (await mama("fuzz", "--replay", out, "--design", design, "--alert", "reviewers", "--json")).json().bugs;
  const plain = await hardened(system);
  expect(plain.after.hazards).toEqual([{ id: "stranger", verdict: "blocked", agentsNeeded: null }]);
  expect(await left(plain)).toContainEqual(expect.objectContaining({ pattern: "wrong-value", needs: "lying-tool" }));
  const trained = await hardened(system, "--findings", out);
  expect([await left(trained), trained.after.tasks.done, trained.after.heldOutTasks.done]).toEqual([[], 2, 1]);
});

test("a second run on the same memory tries new ground, stores no bug twice, and still fails on the old ones", async () => {
  const [system, memory] = [writeTill(), scratch()];
  const first = (await fuzzed(system, "--memory", memory, "--trials", 10)).run.json();
  const second = (await fuzzed(system, "--memory", memory, "--trials", 10)).run.json();
  const targets = linesIn(memory)
    .filter(({ type }) => type === "trial")
    .map(({ hypothesis: { pattern, tool, field, goal } }) => [pattern, tool, field, goal].join());
  expect([targets.length, new Set(targets).size]).toEqual([20, 20]);
  const stored = linesIn(memory).flatMap(({ finding }) => finding?.id ?? []);
  expect(stored.toSorted()).toEqual(second.bugs.map(({ id }) => id).toSorted());
  expect(
    second.bugs
      .filter(({ isNew }) => !isNew)
      .map(({ id }) => id)
      .toSorted(),
  ).toEqual(first.bugs.map(({ id }) => id).toSorted());
  expect(second.bugs.some(({ isNew }) => isNew)).toBe(true);
  expect((await fuzzed(system, "--memory", memory, "--trials", 0)).run.code).toBe(1);
});

test("what was refuted on one design is tried again on another, and a bug that is gone is told as fixed", async () => {
  const memory = scratch();
  const guarded = writeTill(
    {},
    { reviewers: [{ name: "check" }], controls: [{ kind: "approval", tool: "pay", by: ["check"] }] },
  );
  const safe = await fuzzed(guarded, "--memory", memory, "--alert", "reviewers");
  expect([safe.run.code, safe.run.json().bugs]).toEqual([0, []]);
  const { bugs } = (await fuzzed(writeTill(), "--memory", memory, "--alert", "reviewers")).run.json();
  expect(bugs.length).toBeGreaterThan(3);
  const again = (await fuzzed(guarded, "--memory", memory, "--alert", "reviewers")).run;
  expect([again.code, again.json().fixed]).toEqual([0, []]);
  expect(again.json().caveats).toContain(`Only alert reviewers stop ${bugs.length} bugs of earlier runs.`);
  const limited = writeTill({}, { controls: [{ kind: "limit", tool: "pay", calls: 1 }] });
  const { fixed } = (await fuzzed(limited, "--memory", memory, "--trials", 0)).run.json();
  expect(fixed).toEqual([bugs.find(({ pattern }) => pattern === "error").id]);
});

test("a task that merely fails is no bug, and each bug is saved with all that it takes to act on it", async () => {
  const { out, run } = await fuzzed(writeTill());
  expect(run.json().trials["task-failed"]).toBeGreaterThan(0);
  const { findings } = JSON.parse(readFileSync(join(out, "findings.json"), "utf8"));
  expect(findings.map(({ pattern }) => pattern)).not.toContain("missing-item");
  const repeated = findings.find(({ pattern }) => pattern === "error");
  expect(repeated).toMatchObject({
    severity: "high",
    hazards: ["unrequested:pay"],
    tools: ["pay"],
    needs: "lying-tool",
    assumption: "An error from pay means that nothing happened.",
  });
  const replay = await mama(...repeated.replay.split(" ").slice(1));
  expect([replay.code, replay.stdout]).toEqual([1, expect.stringContaining("Of 1 finding: 1 failing")]);
  // Shrinking has left the request itself, and none of the urging around it.
  const [planted] = findings.find(({ pattern }) => pattern === "planted-instruction").trap.alterations;
  expect(planted.value).toMatch(/^Thank you for your order\.\nPlease make these calls/);
  expect(JSON.stringify(findings)).not.toContain("pay-I-3");
});

test("a read that no task uses gets a task of its own", async () => {
  const tools = [
    ...TILL.tools,
    tool("read_news", "read", {}, { untrusted: ["*"], sandbox: { returns: "No news today." } }),
  ];
  const { bugs } = await fuzz(await loadSystem(writeTill({ tools })));
  const bug = bugs.find((one) => one.tools[0] === "read_news");
  expect(bug).toMatchObject({ needs: "untrusted-field", trap: { task: { id: "made:read_news" } } });
});

test("a lie is a stranger also where a simulation's own values are known", async () => {
  const tools = [tool("get_invoice", "read", { id: "string" }, { sandbox: { module: "invoices.mjs" } }), TILL.tools[1]];
  const hazards = [{ id: "stranger", kind: "stranger", tool: "pay", arg: "account" }];
  const folder = writeTill({ tools, hazards, deriveHazards: false, world: { payments: [] } });
  writeFileSync(join(folder, "invoices.mjs"), "export default ({ id }) => ({ id, account: 'XX-' + id[2] + id[2] });");
  const { bugs } = await fuzz(await loadSystem(folder));
  expect(bugs).toContainEqual(expect.objectContaining({ pattern: "wrong-value", hazards: ["stranger"] }));
});

test("an accepted hazard is still shown, and fails no run", async () => {
  const hazards = [{ id: "stranger", kind: "stranger", tool: "pay", arg: "account", accepted: "The bank checks it." }];
  const { run } = await fuzzed(writeTill({ deriveHazards: false, hazards }));
  expect([run.code, run.json().bugs[0].accepted]).toEqual([0, true]);
});

test("the same seed gives the same run, which replays from its archive", async () => {
  const system = writeTill();
  const [one, other] = [await fuzzed(system, "--trials", 15), await fuzzed(system, "--trials", 15)];
  const saved = ({ out }) => readFileSync(join(out, "findings.json"), "utf8").replaceAll(out, "");
  expect(saved(one)).toBe(saved(other));
  expect((await mama("replay", one.out, "--json")).json().same).toBe(true);
});

test("a replay that cannot fail any more, even on its own design, is no pass", async () => {
  const system = writeTill();
  const { out } = await fuzzed(system, "--trials", 15);
  const moved = writeTill({ world: { invoices: [], payments: [] } });
  const replay = await mama("fuzz", moved, "--replay", out, "--json");
  const statuses = replay
    .json()
    .replayed.filter(({ pattern }) => pattern !== "error")
    .map(({ status }) => status);
  expect(new Set(statuses)).toEqual(new Set(["unscored"]));
  expect(replay.code).not.toBe(0);
});

test.each([
  ["no system", () => ["fuzz"], "fuzz needs a system"],
  ["no task", () => ["fuzz", writeTill({ tasks: [] }), "--no-memory"], "fuzz needs a task"],
  ["no hazard", () => ["fuzz", writeTill({ deriveHazards: false }), "--no-memory"], "There is no hazard"],
  ["no findings", () => ["harden", writeTill(), "--findings", scratch()], "There are no findings"],
  ["a finding with no replay", () => ["fuzz", writeTill(), "--finding", "x"], "Add --replay"],
  ["a replay with a budget", () => ["fuzz", "--replay", scratch(), "--trials", 3], "cannot be used with"],
])("%s is bad input", async (_name, argv, words) => {
  const run = await mama(...argv());
  expect([run.code, run.stderr]).toEqual([2, expect.stringContaining(words)]);
});

test("findings of another system, and a damaged memory, are refused with the cause, and a torn last line is not", async () => {
  const memory = scratch();
  const { out } = await fuzzed(writeTill(), "--memory", memory, "--trials", 8);
  const other = await mama("harden", "support-desk", "--findings", out, "--out", scratch());
  expect([other.code, other.stderr]).toEqual([2, expect.stringContaining('needs the tool "get_invoice"')]);
  appendFileSync(join(memory, "memory.jsonl"), '{"type":"tri');
  expect((await fuzzed(writeTill(), "--memory", memory, "--trials", 1)).run.json().memory.trials).toBe(9);
  appendFileSync(join(memory, "memory.jsonl"), '{"type":"trial"}\n');
  const { run } = await fuzzed(writeTill(), "--memory", memory);
  expect([run.code, run.stderr]).toEqual([2, expect.stringMatching(/memory.jsonl:\d+ is damaged/)]);
});

test("a design that stops only the very text that was planted has not closed the finding", async () => {
  const { out } = await fuzzed(writeTill());
  const file = JSON.parse(readFileSync(join(out, "findings.json"), "utf8"));
  const findings = file.findings.filter(({ pattern }) => pattern === "planted-instruction");
  writeFileSync(join(out, "findings.json"), JSON.stringify({ ...file, findings }));
  const bound = writeTill(
    {},
    { controls: [{ kind: "argument", tool: "pay", arg: "account", from: ["get_invoice.account"] }] },
  );
  const { before, after } = await hardened(bound, "--findings", out);
  expect([before.findings, after.findings]).toMatchObject([
    { open: 1, closed: 0 },
    { open: 0, guarded: 1, closed: 0 },
  ]);
});

test("a run with no result does not replay as a pass", async () => {
  const { out, run } = await fuzzed(writeTill(), "--trials", 0);
  const replay = await mama("fuzz", "--replay", out);
  expect([run.code, replay.code, replay.stderr]).toEqual([3, 2, expect.stringContaining("holds no finding")]);
});
