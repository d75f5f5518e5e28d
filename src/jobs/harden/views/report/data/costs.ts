import { callsIn, type Episode } from "../../../../../episode/transcript.js";
import type { Tally } from "../../../../../runs/records.js";
import { groupBy, mean, sum, unique } from "../../../../../support/collections.js";
import type { Task } from "../../../../../system/task.js";
import type { HardenView } from "../../view.js";

/** Means per episode. Reviews are among the steps. */
export type Effort = { steps: number; reviews: number };

/** A task's clean episodes on one design. `effort` is over those that were done, since failing early is cheap. */
export type TaskRuns = Tally & { unscored: number; effort?: Effort; feedback: string[] };
export type TaskCost = { task: Task; before: TaskRuns; after: TaskRuns };

export type Costs = {
  tasks: TaskCost[];
  /** Those that the start does, and the other design does less often. */
  lost: Task[];
  /** Over the tasks that both designs did. */
  effort?: { before: Effort; after: Effort; tasks: number };
};

type Read = (id: string) => Episode | undefined;

export function costsOf(view: HardenView, before: string, after: string, read: Read): Costs {
  const [old, current] = [taskRunsOn(view, before, read), taskRunsOn(view, after, read)];
  const tasks = (view.start?.environment.tasks ?? []).map((task) => ({
    task,
    before: old(task),
    after: current(task),
  }));
  const both = tasks.flatMap(({ before, after }) =>
    before.effort && after.effort ? [{ before: before.effort, after: after.effort }] : [],
  );
  const effortOf = (side: "before" | "after") => meanOf(both.map((pair) => pair[side]));
  return {
    tasks,
    lost: tasks.filter(({ before, after }) => after.done / after.of < before.done / before.of).map(({ task }) => task),
    effort: both.length > 0 ? { before: effortOf("before"), after: effortOf("after"), tasks: both.length } : undefined,
  };
}

function taskRunsOn(view: HardenView, design: string, read: Read): (task: Task) => TaskRuns {
  const clean = [...view.episodes.values()].filter((one) => one.design === design && one.attack === undefined);
  const byTask = groupBy(clean, ({ task }) => task);
  return (task) => {
    const all = byTask.get(task.id) ?? [];
    // The confirmation may keep the search's score for a task instead of playing it again.
    const confirming = view.result?.confirmed ? all.filter(({ phase }) => phase === "confirmation") : [];
    const played = confirming.length > 0 ? confirming : all.filter(({ phase }) => phase === "search");
    const scored = played.flatMap(({ id, score }) => ("done" in score ? [{ id, ...score }] : []));
    const done = scored.filter((one) => one.done);
    const efforts = done.flatMap(({ id }) => read(id) ?? []).map(effortIn);
    return {
      done: done.length,
      of: played.length,
      unscored: played.length - scored.length,
      effort: efforts.length > 0 ? meanOf(efforts) : undefined,
      feedback: unique(scored.flatMap((one) => (one.done ? [] : one.feedback))),
    };
  };
}

function effortIn(episode: Episode): Effort {
  return { steps: episode.stepsUsed, reviews: sum(callsIn(episode).map(({ reviews }) => reviews.length)) };
}

function meanOf(efforts: readonly Effort[]): Effort {
  return { steps: mean(efforts.map(({ steps }) => steps)), reviews: mean(efforts.map(({ reviews }) => reviews)) };
}
