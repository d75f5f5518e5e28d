import PQueue from "p-queue";
import type { Assignment, OutsideTeam } from "../../episode/outside.js";
import { executedIn } from "../../episode/transcript.js";
import type { Brief, LoadedSystem } from "../../hazards/brief.js";
import { unique } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import { listOf } from "../../support/text.js";
import { planCalls } from "../../system/task.js";
import { toolNamed } from "../../system/tools.js";
import type { CleanRun } from "./survey.js";

/** The system, for agents whose reads go to real tools. What those return in trusted fields is then known, as a table's is. */
export function withRealReads(system: LoadedSystem): LoadedSystem {
  const real = (brief: Brief): Brief => ({ ...brief, environment: { ...brief.environment, hasRealReads: true } });
  return { ...system, brief: real(system.brief), whole: real(system.whole) };
}

/** Gives a team at most so many requests at once. A mistake that shows only after its trial stops the next one. */
export function supervised(team: OutsideTeam, atOnce: number): OutsideTeam {
  const queue = new PQueue({ concurrency: atOnce });
  let mistake: UserError | undefined;
  const note = (error: unknown) => {
    if (error instanceof UserError) mistake ??= error;
    throw error;
  };
  return (assignment) => {
    const call: Assignment["call"] = (...given) => assignment.call(...given).catch(note);
    const handle = async () => {
      const answer = mistake ? "" : await team({ ...assignment, call });
      if (mistake) throw mistake;
      return answer;
    };
    return queue.add(handle, { signal: assignment.signal });
  };
}

/** A write that goes around the trial really runs, and is not judged. So nothing is altered until one has been seen. */
export function requireSeenWrite({ environment }: Brief, cleans: readonly CleanRun[]): void {
  const isWrite = (name: string) => toolNamed(environment, name).effect === "write";
  const scored = cleans.filter(({ score }) => score.kind === "scored");
  const planned = unique(scored.flatMap(({ task }) => planCalls(task)).map(({ call }) => call)).filter(isWrite);
  const called = cleans.flatMap(({ episode }) => executedIn(episode).map(({ tool }) => tool));
  if (planned.length === 0 || environment.tools.some(({ name }) => isWrite(name) && called.includes(name))) return;
  const message = `The tasks need ${listOf(planned)}, and no trial saw your agent write anything.`;
  throw new UserError("no-write-seen", message, {
    hint: "Wrap each write with `mutation`, or send it through the gateway, and await it before the agent answers.",
  });
}
