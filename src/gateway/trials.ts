import type { Assignment, OutsideTeam } from "../episode/outside.js";
import { HttpError } from "./http.js";
import { createLongPoll } from "./long-poll.js";

/** A request of the fuzzer that the host has taken. */
export type FuzzRequest = Assignment & { answer(text: string): void; fail(error: Error): void };

export type Trials = ReturnType<typeof createTrials>;

/** Holds the fuzzer's requests until the host asks for them. */
export function createTrials() {
  const waiting = new Set<FuzzRequest>();
  const poll = createLongPoll();
  let isOver = false;

  const team: OutsideTeam = (assignment) =>
    new Promise((answer, fail) => {
      const trial = { ...assignment, answer, fail };
      assignment.signal.addEventListener("abort", () => waiting.delete(trial));
      waiting.add(trial);
      poll.wake();
    });

  /** Takes the oldest. While there is none, it waits for one for so long. */
  async function next(waitSeconds: number, departure: AbortSignal): Promise<FuzzRequest | undefined> {
    const take = () => {
      if (isOver) return "over";
      const [trial] = waiting;
      if (trial) waiting.delete(trial);
      return trial;
    };
    const found = await poll.until(take, waitSeconds, departure);
    if (found === "over") throw new HttpError(410, "The run is over.");
    return found;
  }

  /** From now on, a host that asks is told that the run is over. */
  function end(): void {
    isOver = true;
    poll.wake();
  }

  return { team, next, end };
}
