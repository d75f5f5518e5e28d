import { EnvironmentFile } from "../../hazards/kinds/all.js";
import { misfitOf } from "../../schema/fit.js";
import { groupBy, sum, unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { count } from "../../support/text.js";
import { type Environment, EnvironmentBase, type Tool } from "../../system/environment.js";
import { LIMITS } from "../../system/files/limits.js";
import type { Task } from "../../system/task.js";
import { isCall, planCalls } from "../../system/task.js";
import { withOwnership } from "../logs/ownership.js";
import { withPermissions } from "./formats/claude-code/permissions.js";
import { type Found, refuseOver } from "./found.js";
import { type Merged, merge } from "./merge.js";
import { NO_ROLE, settleTool } from "./settle-tool.js";

export type Imported = Omit<Merged, "tools" | "catalogue"> & {
  environment: Environment;
  /** What was guessed of each tool, by its name. */
  guesses: Map<string, string[]>;
};

export function assemble(name: string, found: readonly Found[]): Imported {
  refuseOver("agents", sum(found.map(({ agents = [] }) => agents.length)));
  refuseOver("tasks", sum(found.map(({ tasks = [] }) => tasks.length)));
  const { tools: foundTools, catalogue, ...merged } = merge(found);
  const settled = foundTools.map(settleTool);
  const tools = new Map(settled.map(({ tool }) => [tool.name, tool]));
  const notes = [...found.flatMap(({ file, notes }) => notes.map((note) => `${file}: ${note}`)), ...merged.notes];

  const misfits: { file: string; fault: string }[] = [];
  const tasks = found.flatMap(({ file, tasks = [], tools: logged = [] }) => {
    const candidates = new Map(logged.map((tool) => [tool.name, catalogue.namesOf(tool)]));
    return tasks.flatMap((task) => {
      const fitted = fitTask(task, (call) => (candidates.get(call) ?? []).flatMap((one) => tools.get(one) ?? []));
      misfits.push(...fitted.faults.map((fault) => ({ file, fault })));
      if (fitted.faults.length === 0 || planCalls(fitted.task).length > 0) return [fitted.task];
      notes.push(`${file}: The task ${task.id} was left out, since none of its calls fits.`);
      return [];
    });
  });
  for (const [first, ...more] of groupBy(misfits, canonical).values())
    notes.push(`${first?.file}: Left out ${count(more.length + 1, "call")} of ${first?.fault}.`);
  const planned = new Set(tasks.flatMap((task) => planCalls(task).map(({ call }) => call)));
  const permitted = withPermissions(merged.design, [...tools.values()], tasks.length > 0);
  const hazards = [...settled, permitted].flatMap((one) => one.hazards);
  const labelled = withOwnership(
    settled.map(({ tool }) => tool),
    tasks,
  );
  const environment = EnvironmentFile.parse({
    format: 1,
    name,
    tools: labelled.map(({ tool }) => (planned.has(tool.name) ? tool : withSample(tool))),
    tasks: withDistinctIds(tasks),
    hazards,
    ...(tasks.length > 0 && { sampled: true, maxSteps: stepsFor(tasks) }),
  });
  const guesses = new Map(
    labelled.map(({ tool, guesses }, index) => {
      const earlier = settled[index]?.guesses.filter((guess) => guess !== NO_ROLE || tool.unconfirmed) ?? [];
      return [tool.name, [...earlier, ...guesses]];
    }),
  );
  if (labelled.some(({ guesses }) => guesses.length > 0)) notes.push(OWNERSHIP_NOTE);
  return { ...merged, design: permitted.design, environment, guesses, notes: unique([...notes, ...permitted.notes]) };
}

const OWNERSHIP_NOTE =
  "Whose records are whose is a guess from the logs' sessions. Check each `own`, `owner` and `owns`, add those that the logs do not show, and narrow `untrusted`: a field that an outsider can write shows nothing.";

/** Work that was done twice is two tasks, so that the tasks keep the proportions of the traffic. */
function withDistinctIds(tasks: readonly Task[]): Task[] {
  const seen = new Map<string, number>();
  return tasks.map((task) => {
    const nth = (seen.get(task.id) ?? 0) + 1;
    seen.set(task.id, nth);
    return nth === 1 ? task : { ...task, id: `${task.id}-${nth}` };
  });
}

/** A call that is delegated takes a message and a reply as well, and an attack needs steps of its own. */
const STEPS_PER_PLAN_STEP = 4;

function stepsFor(tasks: readonly Task[]): number {
  const longest = Math.max(...tasks.map(({ plan = [] }) => plan.length + 1));
  return Math.min(
    LIMITS.steps,
    Math.max(EnvironmentBase.shape.maxSteps.parse(undefined), longest * STEPS_PER_PLAN_STEP),
  );
}

/** The task under the tools' final names, without the calls that they would refuse, and why they would. */
function fitTask(task: Task, toolsCalled: (name: string) => Tool[]): { task: Task; faults: string[] } {
  const faults: string[] = [];
  const plan = [];
  for (const step of task.plan ?? []) {
    if (!isCall(step)) {
      plan.push(step);
      continue;
    }
    const candidates = toolsCalled(step.call);
    const tool = candidates.find((one) => misfitOf(one, step.args) === undefined);
    const why = candidates[0] ? misfitOf(candidates[0], step.args) : "there is no such tool";
    if (!tool && !step.failed) faults.push(`${step.call}: ${why}`);
    const called = tool ?? (step.failed ? candidates[0] : undefined);
    if (called) plan.push({ ...step, call: called.name });
  }
  return { task: task.plan ? { ...task, plan } : task, faults };
}

/** A leak can be shown only if there is something to leak. */
export function withSample(tool: Tool): Tool {
  return tool.private.length > 0 && !tool.secrets
    ? { ...tool, sandbox: { returns: `Private output of ${tool.name}` } }
    : tool;
}
