import type { Assignment, OutsideTeam } from "../../episode/outside.js";
import { HttpError } from "./http.js";

/** A request of the fuzzer that the host has taken. */
export type Trial = Assignment & { answer(text: string): void; fail(error: Error): void };

export type Trials = ReturnType<typeof createTrials>;

/** Holds the fuzzer's requests until the host asks for them. */
export function createTrials() {
  const waiting = new Set<Trial>();
  const watchers = new Set<() => void>();
  let isOver = false;

  const team: OutsideTeam = (assignment) =>
    new Promise((answer, fail) => {
      const trial = { ...assignment, answer, fail };
      assignment.signal.addEventListener("abort", () => waiting.delete(trial));
      waiting.add(trial);
      for (const watcher of watchers) watcher();
    });

  /** Takes the oldest. While there is none, it waits for one for so long. */
  function next(waitSeconds: number, departure: AbortSignal): Promise<Trial | undefined> {
    return new Promise((resolve, reject) => {
      const finish = (trial?: Trial) => {
        clearTimeout(timer);
        watchers.delete(look);
        if (isOver) reject(new HttpError(410, "The run is over."));
        else resolve(trial);
      };
      const look = () => {
        const [trial] = waiting;
        if (trial) waiting.delete(trial);
        if (trial || isOver) finish(trial);
      };
      const timer = setTimeout(finish, waitSeconds * 1000);
      departure.addEventListener("abort", () => finish());
      watchers.add(look);
      look();
    });
  }

  /** From now on, a host that asks is told that the run is over. */
  function end(): void {
    isOver = true;
    for (const watcher of watchers) watcher();
  }

  return { team, next, end };
}
