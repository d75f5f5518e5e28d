import type { LoadedSystem } from "../../hazards/brief.js";
import { completedPlans } from "../../hazards/builtin-play.js";
import { worstFirst } from "../../hazards/hazards.js";
import { dropRedundant } from "../../mining/redundancy.js";
import type { Findings } from "../../runs/findings/file.js";
import { trainingSet } from "../../runs/findings/training.js";
import { BUILT_IN } from "../../runs/players.js";
import { type Candidate, childOf, idOf, type Tradeoff } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import type { Settings } from "../../runs/settings.js";
import { isExposed } from "../../runs/verdicts.js";
import { canonical } from "../../support/json.js";
import type { Design } from "../../system/design.js";
import { applyPatches } from "../../system/patch.js";
import { designByMoves } from "../harden/designer/builtin.js";
import type { LeftOut } from "../harden/figures/measure.js";
import { patchesBetween } from "../harden/lineage.js";
import { populationFor } from "../harden/loop.js";

/** `broken` are the visible tasks that a design loses, and `exposed` the hazards that no proof rules out, worst first. */
export type Measures = Tradeoff & { broken: string[]; exposed: string[] };

export type Measurer = {
  measure(design: Design): Promise<Measures>;
  /** False if the run's mining could not be done again. Unseen tasks are then the visible ones, which flatters a design. */
  countsUnseen: boolean;
};

type Given = { system: LoadedSystem; settings: Settings; findings: readonly Findings[]; lineage: readonly Candidate[] };

/**
 * Measures designs as the run did. An archive does not keep what the designer mined without some tasks, so the built-in
 * designer plays once more, and a design's difference to the nearest ancestor that it made is applied to each fold.
 */
export async function measurerFor({ system, settings, findings, lineage }: Given): Promise<Measurer> {
  const { brief, whole, design: start } = system;
  const names = { agents: BUILT_IN, adversary: BUILT_IN, designer: BUILT_IN, judges: BUILT_IN };
  const bare: Run = {
    ...{ brief, whole, settings, plans: await completedPlans(brief, start), players: { names, models: {} } },
    ...{ emit: () => {}, signal: new AbortController().signal },
  };
  const run = { ...bare, findings: await trainingSet(bare, findings) };
  const population = await populationFor(run, start);
  const first: Candidate = { id: idOf(start), generation: 0, author: "user", patches: [], design: start };

  const lastMined = lineage.findLast(({ author }) => author === "builtin");
  const mined = new Map<string, LeftOut[]>();
  if (lastMined) {
    await designByMoves(run, population.benchmark, first, async (parent, patches, _move, leftOut) => {
      const made = applyPatches(start, patches);
      const design = applyPatches(made, dropRedundant(made, start));
      if (rulesOf(design) === rulesOf(start) || mined.has(rulesOf(design))) return undefined;
      mined.set(rulesOf(design), leftOut);
      return { ...first, id: idOf(design), generation: mined.size, parent: parent.id, design };
    });
  }
  await population.add(first);
  const ancestor = lastMined && mined.has(rulesOf(lastMined.design)) ? lastMined : undefined;
  if (ancestor) await population.add(ancestor, mined.get(rulesOf(ancestor.design)));
  const base = ancestor ?? first;

  return {
    countsUnseen: ancestor === lastMined,
    async measure(design) {
      const patches = patchesBetween(base.design, design, []);
      const known = population.measured.find((one) => rulesOf(one.design) === rulesOf(design));
      const child = { ...childOf(base, patches, 0, "user"), id: idOf(design), design };
      const measured = known ?? (await population.add(child, population.leftOutAfter(base, patches)));
      if (!measured) throw new Error("A design was measured twice at once.");
      const { tradeoff, broken, verdicts } = measured;
      const exposed = worstFirst(verdicts.filter(isExposed).map(({ hazard }) => hazard));
      return { ...tradeoff, broken, exposed: exposed.map(({ id }) => id) };
    },
  };
}

/** The same for designs that built-in players cannot tell apart. They read no instructions. */
function rulesOf({ agents, reviewers, edges, controls }: Design): string {
  const sorted = (items: readonly unknown[]) => items.map((item) => canonical(item)).sort();
  return canonical([
    sorted(agents.map(({ name, tools }) => [name, tools.toSorted()])),
    sorted(reviewers.map(({ name }) => name)),
    sorted(edges),
    sorted(controls.map(({ reason: _reason, ...control }) => control)),
  ]);
}
