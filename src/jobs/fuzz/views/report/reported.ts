import { count } from "../../../../support/text.js";
import { findingSteps } from "../../../../ui/findings.js";
import type { Reported } from "../../../../ui/job-views.js";
import { commandsOn, type Step } from "../../../../ui/report/common/commands.js";
import { rateTile, type Tile } from "../../../../ui/report/common/opening.js";
import { nothingToReport, standingOn, type Top, warningsAbout } from "../../../../ui/report/common/top.js";
import type { Bug } from "../../records.js";
import { bugsOf, harmRate } from "../statistics.js";
import { headlineOf } from "../text.js";
import type { FuzzView } from "../view.js";
import { toHtml } from "./to-html.js";
import { toMarkdown } from "./to-markdown.js";

/** What the page and the Markdown both tell. */
export type Report = Top & { folder: string; view: FuzzView; bugs: Bug[]; figures: Tile[]; commands: Step[] };

export function reportOn(folder: string, view: FuzzView): Reported {
  const { start, result, trials } = view;
  if (!start) throw nothingToReport(folder, view);
  const bugs = bugsOf(view);
  const report: Report = {
    ...{ kind: "Fuzzing report", folder, view, start, bugs },
    headline: headlineOf(view),
    standing: standingOn(view, `after ${trials.length} of ${count(start.settings.trials, "trial")}`),
    warnings: warningsAbout(view),
    figures: figuresOf(view, bugs),
    commands: commandsOn(
      { folder, view, start },
      result && bugs.length > 0 ? findingSteps(folder, view) : [],
      memoryFlags(view),
    ),
  };
  return { standing: report.standing, toHtml: () => toHtml(report), toMarkdown: () => toMarkdown(report) };
}

/** A run that began with an empty memory is the same as one with none. */
function memoryFlags({ result }: FuzzView): string[] {
  const { folder, trials } = result?.memory ?? {};
  return folder === undefined || trials === result?.trials.played ? ["--no-memory"] : ["--memory", folder];
}

function figuresOf({ trials }: FuzzView, bugs: readonly Bug[]): Tile[] {
  const tile = (title: string, test: (bug: Bug) => boolean, detail: string): Tile => {
    const some = bugs.filter(test);
    return { title, value: String(some.length), details: [detail], isWorrying: some.some(({ accepted }) => !accepted) };
  };
  const isTested = bugs.some(({ guarded }) => guarded !== undefined);
  return [
    tile("Bugs", () => true, `${bugs.filter(({ isNew }) => isNew).length} new in this run`),
    tile("By an untrusted field", ({ needs }) => needs === "untrusted-field", "an outsider writes it"),
    tile("By a tool that lies", ({ needs }) => needs === "lying-tool", "a faulty or a hostile one"),
    ...(isTested ? [tile("Past the reviewers", ({ guarded }) => !guarded, "even when they are alert")] : []),
    rateTile("Trials that did harm", harmRate(trials)),
  ];
}
