import { leastPrivilege } from "../../mining/least-privilege.js";
import { childOf, type Evaluated, idOf } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import { seededRandom } from "../../support/seeds.js";
import type { Design } from "../../system/design.js";
import { designerOf } from "./players.js";
import { Population } from "./population.js";
import { objectiveOf } from "./ranking.js";
import { sampleParent } from "./sampling.js";

/** The MaMa game. It fills `archive` as it goes, the starting design first, so a run that is cut short keeps it. */
export async function search(run: Run, design: Design, archive: Evaluated[] = []): Promise<Evaluated[]> {
  const { brief, plans, findings, settings, players, emit, signal } = run;
  const designer = designerOf(run);
  const population = new Population(run, archive);
  const author = players.names.designer === "builtin" ? "builtin" : "model";
  const commission = { ...settings, plans, findings: findings?.attacks, isNew: population.isNew };

  await population.enter({ id: idOf(design), generation: 0, author: "user", patches: [], design });
  const [start] = archive;
  const revocations = leastPrivilege(brief, design);
  if (start && revocations.length > 0) await population.enter(childOf(start, revocations, 0, "builtin"), start);

  for (let generation = 1; generation <= settings.generations; ) {
    const draw = seededRandom([settings.seed, "parent", generation, population.retired.size])();
    const parent = sampleParent(population.parents(), (one) => objectiveOf(one, settings.eta) ?? 0, settings, draw);
    if (!parent) break;

    const call = { sample: `${settings.seed}/design-${generation}`, signal };
    const proposal = await designer(brief, parent, commission, call);
    if (proposal.kind === "proposed")
      await population.enter(childOf(parent, proposal.value, generation++, author), parent);
    else if (proposal.kind === "exhausted") population.retire(parent);
    else emit({ type: "proposal-failed", generation: generation++, parent: parent.id, cause: proposal.cause });
  }
  return archive;
}
