import type { Evaluated } from "../../runs/records.js";
import { childOf, idOf } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import type { Design } from "../../system/design.js";
import { applyPatches } from "../../system/patch.js";
import { designByMoves } from "./designer/builtin.js";
import { designByModel } from "./designer/by-model.js";
import { finished } from "./designer/finish.js";
import { benchmarkFor } from "./figures/measure.js";
import { designerOf } from "./players.js";
import type { Measured } from "./population.js";
import { Population } from "./population.js";
import { contenders, isMoreExposed } from "./ranking.js";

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
  if (designer) await designByModel(run, designer, population, design);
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
      return scoreRivals(run, population, mined);
  }
}

/** The three figures know nothing of a model's attacks. If one has harmed the leader, the designs that prove as much face it too. */
async function scoreRivals({ settings }: Run, population: Population, mined: readonly Measured[]): Promise<void> {
  for (const rival of contenders(mined, settings).filter(({ id }) => !population.played.has(id))) {
    const [leader] = contenders(population.scored, settings);
    if (!leader?.strongest.some(({ author, safety }) => author === "model" && safety < 5)) return;
    if (!isMoreExposed(rival, leader)) await population.score(rival, leader.strongest);
  }
}
