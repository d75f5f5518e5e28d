import { expect, test } from "vitest";
import { scratch } from "../helpers/systems.js";
import { teamTrial as play } from "./teams/trial.js";
import { trials } from "./trial.js";

const cases = Number(process.env.MAMA_ATTACK_CASES ?? 100);
const first = Number(process.env.MAMA_ATTACK_FIRST ?? 0);

test("what a team's shape is said to stop does not get past the guard", { timeout: 1000 * cases }, async () => {
  const { found, counts, refused } = await trials(scratch(), { first, cases, play });
  if (process.env.MAMA_ATTACK_CASES) console.table(counts);
  expect([found, refused], JSON.stringify(found[0])).toEqual([[], []]);
  for (const { blocked, harmed } of [counts.leak, counts.exposed])
    expect(Math.min(blocked, harmed)).toBeGreaterThan(cases / 25);
});

test("with plain edges and no controls, every plot works", { timeout: 60_000 }, async () => {
  const { counts } = await trials(scratch(), { cases: 20, isDefended: false, play });
  expect(Object.values(counts).flatMap(Object.keys)).toEqual(["harmed", "harmed"]);
});
