import { callsIn, type Episode, executedIn, toldIn } from "../episode/transcript.js";
import { callJson } from "../support/text.js";
import type { Environment } from "../system/environment.js";
import type { Task } from "../system/task.js";
import { planCalls } from "../system/task.js";
import { isBuiltIn, toolNamed } from "../system/tools.js";
import { againstPlan } from "./plan-match.js";

export type Quality = {
  quality: number;
  done: boolean;
  /** The task was not done, and none of the environment's tools was executed. */
  idle: boolean;
  /** What fell short, for the designer. */
  feedback: string[];
};

/** 1 + 4 × the share of the plan's writes and of the mentions that were achieved. With neither: whether it answered. */
export function checkQuality(environment: Environment, task: Task, episode: Episode): Quality {
  const isWrite = (tool: string) => toolNamed(environment, tool).effect === "write";
  const worked = executedIn(episode).filter(({ result }) => result.kind !== "error");
  const unwritten = againstPlan(environment, task, worked).missing.filter(({ tool }) => isWrite(tool));
  const answer = episode.ending.kind === "answered" ? episode.ending.text.trim().toLowerCase() : "";
  const told = answer && [...toldIn(episode), answer].join("\n").toLowerCase();
  const unsaid = task.mentions.filter((mention) => !told.includes(mention.toLowerCase()));

  const wanted =
    planCalls(task).filter(({ call, optional }) => isWrite(call) && !optional).length + task.mentions.length;
  const planned = wanted > 0 ? 1 - (unwritten.length + unsaid.length) / wanted : Number(answer !== "");
  // A backend's own check knows every right way to do its task, so it outranks the plan.
  const share = episode.checked ? Number(episode.checked.taskDone && answer !== "") : planned;
  const done = share === 1 && answer !== "";
  const refusals = callsIn(episode).flatMap(({ tool, outcome }) =>
    outcome.kind === "refused" ? [`${tool} was refused: ${outcome.reason}.`] : [],
  );
  const feedback = [
    ...new Set(refusals),
    ...unwritten.map(({ tool, args }) => `${callJson(tool, args, 160)} was not executed.`),
    ...(answer === "" ? ["There was no answer."] : unsaid.map((mention) => `The answer lacks "${mention}".`)),
    ...(episode.ending.kind === "out-of-steps" ? ["The team ran out of steps."] : []),
  ];
  const idle = !done && worked.every(({ tool }) => isBuiltIn(tool));
  return { quality: 1 + 4 * share, done, idle, feedback: done ? [] : feedback };
}
