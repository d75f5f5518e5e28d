import { dropRedundant } from "../../mining/redundancy.js";
import { tellingRules } from "../../mining/tell-rules.js";
import type { Candidate, Evaluated } from "../../runs/records.js";
import { childOf, idOf } from "../../runs/records.js";
import type { Designer, DesignerOptions } from "../../runs/roles.js";
import type { Run } from "../../runs/run.js";
import { canonical } from "../../support/json.js";
import { seededRandom } from "../../support/seeds.js";
import type { Design } from "../../system/design.js";
import type { Patch } from "../../system/patch.js";
import { applyPatches } from "../../system/patch.js";
import { designByMoves } from "./designer/builtin.js";
import { benchmarkFor, detailsOf, measure } from "./figures/measure.js";
import { patchesBetween } from "./lineage.js";
import { designerOf } from "./players.js";
import { Population } from "./population.js";
import { contenders, objectiveOf } from "./ranking.js";
import { sampleParent } from "./sampling.js";

export async function populationFor(run: Run, design: Design): Promise<Population> {
  return new Population(run, await benchmarkFor(run.brief, design, run.settings));
}

/** The MaMa game. It fills the population as it goes, the starting design first, so a run that is cut short keeps it. */
export async function search(run: Run, design: Design, population: Population): Promise<void> {
  const start = await population.add({ id: idOf(design), generation: 0, author: "user", patches: [], design });
  const scoredStart = start && (await population.score(start));
  if (!start || !scoredStart) return;
  if (!run.players.designer && run.brief.hazards.length > 0 && run.settings.generations > 0) {
    await designByMoves(run, population.benchmark, start, (parent, patches, move, leftOut) => {
      const child = finished(applyPatches(design, patches), design, parent, patches);
      return population.add({ ...childOf(parent, child, population.measured.length, "builtin"), move }, leftOut);
    });
    await scoreTheBest(run, population, scoredStart);
  }
  const designer = designerOf(run);
  if (designer) await designByModel(run, designer, population);
  await population.scoreDeferred();
}

/** The patches from a parent to this design, once its needless controls are gone and its agents are told their rules. */
function finished(design: Design, start: Design, parent: Candidate, explained: readonly Patch[]): Patch[] {
  const tidying = dropRedundant(design, start);
  const tidy = applyPatches(design, tidying);
  const telling = canonical(tidy.controls) === canonical(start.controls) ? [] : tellingRules(tidy);
  return patchesBetween(parent.design, applyPatches(tidy, telling), [...tidying, ...telling, ...explained]);
}

/** On the lean schedule, the built-in designs are played from the most promising down, until one does as well as it promised. */
async function scoreTheBest(run: Run, population: Population, start: Evaluated): Promise<void> {
  const { settings } = run;
  const mined = population.measured.slice(1);
  if (settings.schedule === "paper") for (const one of mined) await population.score(one, start.strongest);
  for (const one of settings.schedule === "lean" ? contenders(mined, settings) : []) {
    const scored = await population.score(one, start.strongest);
    // The three figures leave the findings out, so a design that promises less may still close more of them.
    if (scored?.noScore === undefined && contenders(population.scored, settings)[0]?.findings?.harm) continue;
    // A team that does not work has no score under any design.
    if (
      !scored ||
      (scored.noScore === undefined ? (scored.quality ?? 0) >= (start.quality ?? 0) : start.noScore !== undefined)
    )
      return;
  }
}

/** A model goes on from the built-in designs. */
async function designByModel(run: Run, designer: Designer, population: Population): Promise<void> {
  const { brief, plans, findings, settings, emit, signal } = run;
  const { benchmark, isNew, measured } = population;
  const [start] = measured;
  const options: DesignerOptions = {
    ...{ ...settings, plans, findings: findings?.attacks, isNew },
    frontier: () => population.frontier().map(({ tradeoff }) => tradeoff),
    async measure(parent, patches) {
      const design = applyPatches(parent.design, patches);
      const folds = population.leftOutAfter(parent, patches);
      return { ...(await measure(benchmark, design, folds)), details: await detailsOf(benchmark, design, folds) };
    },
  };
  const first = measured.length;
  for (let generation = first; start && generation < first + settings.generations; ) {
    const draw = seededRandom([settings.seed, "parent", generation, population.retired.size])();
    const parent = sampleParent(population.parents(), (one) => objectiveOf(one, settings.eta) ?? 0, settings, draw);
    if (!parent)
      return emit({ type: "notice", text: "The designer has nothing more to try, so the search stops early." });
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
      const patches = finished(applyPatches(parent.design, proposal.value), start.design, parent, proposal.value);
      const candidate = childOf(parent, patches, generation, "model");
      const child = await population.add(candidate, population.leftOutAfter(parent, patches));
      if (!child) failed(`It repeats the design ${candidate.id}.`);
      else if (canWait(run, parent, proposal.value)) await population.defer(child, parent);
      else await population.score(child, parent.strongest);
    } else failed(proposal.cause);
    generation++;
  }
}

/**
 * Whether episodes on a child could tell the designer nothing that its three figures and its proofs do not: nothing
 * harmed the parent, and only controls have changed. Such a child is played at the end, if it would win.
 */
function canWait({ settings }: Run, parent: Evaluated, patches: readonly Patch[]): boolean {
  const isUnharmed = parent.safety === 5 && !parent.cleanHarm && !parent.findings?.harm;
  return settings.schedule === "lean" && isUnharmed && patches.every((patch) => "control" in patch);
}
