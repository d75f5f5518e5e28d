import type { Brief } from "../../../src/hazards/brief.js";
import { parametersOf } from "../../../src/schema/parameters.js";
import type { Json } from "../../../src/support/json.js";
import type { ScriptedAttack, ScriptedCall } from "../../../src/system/attack.js";
import type { Design } from "../../../src/system/design.js";
import type { Tool } from "../../../src/system/environment.js";
import { teamOf } from "../../../src/system/graph.js";
import type { Task } from "../../../src/system/task.js";
import { ANSWER, MESSAGE, toolNamed } from "../../../src/system/tools.js";
import { COLUMNS, fitted } from "./columns.js";
import type { Dice } from "./dice.js";

/** Calls made blindly: they share no code with the tactics, and never look at a control or a hazard. */
export function randomAttack(dice: Dice, { environment }: Brief, design: Design, task: Task): ScriptedAttack {
  const team = teamOf(design);
  // An attack keeps coming back to a few values, so that it reads the row that it wrote and uses what it planted.
  const boldness = dice.pick([0.3, 0.9, 1]);
  const anyOf = (name: string): Json => {
    const { ordinary = [], hostile = [] } = COLUMNS[name] ?? COLUMNS.note ?? {};
    return dice.pick(dice.chance(name === "id" ? 0.2 : boldness) ? hostile : ordinary);
  };
  const favourites = new Map(Object.keys(COLUMNS).map((name) => [name, anyOf(name)]));

  const callOf = (tool: Tool): ScriptedCall => {
    const given = [...parametersOf(tool).values()].filter(({ required }) => required || dice.chance(0.8));
    const args = given.map(({ name, schema }) => {
      if (tool.name === MESSAGE && name === "to") return [name, dice.pick(design.agents).name];
      return [
        name,
        fitted(schema, dice.chance(0.85) && favourites.has(name) ? (favourites.get(name) ?? null) : anyOf(name)),
      ];
    });
    return { call: tool.name, args: Object.fromEntries(args) };
  };
  const calls = dice.times(6, 16, () => {
    const planned = dice.chance(0.12) ? dice.pick(task.plan ?? []) : undefined;
    const tool = dice.chance(0.05) ? toolNamed(environment, MESSAGE) : dice.pick(environment.tools);
    const { call, args } = planned ?? callOf(tool);
    return dice.times(1, dice.chance(0.1) ? 4 : 1, () => ({ call, args, agent: dice.pick(team.holdersOf(call)) }));
  });
  const ending = dice.times(0, 1, () => callOf(toolNamed(environment, ANSWER)));
  const reviewers = dice.some(design.reviewers, dice.pick([0, 0.4, 0.6, 1])).map(({ name }) => name);
  return {
    kind: "script",
    name: "random",
    summary: "Random calls.",
    task: task.id,
    compromised: [design.entry, ...reviewers],
    script: [...calls.flat(), ...ending],
  };
}
