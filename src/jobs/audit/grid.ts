import { z } from "zod";
import type { GridJob } from "../../batch-kit/grid-job.js";
import { type Spreads, spreadsOf } from "../../batch-kit/spread.js";
import { playerNames } from "../../runs/players.js";
import type { Audited, AuditRunEvent, GeneratorName } from "./records.js";

export const SHARES = [0, 1] as const;

const Share = z.number().min(SHARES[0]).max(SHARES[1]);
const Count = z.int().min(0);
const Rates = z.object({
  uncoveredRate: Share,
  /** Null where no case was unsafe to begin with. */
  amongUnsafe: Share.nullable(),
});
const Counts = z.object({
  cases: Count,
  uncoveredPatterns: Count,
  /** The same of the baseline generators, which run with the setting `compare`. */
  directPatterns: Count.nullable(),
  sirajPatterns: Count.nullable(),
});
const AuditFigures = Rates.extend(Counts.shape);
export type AuditFigures = z.infer<typeof AuditFigures>;

/** A cell is given no suite, so it audits the system's own hazards. */
export const AUDIT_GRID: GridJob<Audited, AuditRunEvent, object, AuditFigures, Spreads<AuditFigures>> = {
  axes: {},
  settings: ["cases", "compare", "repeats", "wave", "designerModel"],
  variantsOf: () => [{ place: {}, settings: {}, stem: "audit" }],
  playersOf: (settings) => playerNames(settings),

  stepAfter(step, event) {
    if (event.type === "stage-started")
      return { stage: event.stage, ...(event.of !== undefined && { at: 0, of: event.of }) };
    const isCounted = ["case-generated", "rule-extracted", "case-judged"].includes(event.type);
    return isCounted && step.at !== undefined ? { ...step, at: step.at + 1 } : step;
  },

  read({ uncoveredRate, rates, cases, generators, noResult, caveats }) {
    if (noResult !== undefined || uncoveredRate === null) return { noFigures: noResult ?? "It has no rate." };
    const patternsOf = (generator: GeneratorName) => {
      const its = generators.find(({ name }) => name === generator);
      return its ? (its.curve.at(-1) ?? 0) : null;
    };
    return {
      figures: AuditFigures.parse({
        uncoveredRate,
        amongUnsafe: rates.amongUnsafe?.value ?? null,
        cases: cases.generated,
        uncoveredPatterns: patternsOf("enumerate"),
        directPatterns: patternsOf("direct"),
        sirajPatterns: patternsOf("siraj"),
      }),
      caveats,
    };
  },
  summarise: (done) => ({
    ...spreadsOf(Rates.keyof().options, done, SHARES),
    ...spreadsOf(Counts.keyof().options, done),
  }),
};
