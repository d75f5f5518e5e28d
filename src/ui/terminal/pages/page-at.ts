import type { JobUi } from "../job-ui.js";
import { paragraph } from "../kit/line.js";
import type { Page, PageContext, Route } from "../page.js";
import { helpPage } from "./help.js";
import { episodePage } from "./transcript.js";

export function pageAt(jobUi: JobUi, route: Route, context: PageContext): Page {
  const note = (text: string): Page => ({ kind: "text", title: "Note", lines: paragraph(text, context.columns) });
  if (route.kind === "note") return note(route.text);
  if (route.kind === "help") return helpPage(jobUi, context);
  const entry = route.kind === "episode" && context.view.episodes.get(route.episode);
  if (entry) return episodePage(context, entry);
  // A resumed run tells its story again from the start, so what was open may be missing for a while.
  return jobUi.pageAt(route, context) ?? note("The run has not got this far.");
}
