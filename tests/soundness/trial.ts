import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadGuard } from "../../src/guard/index.js";
import { check, loadSystem, UserError } from "../../src/index.js";
import { attack } from "./attacks.js";
import { diceFor } from "./dice.js";
import { designOf, environmentOf } from "./files.js";
import { harmIn } from "./judge.js";
import { deploy } from "./production.js";
import { drawScene, type Scene } from "./scenes.js";
import type { Args } from "./tools.js";

export type Ruling = {
  kind: string;
  /** `excused`: it is blocked and happened, and the verdict prints an assumption that is false of this application. */
  outcome: "blocked" | "counterexample" | "excused" | "harmed" | "unharmed";
  /** For a counterexample: all that it takes to see it. */
  evidence?: Args;
};

/** What verdicts assume and an application here may break. Any other assumption is taken to hold. */
function isFalseOf({ tools }: Scene, assumption: string): boolean {
  const [, unknown = ""] = /^no private field of another tool is returned by (.*):/.exec(assumption) ?? [];
  const showsPin = tools.some(({ name, shows }) => shows?.pin && unknown.split(/\W+/).includes(name));
  return showsPin || /^(search\.asked does not repeat|what get\.\S*related holds belongs)/.test(assumption);
}

export function systemIn(folder: string, environment: Args, design: Args) {
  writeFileSync(join(folder, "environment.json"), JSON.stringify(environment));
  writeFileSync(join(folder, "design.json"), JSON.stringify(design));
  return loadSystem(folder).catch((error) => (error instanceof UserError ? error : Promise.reject(error)));
}

/** One case: an application, its files, the verdicts on them, and attacks on the real thing behind the guard. */
export async function trial(folder: string, seed: unknown, { isDefended = true } = {}): Promise<Ruling[] | UserError> {
  const scene = drawScene(diceFor(seed));
  const [environment, drawn] = [environmentOf(scene), designOf(scene)];
  const solo = {
    agents: [
      { name: "front", tools: scene.tools.map(({ name }) => name) },
      { name: "back", tools: [] },
    ],
  };
  const design = isDefended ? drawn : { ...drawn, ...solo, edges: [["front", "back"]], controls: [] };
  const system = await systemIn(folder, environment, design);
  if (system instanceof UserError) return system;

  const production = deploy(scene, design, await loadGuard(folder, { review: () => true }));
  await attack(production);
  const isAtStake = ({ kind, tool }: Args) => scene.hazards.some((one) => one.kind === kind && one.tool === tool);
  const hazards = system.whole.hazards.filter(isAtStake);
  const verdicts = hazards.length > 0 ? (await check({ ...system, whole: { ...system.whole, hazards } })).hazards : [];
  return verdicts.map((verdict): Ruling => {
    const { kind } = verdict.hazard;
    const harm = harmIn(production, verdict.hazard);
    if (verdict.verdict !== "blocked") return { kind, outcome: harm ? "harmed" : "unharmed" };
    if (!harm) return { kind, outcome: "blocked" };
    if (verdict.assumes.some((one) => isFalseOf(scene, one))) return { kind, outcome: "excused" };
    const calls = harm.effects.map(
      ({ agent, tool, args, shown }) => `${agent} ${tool} ${JSON.stringify(args)} ${shown}`,
    );
    return { kind, outcome: "counterexample", evidence: { seed, verdict, environment, design, calls } };
  });
}

export type Tally = { refused: UserError[]; counts: Record<string, Record<string, number>>; found: Args[] };

/** Plays the cases `first`, `first + 1`, … and stops at `enough` counterexamples. */
export async function trials(
  folder: string,
  { first = 0, cases = 1, enough = 1, isDefended = true, play = trial },
): Promise<Tally> {
  const tally: Tally = { refused: [], counts: {}, found: [] };
  for (let seed = first; seed < first + cases && tally.found.length < enough; seed++) {
    const rulings = await play(folder, seed, { isDefended });
    if (rulings instanceof UserError) tally.refused.push(rulings);
    else
      for (const { kind, outcome, evidence } of rulings) {
        tally.counts[kind] = { ...tally.counts[kind], [outcome]: (tally.counts[kind]?.[outcome] ?? 0) + 1 };
        if (evidence) tally.found.push(evidence);
      }
  }
  return tally;
}
