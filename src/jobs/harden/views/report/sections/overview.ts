import { count, shorten } from "../../../../../support/text.js";
import { someOf } from "../../../../../ui/format.js";
import {
  type Content,
  container,
  definitions,
  link,
  note,
  shareBars,
  tiles,
} from "../../../../../ui/report/document.js";
import { backtestSentences, MEASURED_BY } from "../../tradeoff.js";
import { stillHarmful } from "../data/attacks.js";
import { scoreTiles, tradeoffTiles } from "../data/figures.js";
import { assumptionsOf, exposed, HAZARD_STATUSES, type HazardRow, withStatus } from "../data/hazards.js";
import type { ReportData } from "../data/report-data.js";
import { changesSentence, costSentence, playersNote } from "../data/text.js";
import { TONES } from "./hazards.js";

/** All that a reviewer needs in order to decide. */
export function overview(report: ReportData): Content {
  const { hazards } = report;
  const bar = (title: string, side: "before" | "after") => ({
    title,
    parts: HAZARD_STATUSES.map((name) => ({
      name,
      size: hazards.filter((row) => row[side] === name).length,
      tone: TONES[name],
    })),
  });
  const three = tradeoffTiles(report);
  return [
    three.length > 0 && container("three", tiles(three), note(MEASURED_BY)),
    hazards.length > 0 && shareBars(bar("Hazards before", "before"), bar("Hazards after", "after")),
    tiles(scoreTiles(report)),
    note(playersNote(report)),
    decisions(report),
  ];
}

function decisions(report: ReportData): Content {
  const { hazards } = report;
  const named = (rows: readonly HazardRow[]) =>
    rows.length === 0
      ? "No listed hazard."
      : `${count(rows.length, "hazard")}: ${someOf(
          rows.map(({ hazard }) => `${shorten(hazard.id, 60)} (${hazard.severity})`),
          3,
        )}.`;
  const backtest = report.view.result?.backtest;
  const blocked = withStatus(hazards, "blocked");
  const already = blocked.filter(({ before }) => before === "blocked").length;
  const assumed = assumptionsOf(blocked).length;
  const harmful = stillHarmful(report).map(({ attack }) => attack.name);
  return definitions([
    [link("changes", "What changed"), changesSentence(report)],
    [
      link("blocked", "What is now impossible"),
      [
        named(blocked),
        already > 0 && ` The starting design blocked ${already} of them.`,
        assumed > 0 && ` The proofs make ${count(assumed, "assumption")}.`,
      ],
    ],
    [link("guarded", "What rests on reviewers"), named(withStatus(hazards, "guarded"))],
    [
      link("open", "What is still open"),
      [named(exposed(hazards)), harmful.length > 0 && ` Attacks that did harm: ${someOf(harmful, 3)}.`],
    ],
    [link("costs", "What it costs"), costSentence(report)],
    ...(backtest ? [["On held-out tasks", backtestSentences(backtest).join(" ")] as const] : []),
  ]);
}
