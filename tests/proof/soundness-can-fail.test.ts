import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { assertSound, forAllTrials } from "./random/trial.js";

// The laundering rule: without it, the proof believes that no tool can write a trusted field.
vi.mock("../../src/proof/writers.js", async (original) => ({ ...(await original<object>()), writingArgsOf: () => [] }));

test("with the laundering rule taken out of the proof, the soundness test finds a counterexample", async () => {
  const run = await fc.check(forAllTrials(assertSound), { numRuns: 3000, seed: 2, unbiased: true, endOnFailure: true });
  if (process.env.MAMA_SOUNDNESS_CASES) console.log(`Found in case ${run.numRuns}.`);
  expect(String(run.errorInstance)).toMatch(/A (blocked|guarded) (stranger|content|leak) hazard occurred/);
});
