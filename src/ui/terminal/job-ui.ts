import type { RunView } from "../run-view.js";
import type { Icon } from "./icons.js";
import type { Page, PageContext, Route, Tab } from "./page.js";
import type { PaneRow } from "./panes.js";

/** What one job puts into the UI. The frame, the keys, the help and the transcripts are the same for all. */
export type JobUi<View = RunView> = {
  /** The overview comes first and the log last. */
  tabs: readonly Tab[];
  /** Follows the system's name in the title. */
  subtitle(view: View): string;
  /** Everything on the first screen above the feed, in at most `rows`. */
  overview(context: PageContext<View>, rows: number, now: number): PaneRow[];
  feedTitle: string;
  /** Gives nothing for a route to something that the run has not got. */
  pageAt(route: Route, context: PageContext<View>): Page | undefined;
  /** For the help. */
  icons: readonly Icon[];
  terms: { title: string; paragraphs: readonly string[] };
  /** Only a job that compares designs has this, and the keys for designs. Gives the file's path in the folder. */
  saveDesign?(folder: string, view: View, id: string): string | undefined;
};
