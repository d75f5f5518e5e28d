import { count } from "../../../../support/text.js";
import { intervalText, percent } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { clip, dim, flow, heading, type Line, span } from "../../../../ui/terminal/kit/line.js";
import type { PageContext } from "../../../../ui/terminal/page.js";
import { MIN_FEED_ROWS, type PaneRow, paneColumns, stackOf } from "../../../../ui/terminal/panes.js";
import { type Pace, runStatusLines } from "../../../../ui/terminal/run-status.js";
import { STAGES } from "../../records.js";
import { casesOf, compactRules, uncoveredRateOf } from "../statistics.js";
import { playersOf, ratesOf } from "../text.js";
import type { AuditView } from "../view.js";
import { gridLines } from "./grid.js";
import { ruleItems } from "./rules.js";

/** Panes shrink, and then go, as the terminal does. */
export function overviewPanes(context: PageContext<AuditView>, rows: number, now: number): PaneRow[] {
  const { view, columns } = context;
  const stack = stackOf(rows);
  stack.add("status", runStatusLines(context, paceOf(view), playersOf(view), now));
  stack.space(18);
  if (!view.result && columns >= 70 && rows >= 16) stack.add("stages", [stageLine(view)]);
  stack.add("rates", flow(rateItems(view), columns).slice(0, rows < 16 ? 1 : 2));
  stack.space(24);
  const isWide = columns >= 116;
  const width = isWide ? paneColumns(columns, 2) : columns;
  const grid = [heading("Grid", width, [dim("uncovered/judged")]), ...gridLines(view, width)];
  if (stack.left >= grid.length)
    stack.add(
      "grid",
      grid,
      ...(isWide ? [clip(ruleLines(view, width), Math.max(grid.length, Math.floor(rows / 3)))] : []),
    );
  if (!isWide && stack.left > MIN_FEED_ROWS + 1) stack.add("rules", flow(ruleItems(view), columns).slice(0, 1));
  stack.space(22);
  return stack.paneRows;
}

/** The stages take unlike times, so there is no time left to give. */
function paceOf({ stage, result }: AuditView): Pace {
  if (result?.confirmed) return { stage: count(result.cases.generated, "case"), share: 1 };
  if (!stage) return { stage: "starting", share: 0 };
  const { name, done, of } = stage;
  const share = (STAGES.indexOf(name) + (of ? Math.min(1, done / of) : 0)) / STAGES.length;
  return { stage: of ? `${name} ${done}/${of}` : name, share };
}

function stageLine({ stage }: AuditView): Line {
  const current = stage ? STAGES.indexOf(stage.name) : -1;
  return STAGES.flatMap((name, index) => [
    dim(index > 0 ? " › " : ""),
    index < current ? icon("held", name) : index === current ? span(`● ${name}`, "accent") : dim(name),
  ]);
}

function rateItems(view: AuditView): Line[] {
  const rate = uncoveredRateOf(view);
  if (!rate) return [[span(`${count(casesOf(view).length, "case")}, no uncovered rate${view.result ? "" : " yet"}`)]];
  const others = view.result ? ratesOf(view.result).slice(1) : [];
  return [
    [
      span("Uncovered ", "strong"),
      span(`${percent(rate.value)} ${rate.count}/${rate.of}`, rate.count > 0 ? "bad" : "good"),
      dim(` (${intervalText(rate)})`),
    ],
    ...others.flatMap(({ title, rate }) =>
      rate ? [[span(`${title} ${percent(rate.value)}`), dim(` ${rate.count}/${rate.of}`)]] : [],
    ),
  ];
}

function ruleLines(view: AuditView, columns: number): Line[] {
  const rules = compactRules(view).map(({ text }): Line => [icon("leader", ""), span(text)]);
  return [heading("Rules", columns), ...flow(ruleItems(view).slice(0, 2), columns), ...rules];
}
