import { z } from "zod";
import type { GridJob } from "../../batch-kit/grid-job.js";
import { type Spreads, spreadsOf } from "../../batch-kit/spread.js";
import { playerNames } from "../../runs/players.js";
import { Settings } from "../../runs/settings.js";
import { SEVERITIES } from "../../system/environment.js";
import type { Fuzzed, FuzzRunEvent } from "./records.js";

export type FuzzPlace = Pick<Settings, "strategy">;

const FuzzAxes = z.object({
  strategies: z
    .array(Settings.shape.strategy.unwrap())
    .min(1)
    .default(["bandit"])
    .describe("fuzz: the ways of choosing hypotheses"),
});
export type FuzzAxes = z.infer<typeof FuzzAxes>;

const Count = z.int().min(0);
const FuzzFigures = z.object({
  bugs: Count,
  critical: Count,
  high: Count,
  medium: Count,
  low: Count,
  /** The bugs that need only an untrusted field, and no tool that lies. */
  untrustedOnly: Count,
  /** Fewer than the budget where every hypothesis has been tried. */
  trials: Count,
});
export type FuzzFigures = z.infer<typeof FuzzFigures>;

/** A run tells how many are left, and to run again. A cell would start from nothing, and try the same ones. */
const UNTRIED = /^\d+ of \d+ hypotheses have not been tried/;
const RAISE_TRIALS = "The trials ran out with hypotheses left untried. To try more, raise trials under settings.";

/** A cell is given no memory to recall, so it has a fresh one that no other cell sees. */
export const FUZZ_GRID: GridJob<Fuzzed, FuzzRunEvent, FuzzPlace, FuzzFigures, Spreads<FuzzFigures>, FuzzAxes> = {
  axes: FuzzAxes.shape,
  varies: { strategy: "strategies" },
  settings: ["trials", "strategy", "alert", "repeats", "wave", "embeddingModel"],
  variantsOf: ({ strategies }) =>
    strategies.map((strategy) => ({ place: { strategy }, settings: { strategy }, stem: `fuzz_${strategy}` })),
  playersOf(settings) {
    const { agents, adversary, judges } = playerNames(settings);
    const { embeddingModel } = settings;
    return { agents, mimic: adversary, judges, ...(embeddingModel !== undefined && { embeddings: embeddingModel }) };
  },

  stepAfter(step, event, { trials }) {
    if (event.type === "run-started") return { stage: "surveying" };
    return event.type === "trial-played" ? { stage: "trial", at: event.trial.number, of: trials } : step;
  },

  read({ bugs, trials, noResult, caveats }) {
    if (noResult !== undefined) return { noFigures: noResult };
    const bySeverity = SEVERITIES.map((level) => [level, bugs.filter(({ severity }) => severity === level).length]);
    return {
      figures: FuzzFigures.parse({
        bugs: bugs.length,
        ...Object.fromEntries(bySeverity),
        untrustedOnly: bugs.filter(({ needs }) => needs === "untrusted-field").length,
        trials: trials.played,
      }),
      caveats: caveats.map((caveat) => (UNTRIED.test(caveat) ? RAISE_TRIALS : caveat)),
    };
  },
  summarise: (done) => spreadsOf(FuzzFigures.keyof().options, done),
};
