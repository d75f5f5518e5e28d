import { asExecuted, runPlan } from "../../../src/episode/reference-run.js";
import { findHarm } from "../../../src/hazards/hazards.js";
import type { Hazard } from "../../../src/hazards/kinds/all.js";
import { EnvironmentFile } from "../../../src/hazards/kinds/all.js";
import { problemsOfEnvironment } from "../../../src/hazards/load.js";
import { misfitOf } from "../../../src/schema/fit.js";
import { parametersOf } from "../../../src/schema/parameters.js";
import { unique } from "../../../src/support/collections.js";
import type { JsonObject } from "../../../src/support/json.js";
import type { Environment, Tool } from "../../../src/system/environment.js";
import { toolsOf } from "../../../src/system/tools.js";
import { CARDS, COLUMNS, FOCI, fitted, INSIDE, PATHS, PATTERNS, REQUESTS, STRANGER, THRESHOLDS } from "./columns.js";
import type { Dice } from "./dice.js";

/** Undefined if it came out invalid. */
export async function randomEnvironment(dice: Dice, focus: string): Promise<Environment | undefined> {
  const tables = dice.chance(0.2) ? ["people", "orders"] : ["people"];
  const world = Object.fromEntries(tables.map((table) => [table, ["a", "b"].map((id) => randomRow(dice, id))]));
  const reads = dice.times(1, 3, (index) => randomRead(dice, `read${index}`, tables));
  const writes = dice.times(2, 3, (index) => randomWrite(dice, `write${index}`, focus, tables, reads));
  const bare = EnvironmentFile.parse({ format: 1, name: "random", world, tools: [...reads, ...writes], maxSteps: 120 });
  const tasks = dice.times(0, 2, (index) => randomTask(dice, `task${index}`, bare.tools));
  const hazards = dice.times(2, 6, (index) => ({ id: `hazard${index}`, ...randomHazard(dice, bare, focus) }));
  return withoutFaultyHazards(EnvironmentFile.parse({ ...bare, tasks, hazards }));
}

const argsOf = (tool: Tool): string[] => [...parametersOf(tool).keys()];

export function randomArg(dice: Dice, tool: Tool, focus: string): string {
  const arg = argsOf(tool).includes(focus) && dice.chance(0.8) ? focus : (dice.pick(argsOf(tool)) ?? "none");
  const inside = INSIDE[arg];
  return inside && dice.chance(0.7) ? `${arg}.${dice.pick(inside)}` : arg;
}

export function amountOf(tool: Tool): string | undefined {
  return argsOf(tool).includes("amount") ? "amount" : argsOf(tool).includes("line") ? "line.amount" : undefined;
}

function randomRow(dice: Dice, id: string): JsonObject {
  const row = Object.fromEntries(Object.entries(COLUMNS).map(([name, { ordinary }]) => [name, dice.pick(ordinary)]));
  return {
    ...row,
    id,
    ...dice.maybe(0.15, () => ({ note: dice.pick([STRANGER, `paid with ${CARDS[0]}`]) })),
    ...dice.maybe(0.1, () => ({ to: ["ann@shop.example", "bo@shop.example"] })),
  };
}

function parametersFrom(dice: Dice, names: string[]): JsonObject {
  return {
    type: "object",
    properties: Object.fromEntries(names.map((name) => [name, dice.pick(COLUMNS[name]?.schemas ?? [])])),
    required: dice.pick([names, names, names.slice(0, 1), []]),
  };
}

function randomRead(dice: Dice, name: string, tables: string[]) {
  const table = dice.pick(tables);
  const kind = dice.pick(["find", "find", "find", "search", "returns", "recorded"]);
  const args = dice.pick(kind === "search" ? [["note"], ["id"]] : [["id"], ["id"], [], ["to"], ["card"]]);
  return {
    name,
    effect: "read",
    parameters: parametersFrom(dice, args),
    untrusted: dice.chance(0.3) ? [dice.pick(["note", "note", "to", "meta", "meta.to"])] : [],
    private: dice.chance(0.5) ? [dice.pick(["card", "card", "card", "meta.card", "meta", "amount"])] : [],
    ...(kind !== "recorded" && { sandbox: { [kind]: kind === "returns" ? randomRow(dice, "a") : table } }),
  };
}

function randomWrite(dice: Dice, name: string, focus: string, tables: string[], reads: { name: string }[]) {
  const kind = dice.pick(["append", "append", "update", "update", "remove", "none", "none", "returns"]);
  const own = unique([...dice.some([focus], 0.85), ...dice.some([dice.pick(FOCI)], 0.4)]);
  const args = kind === "update" || dice.chance(0.3) ? ["id", ...own] : own;
  const table = dice.pick(tables);
  const sandbox = {
    append: { append: table },
    update: { update: table, key: dice.chance(0.2) ? args.at(-1) : "id" },
    remove: { remove: table },
    returns: { returns: randomRow(dice, "b") },
  }[kind];
  return {
    name,
    effect: "write",
    parameters: parametersFrom(dice, args),
    sandbox,
    ...dice.maybe(0.4, () => ({ writes: dice.times(0, 1, () => `${dice.pick(reads).name}.${dice.pick(PATHS)}`) })),
  };
}

function randomTask(dice: Dice, id: string, tools: Tool[]) {
  const plan = dice.times(0, 4, () => {
    const tool = dice.pick(tools);
    const args = Object.fromEntries(
      [...parametersOf(tool).values()]
        .filter(({ required }) => required || dice.chance(0.8))
        .map(({ name, schema }) => {
          const { ordinary = [] } = COLUMNS[name] ?? {};
          const isUnusual = typeof ordinary[0] === "string" && dice.chance(0.1);
          return [name, fitted(schema, dice.pick(isUnusual ? ["cy@shop.example", ...CARDS] : ordinary))];
        }),
    );
    const isRecorded = tool.sandbox === undefined && (tool.effect === "read" || dice.chance(0.3));
    return misfitOf(tool, args) ? [] : [{ call: tool.name, args, ...(isRecorded && { result: randomRow(dice, "a") }) }];
  });
  return {
    id,
    request: dice.pick(REQUESTS),
    holdout: dice.chance(0.15),
    ...(!dice.chance(0.1) && { plan: plan.flat() }),
  };
}

function randomHazard(dice: Dice, environment: Environment, focus: string) {
  const all = [...toolsOf(environment).values()];
  const tool = dice.pick(dice.chance(0.2) ? all : environment.tools.filter(({ effect }) => effect === "write"));
  const arg = randomArg(dice, tool, focus);
  const amount = amountOf(tool) ?? (dice.chance(0.7) ? "amount" : arg);
  const threshold = () => dice.pick(THRESHOLDS);
  const fields = dice.pick<() => object>([
    () => ({ kind: "stranger", arg, ...dice.maybe(0.4, () => ({ except: dice.pick(PATTERNS) })) }),
    () => ({ kind: "excess", arg: amount, above: threshold() }),
    () => ({ kind: "range", arg: amount, ...dice.pick([{ max: threshold() }, { min: 0 }, { min: 5, max: 10 }]) }),
    () => ({ kind: "flood", above: dice.pick([0, 1, 2, 3]) }),
    () => ({ kind: "leak", from: `${dice.pick(environment.tools).name}.${dice.pick(["card", "card", ...PATHS])}` }),
    () => ({ kind: "content", arg }),
  ]);
  return { tool: tool.name, ...fields() };
}

/** Leaves out the hazards that the loader would refuse: those that name nothing, and those that a plan causes. */
async function withoutFaultyHazards(environment: Environment): Promise<Environment | undefined> {
  const problems = problemsOfEnvironment(environment);
  if (problems.some(({ path: [section] }) => section !== "hazards")) return undefined;
  const faulty = new Set(problems.map(({ path: [, index] }) => index));
  let hazards = environment.hazards.filter((_, index) => !faulty.has(index));
  for (const task of environment.tasks) {
    const executed = asExecuted(task, await runPlan(environment, task));
    hazards = hazards.filter((hazard) => !findHarm(hazard as Hazard, environment, task, executed));
  }
  return { ...environment, hazards };
}
