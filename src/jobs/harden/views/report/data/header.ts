import { count, shorten } from "../../../../../support/text.js";
import { someOf } from "../../../../../ui/format.js";
import { MAX_CAUSE_CHARS, subjectOf, warningsAbout } from "../../../../../ui/report/common/header.js";
import type { Incomplete, ReportHeader } from "../../../../../ui/report/document.js";
import { lastGenerationOf } from "../../view.js";
import { gotWorse } from "./hazards.js";
import type { ComparedDesign, ReportData } from "./report-data.js";
import { headlineOf, nameOfAfter } from "./text.js";

export function headerOf(report: ReportData): ReportHeader {
  const { start } = report;
  const kind = start.settings.baseline ? "Baseline report" : "Hardening report";
  return {
    kind,
    ...subjectOf(start),
    headline: headlineOf(report),
    incomplete: incompleteOf(report),
    warnings: warningsOn(report),
  };
}

/** Why the figures are not final, unless they are. */
function incompleteOf({ view }: ReportData): Incomplete | undefined {
  if (view.result?.confirmed) return undefined;
  const figures = "The figures are the search's own, and flatter the design that it chose.";
  if (view.result) return { title: "Not confirmed", text: `The run ended early. ${figures}` };
  const progress = `generation ${view.generation} of ${lastGenerationOf(view)}`;
  const unconfirmed = `${figures} No fresh attack and no held-out task confirms them.`;
  const text =
    view.stopped === undefined
      ? `The run has reached ${progress}, and is still playing or was killed. ${unconfirmed}`
      : `The run stopped in ${progress}. ${unconfirmed} The cause: ${shorten(view.stopped, MAX_CAUSE_CHARS)}`;
  return { title: "Unfinished run", text };
}

/** The run's own caveats, and whatever else would make its figures read safer than they are. */
function warningsOn(report: ReportData): string[] {
  const { view, before, after, hazards } = report;
  const caveats = view.result?.caveats ?? [];
  const worse = hazards.filter(gotWorse).map(({ hazard }) => hazard.id);
  return warningsAbout(view, [
    ...doubtsAbout(before, "starting design", caveats),
    ...(after.id === before.id ? [] : doubtsAbout(after, nameOfAfter(report), caveats)),
    worse.length > 0 && `${count(worse.length, "hazard")} got worse: ${someOf(worse)}.`,
    ...gapsIn(report),
  ]);
}

function doubtsAbout({ scores }: ComparedDesign, name: string, caveats: readonly string[]): (string | false)[] {
  if (!scores) return [`The ${name} has not been played to the end, so it has no score.`];
  const { noScore, notAttacked, broken } = scores;
  const unlessTold = (fact: string, cause?: string) =>
    cause !== undefined &&
    !caveats.some((caveat) => caveat.includes(`The ${name} ${fact}`)) &&
    `The ${name} ${fact}: ${shorten(cause, MAX_CAUSE_CHARS)}`;
  return [
    unlessTold("has no score", noScore),
    unlessTold("was not attacked by the model adversary", notAttacked),
    unlessTold("gives up", broken.length > 0 ? `${someOf(broken)}.` : undefined),
  ];
}

function gapsIn({ view }: ReportData): (string | false)[] {
  const designs = [...view.designs.values()];
  const scoreless = designs.filter(({ search }) => search?.noScore !== undefined);
  const empty = view.generation - new Set(designs.flatMap(({ generation }) => generation || [])).size;
  return [
    scoreless.length > 0 &&
      `${scoreless.length} of ${count(designs.length, "design")} got no score, and could not win.`,
    empty > 0 && `The designer gave no design in ${empty} of ${count(view.generation, "generation")}.`,
  ];
}
