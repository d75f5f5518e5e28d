import type { Stored } from "../../../runs/archive/archive.js";
import type { JobEvent } from "../../../runs/events.js";
import { count } from "../../../support/text.js";
import { dollars } from "../../../ui/format.js";
import type { JobViews } from "../../../ui/job-views.js";
import { sharedLines } from "../../../ui/progress.js";
import { foldOf, type RunView } from "../../../ui/run-view.js";
import type { EvalEvent, EvalResult } from "../eval.js";
import { comparisonJson, comparisonLines } from "./comparison.js";

type Event = Stored<JobEvent<EvalResult, EvalEvent>>;

export const EVAL_VIEWS: JobViews<EvalResult, RunView<EvalResult>, Event> = {
  ...foldOf<RunView<EvalResult>, Event>(
    () => ({}),
    () => {},
  ),
  progressLines: (event, view) => (event.type === "step-started" ? [event.text] : sharedLines(event, view)),
  summaryLines: (result, { folder }) => [...linesOf(result), `The archive: ${folder}`],
  toJson: (result, { folder }) => ({ ...jsonOf(result), archive: folder }),
  resultLine: ({ designs }) => `${count(designs.length, "design")} measured`,
  exitOf: ({ hasGaps }) => (hasGaps ? "unfinished" : "done"),
};

export function linesOf(result: EvalResult): string[] {
  const { modelCalls, dollars: cost } = result;
  const paid = modelCalls > 0 ? [`${count(modelCalls, "model call")}, cost ${dollars(cost)}.`] : [];
  return [...comparisonLines(result), ...paid];
}

export function jsonOf({ system, players, modelCalls, tokens, dollars: cost, ...result }: EvalResult): object {
  return { system, players, ...comparisonJson(result), modelCalls, ...(modelCalls > 0 && { tokens, dollars: cost }) };
}
