import { findingSteps } from "../../../../ui/findings.js";
import type { Reported } from "../../../../ui/job-views.js";
import { commandsOn, givenFlags, type Step } from "../../../../ui/report/common/commands.js";
import { rateTile, type Tile } from "../../../../ui/report/common/opening.js";
import { nothingToReport, standingOn, type Top, warningsAbout } from "../../../../ui/report/common/top.js";
import { uncoveredRateOf } from "../statistics.js";
import { headlineOf, ratesOf } from "../text.js";
import type { AuditView } from "../view.js";
import { toHtml } from "./to-html.js";
import { toMarkdown } from "./to-markdown.js";

/** What the page and the Markdown both tell. */
export type Report = Top & { folder: string; view: AuditView; figures: Tile[]; commands: Step[] };

export function reportOn(folder: string, view: AuditView): Reported {
  const { start, result, stage } = view;
  if (!start) throw nothingToReport(folder, view);
  const rates = result
    ? ratesOf(result)
    : [{ title: "uncovered so far", meaning: "of the cases judged", rate: uncoveredRateOf(view) }];
  const suite = givenFlags(folder, "--suite");
  const report: Report = {
    ...{ kind: "Audit report", folder, view, start },
    headline: headlineOf(view),
    standing: standingOn(view, stage ? `while ${stage.name}` : "before its first stage"),
    warnings: warningsAbout(view),
    figures: rates.map(({ title, meaning, rate }, index) => ({
      ...rateTile(title.charAt(0).toUpperCase() + title.slice(1), rate, meaning),
      isWorrying: index === 0 && rate?.count !== 0,
    })),
    commands: commandsOn({ folder, view, start }, result?.findings.length ? findingSteps(folder, view) : [], suite),
  };
  return { standing: report.standing, toHtml: () => toHtml(report), toMarkdown: () => toMarkdown(report) };
}
