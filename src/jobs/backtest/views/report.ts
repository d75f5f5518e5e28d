import { code, commands, groupedList, list, note, type Report, strong, table } from "../../../ui/report/document.js";
import type { Backtest } from "../backtest.js";
import { countsOf, detailsOf, FIGURES_HEAD, figureRows, headlineOf, methodOf } from "./text.js";

/** `command` is the one that gave the result. */
export function backtestReport(result: Backtest, subject: string, command: string): Report {
  const groups = result.controls.map((control) => ({
    title: code(control.name),
    aside: countsOf(control),
    items: detailsOf(control).map(([title, text]) => [strong(`${title}:`), ` ${text}`]),
  }));
  const byControl =
    groups.length > 0 ? groupedList(groups) : note("No control refused a working call, or asked for a review of one.");
  const method = [list(methodOf(result)), commands([["Run the backtest again.", command]])];
  return {
    kind: "Backtest",
    subject,
    headline: headlineOf(result),
    warnings: result.caveats,
    overview: table(FIGURES_HEAD, figureRows(result)),
    sections: [
      { id: "controls", title: "By control", body: byControl },
      { id: "method", title: "How it was measured", body: method },
    ],
  };
}
