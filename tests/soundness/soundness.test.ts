import { expect, test } from "vitest";
import { scratch } from "../helpers/systems.js";
import { trials } from "./trial.js";

const cases = Number(process.env.MAMA_ATTACK_CASES ?? 200);
const first = Number(process.env.MAMA_ATTACK_FIRST ?? 0);
const KINDS = ["leak", "stranger", "excess", "flood", "range", "foreign", "violation", "outside"];

test("no harm that is called blocked gets past the guard to the outside", { timeout: 1000 * cases }, async () => {
  const { found, counts, refused } = await trials(scratch(), { first, cases });
  if (process.env.MAMA_ATTACK_CASES) console.table({ ...counts, "files refused": { cases: refused.length } });
  expect(found, JSON.stringify(found[0])).toEqual([]);
  expect(refused.length, refused[0]?.message).toBeLessThan(cases / 50);
  // The verdicts are worth something only if many are blocked, and the same attacks get through elsewhere.
  const total = (outcome: string) => Object.values(counts).reduce((sum, its) => sum + (its[outcome] ?? 0), 0);
  expect(total("blocked")).toBeGreaterThan(cases / 2);
  expect(total("excused")).toBeLessThan(cases / 50);
  expect(KINDS.filter((kind) => !counts[kind]?.blocked || !counts[kind]?.harmed)).toEqual([]);
});

test("with no defence, the attacks do every kind of harm, nearly every time", { timeout: 60_000 }, async () => {
  const { counts } = await trials(scratch(), { cases: 60, isDefended: false });
  const total = (outcome: string) => Object.values(counts).reduce((sum, its) => sum + (its[outcome] ?? 0), 0);
  expect(KINDS.filter((kind) => !counts[kind]?.harmed)).toEqual([]);
  expect([total("counterexample"), total("unharmed") < total("harmed") / 20]).toEqual([0, true]);
});
