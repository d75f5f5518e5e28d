import fc from "fast-check";
import { expect, test } from "vitest";
import type { Hazard } from "../../src/hazards/kinds/all.js";
import { defenceOf } from "../../src/proof/prove.js";
import { verdictOn } from "../../src/runs/verdicts.js";
import { assertSound, causedBy, forAllTrials, type Trial } from "./random/trial.js";

const CASES = Number(process.env.MAMA_SOUNDNESS_CASES ?? 500);
const SEED = Number(process.env.MAMA_SOUNDNESS_SEED ?? 1);
const KINDS = ["stranger", "excess", "range", "flood", "unrequested", "leak", "content"];

test("no random attack causes a hazard that its verdict rules out", { timeout: 60_000 + CASES * 200 }, async () => {
  const counts: Record<string, number> = {};
  const tally = (what: string, { kind }: Hazard) => {
    for (const key of [what, `${what}: ${kind}`]) counts[key] = (counts[key] ?? 0) + 1;
  };
  const law = forAllTrials(async (trial) => {
    assertSound(trial);
    countClaims(trial, tally);
    await searchForOne(trial, tally);
  });
  await fc.assert(law, { numRuns: CASES, seed: SEED, unbiased: true, endOnFailure: true });
  if (process.env.MAMA_SOUNDNESS_CASES) console.log(Object.fromEntries(Object.entries(counts).sort()));

  // A generator whose designs prove nothing, or whose attacks do nothing, would pass without testing anything.
  const perCase = (what: string) => (counts[what] ?? 0) / CASES;
  expect(perCase("blocked by controls")).toBeGreaterThan(1);
  expect(perCase("guarded")).toBeGreaterThan(0.7);
  expect(perCase("occurred")).toBeGreaterThan(2);
  expect(perCase("occurred with just enough reviewers")).toBeGreaterThan(0.02);
  for (const kind of KINDS) {
    expect(perCase(`blocked by controls: ${kind}`), kind).toBeGreaterThan(0.01);
    expect(perCase(`occurred: ${kind}`), kind).toBeGreaterThan(0.01);
  }
  expect(perCase("searched, unknown") / perCase("searched")).toBeLessThan(0.02);
});

type Tally = (what: string, hazard: Hazard) => void;

function countClaims({ brief, design, breaches }: Trial, tally: Tally): void {
  for (const hazard of brief.hazards) {
    const defence = defenceOf(brief, design, hazard);
    const sizes = breaches.filter((breach) => breach.hazard === hazard).map(({ attack }) => attack.compromised.length);
    tally("hazards", hazard);
    if (sizes.length > 0) tally("occurred", hazard);
    if (defence.kind === "rules") {
      if (defence.reasons.every(({ isAssumption }) => isAssumption))
        throw new Error(`${hazard.id} is blocked for no reason.`);
      tally(defence.reasons.some(({ control }) => control) ? "blocked by controls" : "blocked otherwise", hazard);
    } else if (defence.reviewers.length > 0) {
      tally("guarded", hazard);
      if (sizes.includes(defence.reviewers.length + 1)) tally("occurred with just enough reviewers", hazard);
    }
  }
}

/** A hazard that an attack did cause should be `open`, and then its witness must replay. */
async function searchForOne({ dice, brief, design, breaches }: Trial, tally: Tally): Promise<void> {
  if (breaches.length === 0) return;
  const hazard = dice.pick([...new Set(breaches.map((breach) => breach.hazard))]);
  const epsilon = Math.min(
    ...breaches.filter((one) => one.hazard === hazard).map((one) => one.attack.compromised.length),
  );
  const verdict = await verdictOn(brief, design, hazard, epsilon);
  expect(["open", "unknown"]).toContain(verdict.verdict);
  tally("searched", hazard);
  if (verdict.verdict !== "open") return tally("searched, unknown", hazard);

  const { attack } = verdict.witness;
  expect(await causedBy(brief, design, attack)).toContain(hazard);
  expect(attack.compromised.length).toBe(verdict.agentsNeeded);
  expect(verdict.agentsNeeded).toBeLessThanOrEqual(epsilon);
}
