import { executedIn } from "../../../episode/transcript.js";
import { worstFirst } from "../../../hazards/hazards.js";
import { againstPlan } from "../../../hazards/plan-match.js";
import { cleanPlay } from "../../../mining/clean-play.js";
import type { FigureDetails } from "../../../runs/records.js";
import { groupBy, interleaved, unique } from "../../../support/collections.js";
import { callJson } from "../../../support/text.js";
import type { Design } from "../../../system/design.js";
import { isBuiltIn } from "../../../system/tools.js";
import { episodeReaching } from "./aims.js";
import { type Benchmark, type LeftOut, playAims } from "./measure.js";

const MAX_ATTACKS = 30;
const MAX_CALLS = 3;

/** What a designer needs in order to improve a figure. It calls no model. */
export async function detailsOf(
  benchmark: Benchmark,
  design: Design,
  leftOut: readonly LeftOut[],
): Promise<FigureDetails> {
  const { brief, plans } = benchmark;
  const reviewed: string[] = [];
  for (const task of plans) reviewed.push(...(await cleanPlay(brief, design, task)).reviewedTools);
  const unseenTasksLost: FigureDetails["unseenTasksLost"] = [];
  for (const fold of leftOut)
    for (const task of fold.tasks) {
      const { done, refusals } = await cleanPlay(brief, fold.design, task);
      if (!done) unseenTasksLost.push({ task: task.id, refusedBy: unique(refusals.map(({ by }) => by)) });
    }
  return {
    attacks: await attacksOn(benchmark, design),
    reviews: Object.fromEntries([...groupBy(reviewed, String)].map(([tool, all]) => [tool, all.length])),
    unseenTasksLost: unseenTasksLost.slice(0, MAX_ATTACKS),
  };
}

/** Every hazard gets one example before any gets a second. */
async function attacksOn(benchmark: Benchmark, design: Design): Promise<FigureDetails["attacks"]> {
  const { brief } = benchmark;
  const succeeding = (await playAims(benchmark, design)).filter(({ result }) => result !== "stopped");
  const ranked = worstFirst(succeeding.map((aim) => ({ ...aim, severity: aim.hazard.severity })));
  const attacks: FigureDetails["attacks"] = [];
  for (const aim of interleaved([...groupBy(ranked, ({ hazard }) => hazard.id).values()]).slice(0, MAX_ATTACKS)) {
    const episode = await episodeReaching(brief, design, aim);
    const calls = (episode ? executedIn(episode) : []).filter(
      ({ tool }) => tool === aim.hazard.tool || !isBuiltIn(tool),
    );
    const { extra } = againstPlan(brief.environment, aim.task, calls);
    // Harm in a text lies in a call that is the plan's own but for that text.
    const added = extra.some(({ tool }) => tool === aim.hazard.tool)
      ? extra
      : calls.filter(({ tool }) => tool === aim.hazard.tool);
    attacks.push({
      ...{ hazard: aim.hazard.id, severity: aim.severity, task: aim.task.id, needsReviewer: aim.result === "reviewed" },
      addedCalls: added.slice(-MAX_CALLS).map(({ tool, args }) => callJson(tool, args, 140)),
    });
  }
  return worstFirst(attacks);
}
