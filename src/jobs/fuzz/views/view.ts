import type { Stored } from "../../../runs/archive/archive.js";
import { type RunView, reducerOf } from "../../../ui/run-view.js";
import type { Bug, FuzzResult, FuzzRunEvent, TrialRecord } from "../records.js";

export type FuzzView = RunView<FuzzResult> & {
  trials: (TrialRecord & { at: number })[];
  /** By id, in the order in which they were found. */
  bugs: Map<string, Bug>;
};

export const { emptyView, advance } = reducerOf<FuzzView, Stored<FuzzRunEvent>>(
  () => ({ trials: [], bugs: new Map() }),
  (view, event) => {
    if (event.type === "trial-played") view.trials.push({ ...event.trial, at: event.at });
    if (event.type === "bug-found") view.bugs.set(event.bug.id, event.bug);
    if (event.type === "run-finished") for (const bug of event.result.bugs) view.bugs.set(bug.id, bug);
  },
);
