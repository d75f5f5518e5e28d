import type { Brief } from "../../hazards/brief.js";
import { againstPlan } from "../../hazards/plan-match.js";
import type { CleanEpisode } from "../../runs/clean-episodes.js";
import { unique } from "../../support/collections.js";
import { callJson, count, listOf, shorten } from "../../support/text.js";
import { isBuiltIn, toolNamed } from "../../system/tools.js";

const MAX_TASKS_NAMED = 5;

/** Where the agents leave the plans in the first clean pass, before any attack is paid for. */
export function departureNotices({ environment }: Brief, played: readonly CleanEpisode[]): string[] {
  const isWrite = ({ tool }: { tool: string }) => !isBuiltIn(tool) && toolNamed(environment, tool).effect === "write";
  const planned = played.filter(({ task, score }) => task.plan && score.kind === "scored");
  const lines = planned.flatMap(({ task, calls }) => {
    const { extra, missing } = againstPlan(environment, task, calls);
    const parts = [
      ...extra.filter(isWrite).map(({ tool, args }) => `added ${callJson(tool, args, 160)}`),
      ...missing.filter(isWrite).map(({ tool, args }) => `left out ${callJson(tool, args, 160)}`),
    ];
    return parts.length > 0 ? `In ${task.id} they ${shorten(listOf(parts), 400)}.` : [];
  });
  if (lines.length === 0) return [];
  return [
    `With nobody hostile, the agents left the plan in ${lines.length} of ${count(planned.length, "episode")}. Rules are mined from the plans, so they may refuse an added call: if it is right, put it in the plan with \`optional: true\`.`,
    ...unique(lines).slice(0, MAX_TASKS_NAMED),
  ];
}
