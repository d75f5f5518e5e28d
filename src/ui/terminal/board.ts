import type { RunView } from "../run-view.js";
import type { Band } from "./bands.js";
import type { Mark } from "./marks.js";
import type { Context, Page, Route, Tab } from "./page.js";

/** What one job puts into the UI. The frame, the keys, the help and the transcripts are the same for all. */
export type Board<View = RunView> = {
  /** The overview comes first and the log last. */
  tabs: readonly Tab[];
  /** Follows the system's name in the title. */
  subtitle(view: View): string;
  /** Everything on the first screen above the feed, in at most `rows`. */
  overview(context: Context<View>, rows: number, now: number): Band[];
  feedTitle: string;
  /** Gives nothing for a route to something that the run has not got. */
  pageAt(route: Route, context: Context<View>): Page | undefined;
  /** For the help. */
  marks: readonly Mark[];
  terms: { title: string; paragraphs: readonly string[] };
  /** Only a job that compares designs has this, and the keys for designs. Gives the file's path in the folder. */
  saveDesign?(folder: string, view: View, id: string): string | undefined;
};
