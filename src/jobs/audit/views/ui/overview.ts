import { count } from "../../../../support/text.js";
import { intervalText, percent } from "../../../../ui/format.js";
import { type Band, MIN_FEED_ROWS, paneColumns, stackOf } from "../../../../ui/terminal/bands.js";
import { clip, dim, flow, heading, type Line, span } from "../../../../ui/terminal/kit/line.js";
import { mark } from "../../../../ui/terminal/marks.js";
import type { Context } from "../../../../ui/terminal/page.js";
import { type Pace, vitalLines } from "../../../../ui/terminal/vitals.js";
import { STAGES } from "../../records.js";
import { casesOf, compactRules, uncoveredRateOf } from "../facts.js";
import type { AuditView } from "../view.js";
import { playersOf, ratesOf } from "../words.js";
import { gridLines } from "./grid.js";
import { ruleItems } from "./rules.js";

/** Panes shrink, and then go, as the terminal does. */
export function overviewBands(context: Context<AuditView>, rows: number, now: number): Band[] {
  const { view, columns } = context;
  const stack = stackOf(rows);
  stack.add("vitals", vitalLines(context, paceOf(view), playersOf(view), now));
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
  return stack.bands;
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
    index < current ? mark("held", name) : index === current ? span(`● ${name}`, "accent") : dim(name),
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
  const rules = compactRules(view).map(({ text }): Line => [mark("leader", ""), span(text)]);
  return [heading("Rules", columns), ...flow(ruleItems(view).slice(0, 2), columns), ...rules];
}
