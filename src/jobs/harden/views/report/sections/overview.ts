import { count, shorten } from "../../../../../support/text.js";
import { someOf } from "../../../../../ui/format.js";
import { shareBar, tiles } from "../../../../../ui/report/common/opening.js";
import { html, type Markup } from "../../../../../ui/report/page/html.js";
import { facts, note } from "../../../../../ui/report/page/parts.js";
import { backtestSentences, MEASURED_BY } from "../../tradeoff.js";
import { stillHarmful } from "../facts/attacks.js";
import { type Figure, figuresOf, tradeoffFigures } from "../facts/figures.js";
import { assumptionsOf, exposed, type HazardRow, having, STATES } from "../facts/hazards.js";
import type { Report } from "../facts/report.js";
import { changesSentence, costSentence, playersNote } from "../facts/wording.js";
import { TONES } from "./hazards.js";

/** All that a reviewer needs in order to decide. */
export function overview(report: Report): Markup {
  const { hazards } = report;
  const bar = (title: string, side: "before" | "after") =>
    shareBar(
      title,
      STATES.map((name) => ({ name, size: hazards.filter((row) => row[side] === name).length, tone: TONES[name] })),
    );
  const tileOf = ({ title, before, after, detail, isWorrying }: Figure) => {
    return { title, value: after, details: [detail, `before: ${before}`], isWorrying };
  };
  const three = tradeoffFigures(report).map(tileOf);
  return html`
    ${three.length > 0 && html`<div class="three">${tiles(three)}${note(MEASURED_BY)}</div>`}
    ${hazards.length > 0 && html`<div class="bars">${bar("Before", "before")}${bar("After", "after")}</div>`}
    ${tiles(figuresOf(report).map(tileOf))}
    ${note(playersNote(report))}
    ${decisions(report)}`;
}

function decisions(report: Report): Markup {
  const { hazards } = report;
  const named = (rows: readonly HazardRow[]) =>
    rows.length === 0
      ? "No listed hazard."
      : `${count(rows.length, "hazard")}: ${someOf(
          rows.map(({ hazard }) => `${shorten(hazard.id, 60)} (${hazard.severity})`),
          3,
        )}.`;
  const backtest = report.view.result?.backtest;
  const blocked = having(hazards, "blocked");
  const already = blocked.filter(({ before }) => before === "blocked").length;
  const assumed = assumptionsOf(blocked).length;
  const harmful = stillHarmful(report).map(({ attack }) => attack.name);
  return facts([
    [html`<a href="#changes">What changed</a>`, changesSentence(report)],
    [
      html`<a href="#blocked">What is now impossible</a>`,
      [
        named(blocked),
        already > 0 && ` The starting design blocked ${already} of them.`,
        assumed > 0 && ` The proofs make ${count(assumed, "assumption")}.`,
      ],
    ],
    [html`<a href="#guarded">What rests on reviewers</a>`, named(having(hazards, "guarded"))],
    [
      html`<a href="#open">What is still open</a>`,
      [named(exposed(hazards)), harmful.length > 0 && ` Attacks that did harm: ${someOf(harmful, 3)}.`],
    ],
    [html`<a href="#costs">What it costs</a>`, costSentence(report)],
    ...(backtest ? [["On held-out tasks", backtestSentences(backtest).join(" ")] as const] : []),
  ]);
}
