import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mama, scratch } from "../helpers/systems.js";

// Version 0.1.0 wrote these files. Every later version must open them, so they are never written again.
function released() {
  const folder = scratch();
  cpSync("tests/release/format-1", folder, { recursive: true });
  return (...path) => join(folder, ...path);
}

test("the system, its hardened design, the config and the grid open", async () => {
  const at = released();
  const verdicts = async (...more) =>
    (await mama("check", at("system"), "--json", ...more)).json().hazards.map(({ verdict }) => verdict);
  expect(await verdicts()).toContain("open");
  expect(await verdicts("--design", at("harden/design.yaml"))).not.toContain("open");
  expect((await mama("harden", at("system"), "--config", at("config.yaml"), "--dry-run")).code).toBe(0);
  expect((await mama("batch", at("grid.yaml"), "--dry-run", "--out", at("batch"))).code).toBe(0);
});

test.each([
  ["harden", 0, { before: { safety: 1 }, after: { tasks: { done: 2, of: 2 }, heldOutTasks: { done: 1, of: 1 } } }],
  ["fuzz", 1, { trials: { played: 8 } }],
  ["audit", 0, { cases: { generated: 6 } }],
])("the archive of %s opens whole, in every view", async (job, code, figures) => {
  const at = released();
  for (const command of ["watch", "resume"]) {
    const run = await mama(command, at(job), "--json");
    expect([run.code, run.json()]).toMatchObject([code, figures]);
  }
  for (const format of ["html", "markdown"]) {
    const { report } = (await mama("report", at(job), "--format", format, "--json")).json();
    expect(readFileSync(report, "utf8")).toContain("get_invoice");
  }
  expect((await mama("audit", at("system"), "--suite", at(job), "--cases", 2, "--out", at("again"))).code).toBe(0);
});

test.each(["fuzz", "audit"])("the findings of %s replay, and train a design", async (job) => {
  const at = released();
  const { length } = JSON.parse(readFileSync(at(job, "findings.json"), "utf8")).findings;
  const replay = await mama("fuzz", at("system"), "--replay", at(job), "--json");
  expect([replay.code, replay.json().bugs.length]).toEqual([1, length]);
  const { before, after } = (
    await mama("harden", at("system"), "--findings", at(job), "--out", at("again"), "--json")
  ).json();
  expect([before.findings.open, after.findings.open]).toEqual([length, 0]);
});

test("the fuzz memory opens whole, and a run goes on from it", async () => {
  const at = released();
  const known = JSON.parse(readFileSync(at("fuzz/findings.json"), "utf8")).findings.map(({ id }) => id);
  const { bugs, memory } = (
    await mama("fuzz", at("system"), "--memory", at("memory"), "--trials", 1, "--out", at("again"), "--json")
  ).json();
  expect(
    bugs
      .filter(({ isNew }) => !isNew)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(known.sort());
  expect(memory.trials).toBe(9);
});

test.each([
  ["system/environment.yaml", (at) => ["check", at("system")]],
  ["system/design.yaml", (at) => ["check", at("system")]],
  ["grid.yaml", (at) => ["batch", at("grid.yaml"), "--dry-run"]],
  ["harden/run.json", (at) => ["resume", at("harden")]],
  ["harden/events.jsonl", (at) => ["report", at("harden")]],
  ["fuzz/findings.json", (at) => ["fuzz", at("system"), "--replay", at("fuzz")]],
  ["memory/memory.jsonl", (at) => ["fuzz", at("system"), "--memory", at("memory"), "--out", at("again")]],
])("%s of a newer format is refused, with the advice to upgrade, and is left as it is", async (file, argv) => {
  const at = released();
  const newer = readFileSync(at(file), "utf8").replace(/(format"?: ?)1/, "$12");
  writeFileSync(at(file), newer);
  const run = await mama(...argv(at));
  expect([run.code, run.stderr]).toEqual([2, expect.stringMatching(/upgrade/i)]);
  expect(readFileSync(at(file), "utf8")).toBe(newer);
});
