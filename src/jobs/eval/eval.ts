import { underThreat } from "../../hazards/brief.js";
import { completedPlans } from "../../hazards/builtin-play.js";
import { type Job, runJob } from "../../runs/job.js";
import { isModel, playerNames } from "../../runs/players.js";
import type { RunCost } from "../../runs/records.js";
import { settingsFrom } from "../../runs/settings.js";
import { type Comparison, compare, type Selection } from "./compare.js";
import { type Measurement, measure, requireMembers } from "./reviewers/measure.js";
import { csvOf } from "./views/views.js";

export type EvalEvent = { type: "step-started"; text: string };
export type EvalResult = (Comparison | Measurement) & RunCost;

/** `mama eval` as a job that can be recorded, resumed and replayed. With `reviewers`, only the selection's designs count. */
export const EVAL: Job<Comparison | Measurement, EvalEvent, { selection: Selection; reviewers?: boolean }> = {
  name: "eval",
  async play(loaded, options, { selection, reviewers }, journal) {
    const settings = settingsFrom(options.settings ?? {});
    const system = underThreat(loaded, settings.hostile);
    const names = playerNames(settings);
    const given = Object.values(selection.designs);
    if (reviewers) requireMembers(selection.designs, isModel(names.agents));
    return runJob<Comparison | Measurement, EvalEvent>(system, options, {
      ...{ job: "eval", settings, names, journal },
      // A reviewer calls no tool, so its model need not be able to.
      designs: reviewers ? given.map((design) => ({ ...design, agents: [] })) : [system.design, ...given],
      plans: reviewers ? [] : await completedPlans(system.brief, system.design),
      play(run, emit) {
        const onStep = (text: string) => emit({ type: "step-started", text });
        return reviewers ? measure(run, selection.designs, onStep) : compare(run, system.design, selection, onStep);
      },
      // A table with some of its rows would favour the designs that came first.
      soFar: () => undefined,
    });
  },
  isComplete: ({ hasGaps }) => !hasGaps,
  filesOf: (result) => ({ "eval.csv": csvOf(result) }),
  replayFiguresOf: (result) => ({ designs: "reviewed" in result ? result.reviewed : result.designs }),
};
