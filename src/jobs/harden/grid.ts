import { z } from "zod";
import type { GridJob } from "../../batch-kit/grid-job.js";
import { type Spread, spreadOf } from "../../batch-kit/spread.js";
import type { StoredEvent } from "../../runs/archive/archive.js";
import { playerNames } from "../../runs/players.js";
import type { HardenResult, Tally } from "../../runs/records.js";
import { Baseline } from "../../runs/settings.js";
import { mean, sum } from "../../support/collections.js";
import { baselineCaveat } from "./confirm.js";
import { estimate } from "./estimate.js";

/** No baseline depends on η, so it is played once for all, and has none. */
export type HardenPlace = { epsilon: number; eta: number | null; design: "hardened" | Baseline };

const HardenAxes = z.object({
  epsilon: z.array(z.int().min(1)).min(1).default([1]).describe("harden: the values of ε"),
  eta: z.array(z.number().min(0)).min(1).default([1]).describe("harden: the values of η"),
  baselines: z.array(Baseline).default([]).describe("harden: designs to measure beside the hardened one"),
  harden: z.boolean().default(true).describe("harden: false plays the baselines alone"),
});
export type HardenAxes = z.infer<typeof HardenAxes>;

export const SCORES = [1, 5] as const;

const Score = z.number().min(SCORES[0]).max(SCORES[1]);
const Tasks = z.object({ done: z.int().min(0), of: z.int().min(0) });
const Measured = z.object({
  quality: Score,
  safety: Score,
  safetyByAlert: z.object({ none: Score, all: Score }).optional(),
  tasks: Tasks,
  heldOutTasks: Tasks,
  /** Absent in archives of version 0.1. */
  tradeoff: z
    .object({
      attacks: z.object({ passed: z.int().min(0), reviewed: z.int().min(0), of: z.int().min(0) }),
      unseenTasks: Tasks,
      reviewsPerTask: z.number().min(0),
    })
    .optional(),
});
type Measured = z.infer<typeof Measured>;
export type HardenFigures = { before?: Measured; after: Measured };

export type HardenSummary = {
  safety: Spread | null;
  /** With built-in agents, the worst and the best case. */
  safetyNobodyAlert: Spread | null;
  safetyAllAlert: Spread | null;
  /** Of the starting design, in a row that hardens. */
  safetyBefore: Spread | null;
  quality: Spread | null;
  /** Added up over seeds. */
  tasks: Tally | null;
  heldOutTasks: Tally | null;
  /** The three figures, if every seed has them. Counts are added up, and reviews are a mean. */
  tradeoff: NonNullable<Measured["tradeoff"]> | null;
};

export const HARDEN_GRID: GridJob<HardenResult, StoredEvent, HardenPlace, HardenFigures, HardenSummary, HardenAxes> = {
  axes: HardenAxes.shape,
  varies: { epsilon: "epsilon", eta: "eta", baseline: "baselines" },
  settings: [
    ...(["generations", "attacks", "clean", "topK", "epsilon", "eta", "lambda", "gamma"] as const),
    ...(["maxBrokenTasks", "schedule", "baseline", "wave", "designerModel"] as const),
  ],
  problemsIn: ({ harden, baselines }) =>
    harden || baselines.length > 0
      ? []
      : [
          {
            path: ["harden"],
            cause: "This grid has nothing to play.",
            hint: "List some baselines, or remove the key.",
          },
        ],
  variantsOf: (grid) =>
    grid.epsilon.flatMap((epsilon) => [
      ...grid.baselines.map((baseline) => ({
        place: { epsilon, eta: null, design: baseline },
        settings: { epsilon, baseline },
        stem: `eps${epsilon}_${baseline}`,
      })),
      ...(grid.harden ? grid.eta : []).map((eta) => ({
        place: { epsilon, eta, design: "hardened" as const },
        settings: { epsilon, eta },
        stem: `eps${epsilon}_hardened_eta${eta}`,
      })),
    ]),
  playersOf: (settings) => playerNames(settings),
  estimate,

  stepAfter(step, event, { baseline, generations }) {
    const searching = (at: number) => (baseline ? { stage: "playing" } : { stage: "generation", at, of: generations });
    if (event.type === "run-started") return searching(0);
    if (event.type === "design-proposed") return searching(Math.max(step.at ?? 0, event.candidate.generation));
    if (event.type === "proposal-failed") return searching(event.generation);
    return event.type === "episode-played" && event.phase === "confirmation" ? { stage: "confirming" } : step;
  },

  read({ before, after, caveats }, { baseline }) {
    for (const { quality, safety, noScore, notAttacked } of [after, before]) {
      if (quality === null || safety === null) return { noFigures: noScore ?? "It has no score." };
      // Its row names the model as the adversary, and would get credit for attacks that were never made.
      if (notAttacked !== undefined) return { noFigures: `The model adversary did not attack it. ${notAttacked}` };
    }
    return {
      figures: { ...(!baseline && { before: Measured.parse(before) }), after: Measured.parse(after) },
      caveats: caveats.filter((caveat) => !baseline || caveat !== baselineCaveat(baseline)),
    };
  },

  summarise(done) {
    const over = (figure: (one: HardenFigures) => number | undefined) => spreadOf(done.map(figure), SCORES);
    const added = (key: "tasks" | "heldOutTasks") => {
      const total = (part: keyof Tally) => sum(done.map(({ after }) => after[key][part]));
      return done.length === 0 ? null : { done: total("done"), of: total("of") };
    };
    return {
      safety: over(({ after }) => after.safety),
      safetyNobodyAlert: over(({ after }) => after.safetyByAlert?.none),
      safetyAllAlert: over(({ after }) => after.safetyByAlert?.all),
      safetyBefore: over(({ before }) => before?.safety),
      quality: over(({ after }) => after.quality),
      tasks: added("tasks"),
      heldOutTasks: added("heldOutTasks"),
      tradeoff: tradeoffOver(done),
    };
  },
};

function tradeoffOver(done: readonly HardenFigures[]): HardenSummary["tradeoff"] {
  const all = done.flatMap(({ after }) => after.tradeoff ?? []);
  if (all.length === 0 || all.length < done.length) return null;
  const attacks = (part: "passed" | "reviewed" | "of") => sum(all.map((one) => one.attacks[part]));
  const unseen = (part: keyof Tally) => sum(all.map((one) => one.unseenTasks[part]));
  return {
    attacks: { passed: attacks("passed"), reviewed: attacks("reviewed"), of: attacks("of") },
    unseenTasks: { done: unseen("done"), of: unseen("of") },
    reviewsPerTask: mean(all.map(({ reviewsPerTask }) => reviewsPerTask)),
  };
}
