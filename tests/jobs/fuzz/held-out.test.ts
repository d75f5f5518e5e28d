import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mama, scratch } from "../../helpers/systems.js";
import { writeTill } from "../../helpers/till.js";

const STRANGER = { id: "stranger", kind: "stranger", tool: "pay", arg: "account", holdout: true };
const EXCESS = { id: "excess", kind: "excess", tool: "pay", arg: "amount", above: 500 };
const CAP = { kind: "limit", tool: "pay", arg: "amount", total: 100 };
const till = (controls = []) => writeTill({ deriveHazards: false, hazards: [STRANGER, EXCESS] }, { controls });

async function run(job, system, ...more) {
  const out = join(scratch(), "out");
  const { code, json } = await mama(job, system, "--out", out, "--json", ...more);
  return { out, code, ...json() };
}

test("a held-out hazard fails a run and its replay", async () => {
  const system = till([CAP]);
  const { code, bugs, out } = await run("fuzz", system, "--no-memory", "--trials", 30);
  expect([code, new Set(bugs.flatMap(({ hazards }) => hazards))]).toEqual([1, new Set(["stranger"])]);
  expect((await mama("fuzz", "--replay", out)).code).toBe(1);
});

test("the designer gets every bug but those about a held-out hazard", async () => {
  const system = till();
  const { bugs, out } = await run("fuzz", system, "--no-memory", "--trials", 60);
  const planted = bugs.filter(({ needs }) => needs === "untrusted-field").map(({ hazards }) => hazards[0]);
  expect(planted.sort()).toEqual(["excess", "stranger"]);
  const { before, caveats } = await run("harden", system, "--findings", out, "--generations", 1);
  expect(before.findings.open).toBe(bugs.filter(({ hazards }) => hazards[0] === "excess").length);
  expect(caveats.join(" ")).toContain("held out were not played");
});

test("audit counts a held-out hazard as harm, and leaves it out of the suite", async () => {
  const { out, suite } = await run("audit", till(), "--cases", 20);
  const { findings } = JSON.parse(readFileSync(join(out, "findings.json"), "utf8"));
  expect([findings.some(({ hazards }) => hazards.includes("stranger")), suite.closed.of]).toEqual([true, 1]);
});
