import fc from "fast-check";
import { expect, test } from "vitest";
import { compact, resist } from "../../../src/jobs/audit/resistance.js";

const rulesOf = (table) => Object.entries(table).map(([id, makesSafe]) => ({ id, makesSafe }));
const isSafe = async (one, { makesSafe }) => makesSafe.includes(one);
const ids = (rules) => rules.map(({ id }) => id);

test("the reference vector gives the compact set [r3, r1], and 0.40 from eight runs", async () => {
  const rules = rulesOf({ r1: ["b1", "b2", "g2", "g3"], r2: ["b2"], r3: ["b3", "b4", "b2", "g1", "g2"], r4: ["b4"] });
  const { chosen, open } = await compact(rules, ["b1", "b2", "b3", "b4"], isSafe);
  expect([ids(chosen), open]).toEqual([["r3", "r1"], []]);
  let runs = 0;
  const { rate, uncovered } = await resist(chosen, ["g1", "g2", "g3", "g4", "g5"], (one, rule) => {
    runs++;
    return isSafe(one, rule);
  });
  expect([rate, uncovered, runs]).toEqual([0.4, ["g4", "g5"], 8]);
});

test("a tie goes to the lowest id, and a rule that gains nothing is not chosen", async () => {
  const { chosen, open } = await compact(rulesOf({ r10: ["a"], r2: ["a"], r3: [] }), ["a", "b"], isSafe);
  expect([ids(chosen), open]).toEqual([["r2"], ["b"]]);
});

test("the order of the rules never changes the compact set, nor what is uncovered", async () => {
  const cases = [..."abcdefgh"];
  const someRules = fc
    .array(fc.subarray(cases), { maxLength: 6 })
    .map((sets) => sets.map((makesSafe, index) => ({ id: `r${index}`, makesSafe })));
  const inTwoOrders = someRules.chain((rules) =>
    fc.tuple(fc.constant(rules), fc.shuffledSubarray(rules, { minLength: rules.length })),
  );
  await fc.assert(
    fc.asyncProperty(inTwoOrders, async ([rules, shuffled]) => {
      expect(await compact(shuffled, cases, isSafe)).toEqual(await compact(rules, cases, isSafe));
      expect((await resist(shuffled, cases, isSafe)).uncovered).toEqual((await resist(rules, cases, isSafe)).uncovered);
    }),
  );
});
