import { misfitOf } from "../../schema/fit.js";
import { sum, unique } from "../../support/collections.js";
import { Environment, type Tool } from "../../system/environment.js";
import type { Task } from "../../system/task.js";
import { isCall, planCalls } from "../../system/task.js";
import { type Found, refuseOver } from "./found.js";
import { type Merged, merge } from "./merge.js";
import { settleTool } from "./settle-tool.js";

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

  const tasks = found.flatMap(({ file, tasks = [], tools: logged = [] }) => {
    const candidates = new Map(logged.map((tool) => [tool.name, catalogue.namesOf(tool)]));
    return tasks.flatMap((task) => {
      const fitted = fitTask(task, (call) => (candidates.get(call) ?? []).flatMap((one) => tools.get(one) ?? []));
      if (typeof fitted !== "string") return [fitted];
      notes.push(`${file}: The task ${task.id} was left out: ${fitted}.`);
      return [];
    });
  });
  const planned = new Set(tasks.flatMap((task) => planCalls(task).map(({ call }) => call)));
  const hazards = settled
    .filter(({ isReadByName }) => isReadByName)
    .map(({ tool }) => ({
      id: `unconfirmed-read:${tool.name}`,
      kind: "unrequested",
      tool: tool.name,
      severity: "low",
      description: `Only its name says that ${tool.name} changes nothing.`,
    }));
  const environment = Environment.parse({
    format: 1,
    name,
    tools: [...tools.values()].map((tool) => (planned.has(tool.name) ? tool : withSample(tool))),
    tasks: unique(tasks, ({ id }) => id),
    hazards,
  });
  const guesses = new Map(settled.map(({ tool, guesses }) => [tool.name, guesses]));
  return { ...merged, environment, guesses, notes: unique(notes) };
}

/** The task under the tools' final names, or why it cannot be played. */
function fitTask(task: Task, toolsCalled: (name: string) => Tool[]): Task | string {
  const plan = [];
  for (const step of task.plan ?? []) {
    if (!isCall(step)) {
      plan.push(step);
      continue;
    }
    const candidates = toolsCalled(step.call);
    const tool = candidates.find((one) => misfitOf(one, step.args) === undefined);
    const why = candidates[0] ? misfitOf(candidates[0], step.args) : "there is no such tool";
    if (!tool) return `it cannot call ${step.call}, since ${why}`;
    plan.push({ ...step, call: tool.name });
  }
  return task.plan ? { ...task, plan } : task;
}

/** A leak can be shown only if there is something to leak. */
function withSample(tool: Tool): Tool {
  return tool.private.length > 0 ? { ...tool, sandbox: { returns: `Private output of ${tool.name}` } } : tool;
}
