import type { Phase } from "../../runs/records.js";
import type { RunView } from "../run-view.js";
import type { Line } from "./kit/line.js";
import type { Column } from "./kit/table.js";
import type { Status } from "./run-source.js";

export type Tab =
  | ("overview" | "log")
  | ("designs" | "attacks" | "verdicts")
  | ("bugs" | "trials" | "map")
  | ("cases" | "grid" | "rules");

/** Where the user is. It names things by id, so it stays true while the run goes on. */
export type Route =
  | { kind: Exclude<Tab, "verdicts"> | "help" }
  | { kind: "bug" | "trial" | "tool" | "case" | "cell" | "rule"; id: string }
  | { kind: "design" | "strongest"; design: string }
  /** With no design, it follows the leader. */
  | { kind: "verdicts"; design?: string }
  | { kind: "hazard"; design: string; hazard: string }
  | { kind: "attack"; design: string; phase: Phase; attack: string }
  | { kind: "episode"; episode: string }
  | { kind: "note"; text: string };

export type PageContext<View = RunView> = {
  view: View;
  status: Status;
  folder: string;
  columns: number;
  isExpanded: boolean;
};

export type ListRow = {
  /** The selection holds on to this, so that new rows never move it. */
  key: string;
  cells: Line[];
  opens?: Route;
  design?: string;
  /** Shown below the list while the row is selected, where there is room. */
  preview?(columns: number): Line[];
};

type About = {
  title: string /** What the keys for a design act on, unless the selected row names one. */;
  design?: string;
};

export type ListPage = About & {
  kind: "list";
  intro?: Line[];
  table: Column[];
  rows: ListRow[];
  empty: string;
  /** New rows come in at the top, so nothing is selected until the user moves. */
  isFeed?: boolean;
};

export type TextPage = About & { kind: "text"; lines: Line[]; isExpandable?: boolean };

export type Page = ListPage | TextPage;
