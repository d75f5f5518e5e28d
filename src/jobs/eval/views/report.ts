import { command } from "../../../support/command.js";
import { count } from "../../../support/text.js";
import { incompleteAfter, nothingToReport, subjectOf, warningsAbout } from "../../../ui/report/common/header.js";
import { reproduceSection } from "../../../ui/report/common/reproduce.js";
import { note, type Report, type Section, type SuggestedCommand, table } from "../../../ui/report/document.js";
import type { RunView } from "../../../ui/run-view.js";
import type { EvalResult } from "../eval.js";
import { type EvalTables, INTERVALS } from "./tables.js";

/** A run that has no result has no tables. */
export function evalReport(folder: string, view: RunView<EvalResult>, tables?: EvalTables): Report {
  const { start, result } = view;
  if (!start) throw nothingToReport(folder, view);
  const measured = count(result ? ("reviewed" in result ? result.reviewed : result.designs).length : 0, "design");
  const sections = (tables?.groups ?? []).map(({ title, rows: [head, ...rows], notes }, index): Section => {
    return { id: `table-${index + 1}`, title, body: [head && table(head, rows), notes.map((text) => note(text))] };
  });
  const next: SuggestedCommand = result
    ? ["Replay this very run from its archive, with no network.", command(["mama", "replay", folder])]
    : ["Finish the run. If a cap ended it, raise the cap.", command(["mama", "resume", folder])];
  return {
    kind: "Evaluation report",
    ...subjectOf(start),
    headline: result ? `${measured} measured.` : "There are no figures until the run ends.",
    incomplete: incompleteAfter(view, `after ${count(view.episodes.size, "episode")}`),
    warnings: warningsAbout(view, [
      ...(tables?.warnings ?? []),
      !!result?.hasGaps && "Some figures are missing. A missing figure is never a good one.",
    ]),
    overview: tables && note(`${INTERVALS} ${tables.players}`),
    sections: [
      ...sections,
      reproduceSection({ view, start }, { suggested: [next], played: measured, players: start.players }),
    ],
  };
}
