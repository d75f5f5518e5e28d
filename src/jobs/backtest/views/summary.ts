import { basename } from "node:path";
import { shorten } from "../../../support/text.js";
import { caveatLines, indent, section, table, wrap } from "../../../ui/format.js";
import type { Backtest, ControlResult } from "../backtest.js";
import { changeOf, countsOf, detailsOf, FIGURES_HEAD, figureRows, headlineOf, locationText, methodOf } from "./text.js";

const MAX_SHOWN = 10;

export function summaryLines(result: Backtest): string[] {
  const stopping = result.controls.filter(({ refused, withheld }) => refused + withheld > 0);
  const asking = result.controls.filter((control) => !stopping.includes(control));
  const more = [stopping, asking].flatMap((some) => some.slice(MAX_SHOWN)).length;
  return [
    ...wrap(headlineOf(result)),
    "",
    ...indent(table([FIGURES_HEAD, ...figureRows(result)])),
    ...stopping.slice(0, MAX_SHOWN).flatMap((control) =>
      section(
        `${control.name} ${countsOf(control)}`,
        detailsOf(control).flatMap(([title, text]) => wrap(`${title}: ${text}`)),
      ),
    ),
    ...section("Reviews", reviewLines(asking.slice(0, MAX_SHOWN))),
    ...(more > 0 ? ["", `And ${more} more: --report and --json have them all.`] : []),
    ...caveatLines(result.caveats),
    "",
    ...methodOf(result).flatMap((sentence) => wrap(sentence)),
  ];
}

function reviewLines(controls: readonly ControlResult[]): string[] {
  const rows = controls.map((control) => {
    const { name, reviewed, example } = control;
    const location = locationText({ ...example, file: basename(example.file) });
    return [shorten(name, 60), String(reviewed), location, shorten(changeOf(control), 80)];
  });
  return rows.length > 0 ? table([["Control", "Calls", "Example", "Smallest change"], ...rows]) : [];
}
