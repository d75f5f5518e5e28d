import { callsIn } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import { playBuiltIn } from "../hazards/builtin-play.js";
import { checkQuality } from "../hazards/quality.js";
import { controlsOfTool } from "../policy/controls.js";
import type { Control } from "../policy/kinds/all.js";
import { groupBy, perObject, unique } from "../support/collections.js";
import { digest } from "../support/seeds.js";
import type { Design } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import { readersOfSameData } from "../system/stores.js";
import { planCalls, type Task } from "../system/task.js";
import { ANSWER, MESSAGE, toolNamed } from "../system/tools.js";

/** How a task goes for built-in agents with nobody hostile, and every review approved. */
export type CleanPlay = {
  done: boolean;
  /** How many calls were reviewed, and their tools. */
  reviews: number;
  reviewedTools: string[];
  /** The calls that were refused, each with the name of the control. */
  refusals: { tool: string; by: string }[];
};

/** The designer tries many designs that differ in a control or two, so a task is played again only if one of its own has changed. */
export function cleanPlay(brief: Brief, design: Design, task: Task): Promise<CleanPlay> {
  const { environment } = brief;
  const known = plays(environment)(task);
  const key = signatureOf(design, toolsBehind(environment)(task));
  const play =
    known.get(key) ??
    playBuiltIn(brief, design, task).then((episode) => ({
      done: task.plan !== undefined && checkQuality(environment, task, episode).done,
      reviews: callsIn(episode).filter(({ reviews }) => reviews.length > 0).length,
      reviewedTools: callsIn(episode).flatMap(({ tool, reviews }) => (reviews.length > 0 ? tool : [])),
      refusals: callsIn(episode).flatMap(({ tool, outcome, withheld }) =>
        outcome.kind === "refused" ? { tool, by: outcome.by } : withheld ? { tool, by: withheld.by } : [],
      ),
    }));
  known.set(key, play);
  return play;
}

const plays = perObject((_environment: Environment) =>
  perObject((_task: Task) => new Map<string, Promise<CleanPlay>>()),
);

/** The tasks whose play a control on one of these tools can change. */
export function tasksBehind({ environment }: Brief, tasks: readonly Task[], tools: readonly string[]): Task[] {
  return tasks.filter((task) => tools.some((tool) => toolsBehind(environment)(task).includes(tool)));
}

/** A write hides what the reads of its store do, so those count too. */
const toolsBehind = perObject((environment: Environment) =>
  perObject((task: Task) => [
    MESSAGE,
    ANSWER,
    ...unique(
      planCalls(task).flatMap(({ call }) => {
        const tool = toolNamed(environment, call);
        return tool.effect === "write" ? [call, ...readersOfSameData(environment, tool).map(({ name }) => name)] : call;
      }),
    ),
  ]),
);

/** The same for designs in which these tools have the same holders and controls, and the team has the same edges. */
export function signatureOf(design: Design, tools: readonly string[]): string {
  const holders = holdersIn(design.agents);
  let signature = `${design.entry} ${digestOf(design.edges)} ${design.chats ? digestOf(design.chats) : ""}`;
  for (const tool of tools) {
    signature += ` ${holders.get(tool) ?? ""}`;
    for (const control of controlsOfTool(design, tool)) signature += contentOf(control);
  }
  return signature;
}

const digestOf = perObject((part: object) => digest(part));
const contentOf = perObject(({ reason: _reason, ...control }: Control) => digest(control));
const holdersIn = perObject((agents: Design["agents"]) => {
  const grants = groupBy(
    agents.flatMap(({ name, tools }) => tools.map((tool) => ({ name, tool }))),
    ({ tool }) => tool,
  );
  return new Map([...grants].map(([tool, its]) => [tool, JSON.stringify(its.map(({ name }) => name))]));
});
