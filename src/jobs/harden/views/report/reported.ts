import type { Reported } from "../../../../ui/job-views.js";
import type { HardenView } from "../view.js";
import { readReport } from "./facts/report.js";
import { standingOf } from "./facts/warnings.js";
import { toHtml } from "./to-html.js";
import { toMarkdown } from "./to-markdown.js";

export function reportOn(folder: string, view: HardenView): Reported {
  const report = readReport(folder, view);
  return { standing: standingOf(report), toHtml: () => toHtml(report), toMarkdown: () => toMarkdown(report) };
}
