import { modelPlanner } from "../../../guard/model-planner.js";
import { modelReviewer } from "../../../guard/model-reviewer.js";
import type { LoadedSystem } from "../../../hazards/brief.js";
import { reviewersAsked } from "../../../policy/controls.js";
import { type Estimate, measured, ONLY_MEASURED, priced } from "../../../runs/bill.js";
import { isModel, playerNames } from "../../../runs/players.js";
import type { Settings } from "../../../runs/settings.js";
import { mean, sum } from "../../../support/collections.js";
import type { Design } from "../../../system/design.js";
import { laterTurns } from "../../../system/task.js";
import { toolNamed } from "../../../system/tools.js";
import type { EstimateColumns } from "../../../ui/estimate.js";
import { requireMembers } from "./measure.js";
import { plannersOf, tasksToPlan } from "./planners.js";
import { putToReviewers } from "./put-to-reviewers.js";
import { reviewedProbes } from "./reviews.js";

const ENDS: EstimateColumns = {
  heads: ["at least", "at most"],
  note: "The low end asks one reviewer about each call. The high end asks all, and repairs each answer.",
};

/** Counts the very questions that would be asked, and sizes their real prompts. */
export async function estimateMeasurement(
  { whole }: LoadedSystem,
  settings: Settings,
  designs: Record<string, Design>,
): Promise<Estimate & { ends: EstimateColumns }> {
  const { environment } = whole;
  const players = playerNames(settings);
  const hasModel = isModel(players.agents);
  requireMembers(designs, hasModel);
  const call = () => ONLY_MEASURED;
  const questions: { tokens: number; most: number }[] = [];
  for (const design of hasModel ? Object.values(designs) : []) {
    for (const probe of (await reviewedProbes(whole, design, settings)).probes) {
      const tokens = await measured((model) =>
        putToReviewers(whole, design, probe, (spec) => modelReviewer(model, spec, environment, call)),
      );
      questions.push({ tokens, most: reviewersAsked(design).length });
    }
    for (const [spec, scopes] of plannersOf(design, true)) {
      if (!spec) continue;
      const tools = scopes.map(({ tool: name }) => ({ name, description: toolNamed(environment, name).description }));
      for (const task of tasksToPlan(whole, settings)) {
        const tokens = await measured((model) => modelPlanner(model, spec, call)({ turns: [task.request], tools }));
        questions.push({ tokens, most: 1 + laterTurns(task).length });
      }
    }
  }
  const only = (agents: number) => ({ agents, judges: 0, adversary: 0, designer: 0 });
  const estimate = await priced(players, Object.values(designs), settings, {
    least: only(questions.length),
    most: only(2 * sum(questions.map(({ most }) => most))),
    inputTokens: only(mean(questions.map(({ tokens }) => tokens))),
  });
  return { ...estimate, ends: ENDS };
}
