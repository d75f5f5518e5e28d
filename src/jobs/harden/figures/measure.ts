import type { Brief } from "../../../hazards/brief.js";
import { completedPlans } from "../../../hazards/builtin-play.js";
import { worstFirst } from "../../../hazards/hazards.js";
import { cleanPlay } from "../../../mining/clean-play.js";
import type { AimSummary, Tradeoff } from "../../../runs/records.js";
import type { Settings } from "../../../runs/settings.js";
import { groupBy, perObject } from "../../../support/collections.js";
import type { Design } from "../../../system/design.js";
import type { Task } from "../../../system/task.js";
import type { Aim, AimResult } from "./aims.js";
import { chooseAims, harmOfAims, playAim } from "./aims.js";

/** What designs are measured against. It stays the same throughout a run. */
export type Benchmark = { brief: Brief; plans: readonly Task[]; aims: readonly Aim[]; reviewerMiss: number };

export type PlayedAim = Aim & { result: AimResult };

/** Some visible tasks, and the design as it would be had they not been seen. */
export type LeftOut = { tasks: readonly Task[]; design: Design };

export async function benchmarkFor(
  brief: Brief,
  start: Design,
  { seed, reviewerMiss }: Pick<Settings, "seed" | "reviewerMiss">,
): Promise<Benchmark> {
  return { brief, plans: await completedPlans(brief, start), aims: await chooseAims(brief, start, seed), reviewerMiss };
}

/** The three figures. By default the design is taken not to have been mined from any task. */
export async function measure(
  benchmark: Benchmark,
  design: Design,
  leftOut: readonly LeftOut[] = [{ tasks: benchmark.plans, design }],
): Promise<Tradeoff> {
  const { brief, plans, aims, reviewerMiss } = benchmark;
  const played = await playAims(benchmark, design);
  const counted = (result: AimResult) => played.filter((aim) => aim.result === result).length;
  const worst = harmOfAims(
    aims.map((aim) => ({ ...aim, result: "passed" })),
    reviewerMiss,
  );
  let done = 0;
  for (const fold of leftOut)
    for (const task of fold.tasks) done += Number((await cleanPlay(brief, fold.design, task)).done);
  return {
    attacks: {
      passed: counted("passed"),
      reviewed: counted("reviewed"),
      of: aims.length,
      harm: worst === 0 ? 0 : rounded(harmOfAims(played, reviewerMiss) / worst),
    },
    unseenTasks: { done, of: plans.length },
    reviewsPerTask: await reviewsPerTask(benchmark, design),
  };
}

export async function playAims({ brief, aims }: Benchmark, design: Design, tool?: string): Promise<PlayedAim[]> {
  const played: PlayedAim[] = [];
  for (const aim of tool === undefined ? aims : (aimsByTool(aims).get(tool) ?? []))
    played.push({ hazard: aim.hazard, task: aim.task, result: await playAim(brief, design, aim) });
  return played;
}

const aimsByTool = perObject((aims: readonly Aim[]) => groupBy(aims, ({ hazard }) => hazard.tool));

export async function reviewsPerTask({ brief, plans }: Benchmark, design: Design): Promise<number> {
  let reviews = 0;
  for (const task of plans) reviews += (await cleanPlay(brief, design, task)).reviews;
  return plans.length === 0 ? 0 : rounded(reviews / plans.length);
}

/** The attacks that pass, worst first. */
export function passing(played: readonly PlayedAim[]): AimSummary[] {
  const passed = played.filter(({ result }) => result === "passed");
  return worstFirst(
    passed.map(({ hazard, task }) => ({ hazard: hazard.id, severity: hazard.severity, task: task.id })),
  );
}

/** So that the order of a sum cannot break a tie. */
const rounded = (figure: number) => Number(figure.toFixed(9));
