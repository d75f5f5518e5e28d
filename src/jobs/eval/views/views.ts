import type { Stored } from "../../../runs/archive/archive.js";
import type { JobEvent } from "../../../runs/events.js";
import { count } from "../../../support/text.js";
import { dollars } from "../../../ui/format.js";
import type { JobViews } from "../../../ui/job-views.js";
import { sharedLines } from "../../../ui/progress.js";
import { type RunView, reducerOf } from "../../../ui/run-view.js";
import type { EvalEvent, EvalResult } from "../eval.js";
import { comparisonCsv, comparisonJson, comparisonTables } from "./comparison.js";
import { measurementCsv, measurementJson, measurementTables } from "./measurement.js";
import { type EvalTables, tableLines } from "./tables.js";

type Event = Stored<JobEvent<EvalResult, EvalEvent>>;

export const EVAL_VIEWS: JobViews<EvalResult, RunView<EvalResult>, Event> = {
  ...reducerOf<RunView<EvalResult>, Event>(
    () => ({}),
    () => {},
  ),
  progressLines: (event, view) => (event.type === "step-started" ? [event.text] : sharedLines(event, view)),
  summaryLines: (result, { folder, report }) => [
    ...linesOf(result),
    `The archive: ${folder}`,
    ...(report ? [`The report: ${report}`] : []),
  ],
  toJson: (result, { folder, report }) => ({ ...jsonOf(result), archive: folder, report }),
  resultLine: (result) =>
    `${count(("reviewed" in result ? result.reviewed : result.designs).length, "design")} measured`,
  exitOf: ({ hasGaps }) => (hasGaps ? "unfinished" : "done"),
  report: async (folder, view) =>
    (await import("./report.js")).evalReport(folder, view, view.result && tablesOf(view.result)),
};

export function linesOf(result: EvalResult): string[] {
  const { modelCalls, dollars: cost } = result;
  const paid = modelCalls > 0 ? [`${count(modelCalls, "model call")}, cost ${dollars(cost)}.`] : [];
  return [...tableLines(result.system, tablesOf(result)), ...paid];
}

function tablesOf(result: EvalResult): EvalTables {
  return "reviewed" in result ? measurementTables(result) : comparisonTables(result);
}

export function jsonOf(result: EvalResult): object {
  const { system, players, modelCalls, tokens, dollars: cost } = result;
  const figures = "reviewed" in result ? measurementJson(result) : comparisonJson(result);
  return { system, players, ...figures, modelCalls, ...(modelCalls > 0 && { tokens, dollars: cost }) };
}

export function csvOf(result: EvalResult): string {
  return "reviewed" in result ? measurementCsv(result) : comparisonCsv(result);
}
