import type { Bug, FuzzResult, FuzzRunEvent, TrialRecord } from "../../fuzz/records.js";
import type { Stored } from "../../game/archive.js";
import { foldOf, type RunView } from "../run-view.js";

export type FuzzView = RunView<FuzzResult> & {
  trials: (TrialRecord & { at: number })[];
  /** By id, in the order in which they were found. */
  bugs: Map<string, Bug>;
};

export const { emptyView, advance } = foldOf<FuzzView, Stored<FuzzRunEvent>>(
  () => ({ trials: [], bugs: new Map() }),
  (view, event) => {
    if (event.type === "trial-played") view.trials.push({ ...event.trial, at: event.at });
    if (event.type === "bug-found") view.bugs.set(event.bug.id, event.bug);
    if (event.type === "run-finished") for (const bug of event.result.bugs) view.bugs.set(bug.id, bug);
  },
);
