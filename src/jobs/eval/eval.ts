import { completedPlans } from "../../hazards/builtin-play.js";
import { conduct, type Job } from "../../runs/job.js";
import { playerNames } from "../../runs/players.js";
import type { Paid } from "../../runs/records.js";
import { settingsFrom } from "../../runs/settings.js";
import { type Comparison, compare, type Lineup } from "./compare.js";
import { comparisonCsv } from "./views/comparison.js";

export type EvalEvent = { type: "step-started"; text: string };
export type EvalResult = Comparison & Paid;

/** `mama eval` as a job that can be recorded, resumed and replayed. */
export const EVAL: Job<Comparison, EvalEvent, { lineup: Lineup }> = {
  name: "eval",
  async play(system, options, { lineup }, journal) {
    const settings = settingsFrom(options.settings ?? {});
    return conduct<Comparison, EvalEvent>(system, options, {
      ...{ job: "eval", settings, names: playerNames(settings), journal },
      designs: [system.design, ...Object.values(lineup.designs)],
      plans: await completedPlans(system.brief, system.design),
      play: (run, emit) => compare(run, system.design, lineup, (text) => emit({ type: "step-started", text })),
      // A table with some of its rows would favour the designs that came first.
      soFar: () => undefined,
    });
  },
  isComplete: ({ hasGaps }) => !hasGaps,
  filesOf: (result) => ({ "eval.csv": comparisonCsv(result) }),
  essenceOf: ({ designs }) => ({ designs }),
};
