import type { RunView } from "../run-view.js";

/** A run, as the UI knows it: played in this process, or followed through its archive. */
export type RunSource<View = RunView> = {
  folder: string;
  /** Whether this process plays the run. Then pausing holds the run, and leaving stops it. */
  isOwn: boolean;
  /** The run as it is now, and whether any process is still playing it. Not called while a watcher is paused. */
  read(): RunSnapshot<View>;
  setPaused?(isPaused: boolean): void;
  interrupt?(): void;
};

export type RunSnapshot<View = RunView> = { view: View; hasWriter: boolean };

export type Status = "running" | "finished" | "stopped" | "died";

export function statusOf({ view, hasWriter }: RunSnapshot): Status {
  if (view.result) return "finished";
  if (view.stopped !== undefined) return "stopped";
  return hasWriter ? "running" : "died";
}
