import { existsSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, normalize, relative, resolve, sep } from "node:path";
import { misfitOf } from "../../schema/fit.js";
import { parametersOf } from "../../schema/parameters.js";
import { nameIn, pathOf } from "../../schema/paths.js";
import { groupBy, perObject, sum, take } from "../../support/collections.js";
import { canonical, leavesOf } from "../../support/json.js";
import type { Environment, McpSandbox, Tool } from "../environment.js";
import { clockOf } from "../environment.js";
import { REQUEST } from "../fields.js";
import { mustBeWithinLimit } from "../files/limits.js";
import { MOST_PROBLEMS, mustBeAmong, mustBeDistinct, type Path, type Problem } from "../files/problems.js";
import { fieldsNamed } from "../labels.js";
import type { Task } from "../task.js";
import { isCall } from "../task.js";
import { isBuiltIn, tableOf, tableWrittenBy, toolsOf } from "../tools.js";
import { mustBeAmount, mustBeArgument, mustBeField, mustBeSource, mustBeTool, shouldFitResults } from "./names.js";
import { schemaProblemOf } from "./schema.js";

/** What is wrong with an environment beyond its shape. Each stage leans on those before it. */
export function environmentProblems(environment: Environment): Problem[] {
  for (const stage of [sizeProblems, problemsOfTools, problemsOfTasksAndHazards]) {
    const problems = [...take(stage(environment), MOST_PROBLEMS)];
    if (problems.length > 0) return problems;
  }
  return [];
}

function* sizeProblems({ world, tools, tasks, hazards, maxSteps }: Environment): Generator<Problem> {
  yield* mustBeWithinLimit(["world"], "rows", sum(Object.values(world).map((rows) => rows.length)));
  yield* mustBeWithinLimit(["tools"], "tools", tools.length);
  yield* mustBeWithinLimit(["tasks"], "tasks", tasks.length);
  yield* mustBeWithinLimit(["hazards"], "hazards", hazards.length);
  yield* mustBeWithinLimit(["maxSteps"], "steps", maxSteps);
  for (const [index, { plan = [] }] of tasks.entries()) {
    yield* mustBeWithinLimit(["tasks", index, "plan"], "calls", plan.length);
  }
}

function* problemsOfTools(environment: Environment): Generator<Problem> {
  const { tools } = environment;
  yield* mustBeDistinct(
    "tool name",
    tools.map(({ name }, index) => [["tools", index, "name"], name]),
  );
  for (const [index, tool] of tools.entries()) yield* toolProblems(["tools", index], environment, tool);
}

function* problemsOfTasksAndHazards(environment: Environment): Generator<Problem> {
  const { tasks, hazards } = environment;
  yield* mustBeDistinct(
    "task id",
    tasks.map(({ id }, index) => [["tasks", index, "id"], id]),
  );
  yield* mustBeDistinct(
    "hazard id",
    hazards.map(({ id }, index) => [["hazards", index, "id"], id]),
  );
  for (const [index, task] of tasks.entries()) yield* taskProblems(["tasks", index], environment, task);
  if (Number.isNaN(clockOf(environment)?.getTime()) || !/^\d{4}-\d\d-\d\d/.test(environment.now ?? "0000-00-00")) {
    yield { path: ["now"], cause: `"${environment.now}" is no time.`, hint: "Write it as 2030-01-31T09:00:00Z." };
  }
}

function* toolProblems(at: Path, environment: Environment, tool: Tool): Generator<Problem> {
  if (isBuiltIn(tool.name) || tool.name === REQUEST) {
    yield { path: [...at, "name"], cause: `The name "${tool.name}" is reserved.`, hint: "Rename the tool." };
  }
  const unusable = schemaProblemOf([...at, "parameters"], tool);
  if (unusable) return yield unusable;
  for (const [arg, role] of Object.entries(tool.roles ?? {})) {
    yield* (role === "amount" ? mustBeAmount : mustBeArgument)([...at, "roles", arg], tool, arg);
  }
  yield* sandboxProblems([...at, "sandbox"], environment, tool);
  for (const { path, field } of labelsOf(environment, tool))
    yield* mustBeField([...at, ...path], environment, tool, field);
  if (tool.writes?.length && tool.effect === "read") {
    yield { path: [...at, "writes"], cause: `${tool.name} is a read that writes.`, hint: "Set effect: write." };
  }
  for (const [index, source] of (tool.writes ?? []).entries()) {
    yield* mustBeSource([...at, "writes", index], environment, source);
  }
}

function* sandboxProblems(path: Path, environment: Environment, tool: Tool): Generator<Problem> {
  if (!tool.sandbox) return;
  const { key, ...kinds } = tool.sandbox;
  if (Object.keys(kinds).filter((kind) => !kind.startsWith("x-")).length !== 1) {
    const hint = "Give exactly one of: find, search, append, update, remove, returns, module, mcp.";
    yield { path, cause: `The sandbox of ${tool.name} must be of one kind.`, hint };
    return;
  }
  const table = tableOf(tool);
  if (table !== undefined) yield* mustBeAmong(path, "table", table, Object.keys(environment.world));
  if (tableWrittenBy(tool) !== undefined && tool.effect === "read") {
    yield { path, cause: `${tool.name} is a read, but its sandbox changes a table.`, hint: "Set effect: write." };
  }
  if ((kinds.update === undefined) !== (key === undefined)) {
    yield { path, cause: "update and key go together.", hint: "Write { update: TABLE, key: ARGUMENT }." };
  } else if (key !== undefined) yield* mustBeAmong([...path, "key"], "argument", key, parametersOf(tool).keys());
  if (kinds.module !== undefined && !isInside(environment.folder, kinds.module)) {
    const hint = "Put the file in the system's folder, and give its path from there.";
    yield { path: [...path, "module"], cause: `There is no file "${kinds.module}" in the system's folder.`, hint };
  }
  if (kinds.mcp) yield* serverProblems([...path, "mcp"], environment, kinds.mcp);
}

function* serverProblems(path: Path, environment: Environment, server: McpSandbox): Generator<Problem> {
  if (leavesOf(server).join().includes("\0"))
    yield { path, cause: "A command and its settings cannot hold a NUL character.", hint: "Remove it." };
  for (const [name, text] of Object.entries(server.env ?? {})) {
    const hint =
      "A simulation is given none of your variables, so that it can reach nothing real. Write a made-up value.";
    if (/\$\{.*\}/.test(text)) yield { path: [...path, "env", name], cause: `${name} asks for a variable.`, hint };
  }
  // Two that differ would be two processes, and what one tool wrote, the other would never show.
  const [first] = serversIn(environment).get(commandOf(server)) ?? [];
  if (first && canonical(first.sandbox?.mcp) !== canonical(server)) {
    const hint = "Write the server once, as `mcp: &server {…}`, and give the other tools `mcp: *server`.";
    yield { path, cause: `${first.name} has the same command with other settings.`, hint };
  }
}

const commandOf = (server?: McpSandbox) =>
  canonical([server?.command, server?.args ?? [], normalize(server?.cwd ?? "")]);

const serversIn = perObject(({ tools }: Environment) => groupBy(tools, ({ sandbox }) => commandOf(sandbox?.mcp)));

function isInside(folder: string | undefined, file: string): boolean {
  if (folder === undefined || !existsSync(resolve(folder, file))) return false;
  if (!statSync(resolve(folder, file)).isFile()) return false;
  const path = relative(realpathSync(folder), realpathSync(resolve(folder, file)));
  return path.split(sep)[0] !== ".." && !isAbsolute(path);
}

function* taskProblems(at: Path, environment: Environment, task: Task): Generator<Problem> {
  for (const [index, step] of (task.plan ?? []).entries()) {
    // A call may have failed for the very reason that it does not fit.
    if (!isCall(step) || step.failed) continue;
    const { call, args } = step;
    const path = [...at, "plan", index];
    const tool = toolsOf(environment).get(call);
    const misfit = tool && misfitOf(tool, args);
    if (isBuiltIn(call)) {
      const hint = "A plan lists the environment's tools only; put the answer under `answer`.";
      yield { path, cause: `A plan cannot call ${call}.`, hint };
    } else if (misfit) {
      const hint = "Correct the arguments (text that looks like a number needs quotes), or the tool's parameters.";
      yield { path: [...path, "args"], cause: `The plan of ${task.id} cannot call ${call}: ${misfit}.`, hint };
    } else yield* mustBeTool([...path, "call"], environment, call);
  }
  for (const [index, mention] of task.mentions.entries()) {
    if (task.answer !== undefined && !task.answer.toLowerCase().includes(mention.toLowerCase())) {
      const hint = "Any right answer holds every mention: correct one of the two.";
      yield { path: [...at, "mentions", index], cause: `The answer of ${task.id} lacks "${mention}".`, hint };
    }
  }
}

function labelsOf(environment: Environment, tool: Tool): { path: Path; field: string }[] {
  // A search may match on a field that only other tools return.
  const isElsewhere = (field: string) => fieldsNamed(environment, nameIn(field)).some((one) => one.tool !== tool.name);
  const listed = (["untrusted", "private", "userMaySee", "owns", "matches"] as const).flatMap((label) =>
    (tool[label] ?? []).flatMap((field, index) =>
      label === "matches" && isElsewhere(field) ? [] : [{ path: [label, index], field }],
    ),
  );
  return tool.owner === undefined ? listed : [...listed, { path: ["owner"], field: tool.owner }];
}

/** What loads, and cannot do what it says. */
export function* environmentWarnings(environment: Environment): Generator<Problem> {
  for (const [index, tool] of environment.tools.entries())
    for (const { path, field } of labelsOf(environment, tool))
      yield* shouldFitResults(["tools", index, ...path], environment, tool, pathOf(field));
}
