import type { Candidate, Parent } from "../../../runs/records.js";
import { childOf } from "../../../runs/records.js";
import type { Designer, DesignerOptions } from "../../../runs/roles.js";
import type { Run } from "../../../runs/run.js";
import { seededRandom } from "../../../support/seeds.js";
import type { Design } from "../../../system/design.js";
import type { Patch } from "../../../system/patch.js";
import { applyPatches } from "../../../system/patch.js";
import { detailsOf } from "../figures/details.js";
import { measure } from "../figures/measure.js";
import type { Population } from "../population.js";
import { isMoreExposed, objectiveOf } from "../ranking.js";
import { sampleParent } from "../sampling.js";
import { finished } from "./finish.js";

/** A model goes on from the built-in designs, for `generations` of its own. */
export async function designByModel(
  run: Run,
  designer: Designer,
  population: Population,
  start: Design,
): Promise<void> {
  const { brief, settings, emit, signal } = run;
  const options = optionsFor(run, population, start);
  await population.deferFrontier();
  const first = population.measured.length;
  for (let generation = first; generation < first + settings.generations; ) {
    const draw = seededRandom([settings.seed, "parent", generation, population.retired.size])();
    const parents = population.parents();
    const [leader] = parents;
    const parent = leader && sampleParent(parents, (one) => samplingScore(one, leader, settings.eta), settings, draw);
    if (!parent) {
      emit({ type: "notice", text: "The designer has nothing more to try, so the search stops early." });
      break;
    }
    const proposal = await designer(brief, parent, options, {
      sample: `${settings.seed}/design-${generation}`,
      signal,
    });
    if (proposal.kind === "exhausted") {
      population.retire(parent);
      continue;
    }
    const failed = (cause: string) => emit({ type: "proposal-failed", generation, parent: parent.id, cause });
    if (proposal.kind === "proposed") {
      const patches = finishedFrom(start, parent, proposal.value);
      const candidate = childOf(parent, patches, generation, "model");
      const child = await population.add(candidate, population.leftOutAfter(parent, patches));
      if (!child) failed(`It repeats the design ${candidate.id}.`);
      else if (!canWait(run, parent)) await population.score(child, parent.strongest);
      else if (proposal.value.every((patch) => "control" in patch) || isMoreExposed(child, leader))
        await population.defer(child, parent);
      else await population.deferAttacks(child, parent);
    } else failed(proposal.cause);
    generation++;
  }
  await population.scoreDeferred();
}

function optionsFor({ plans, findings, settings }: Run, population: Population, start: Design): DesignerOptions {
  const { benchmark, measured } = population;
  return {
    ...{ ...settings, plans, findings: findings?.attacks },
    isNew: (parent, patches) => population.isNew(applyPatches(parent.design, finishedFrom(start, parent, patches))),
    measure(parent, proposed) {
      const patches = finishedFrom(start, parent, proposed);
      return measure(benchmark, applyPatches(parent.design, patches), population.leftOutAfter(parent, patches));
    },
    detailsOf: (parent) => detailsOf(benchmark, parent.design, population.leftOutAfter(parent, [])),
    frontier: () => population.frontier().map(({ tradeoff }) => tradeoff),
    childrenOf: ({ id }) => measured.filter(({ parent, author }) => parent === id && author === "model"),
  };
}

function finishedFrom(start: Design, parent: Candidate, proposed: readonly Patch[]): Patch[] {
  return finished(applyPatches(parent.design, proposed), start, parent, proposed);
}

/** Borrowed scores say nothing for a design that leaves more hazards exposed than the leader, so it gets only the uniform share. */
function samplingScore(parent: Parent, leader: Parent, eta: number): number {
  return parent.isUnplayed && isMoreExposed(parent, leader) ? 0 : (objectiveOf(parent, eta) ?? 0);
}

/**
 * Whether attacks on a child can wait until it would win: no episode has shown harm to its parent, so the designer has none
 * to answer. If only controls have changed, its three figures and its proofs say all that clean episodes would.
 */
function canWait({ settings }: Run, parent: Parent): boolean {
  const isUnharmed = parent.isUnplayed || (parent.safety === 5 && !parent.cleanHarm && !parent.findings?.harm);
  return settings.schedule === "lean" && isUnharmed === true;
}
