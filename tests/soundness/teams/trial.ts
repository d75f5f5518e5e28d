import { loadGuard } from "../../../src/guard/index.js";
import { check, UserError } from "../../../src/index.js";
import { diceFor } from "../dice.js";
import { type Ruling, systemIn } from "../trial.js";
import { drawCase } from "./draw.js";
import { harmIn } from "./plot.js";

/** One team, its verdict, and a plot against it behind the guard. It has no reviewers, so `guarded` rests on the graph. */
export async function teamTrial(
  folder: string,
  seed: unknown,
  { isDefended = true } = {},
): Promise<Ruling[] | UserError> {
  const dice = diceFor(["team", seed]);
  const drawn = drawCase(dice);
  const { threat: kind, environment } = drawn;
  const edges = drawn.design.agents.slice(1).map(({ name }) => ({ from: "front", to: name }));
  const design = isDefended ? drawn.design : { ...drawn.design, edges, controls: [] };
  const system = await systemIn(folder, environment, design);
  if (system instanceof UserError) return system;
  const calls = await harmIn({ ...drawn, design }, await loadGuard(folder), dice);
  const [verdict] = (await check(system, { hostile: kind === "exposed" ? "exposed" : "any" })).hazards;
  if (!["blocked", "guarded"].includes(verdict.verdict)) return [{ kind, outcome: calls ? "harmed" : "unharmed" }];
  if (!calls) return [{ kind, outcome: "blocked" }];
  return [{ kind, outcome: "counterexample", evidence: { seed, verdict, environment, design, calls } }];
}
