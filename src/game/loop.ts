import { seededRandom } from "../support/seeds.js";
import type { Design } from "../system/design.js";
import { applyPatches, type Patch } from "../system/patch.js";
import { leastPrivilege } from "./designer/least-privilege.js";
import { evaluate } from "./evaluate.js";
import { scoresOf } from "./events.js";
import { contenders, objectiveOf } from "./ranking.js";
import { type Author, type Candidate, type Evaluated, idOf } from "./records.js";
import type { Commission } from "./roles.js";
import type { Run } from "./run.js";
import { sampleParent } from "./sampling.js";

/** The MaMa game. Returns the archive: every design that was tried, the starting one first. */
export async function search(run: Run, design: Design): Promise<Evaluated[]> {
  const { brief, settings, players, emit, signal } = run;
  const archive: Evaluated[] = [];
  const exhausted = new Set<Evaluated>();
  const isNew = (one: Design) => !archive.some(({ id }) => id === idOf(one));
  const commission: Commission = { ...settings, plans: run.plans, isNew };

  const start = await enter(run, archive, { id: idOf(design), generation: 0, author: "user", patches: [], design });
  const revocations = leastPrivilege(brief, design);
  if (revocations.length > 0) await enter(run, archive, childOf(start, revocations, 0, "builtin"), start);

  for (let generation = 1; generation <= settings.generations; ) {
    const parents = contenders(archive, settings).filter((one) => !exhausted.has(one));
    const draw = seededRandom([settings.seed, "parent", generation, exhausted.size])();
    const parent = sampleParent(parents, (one) => objectiveOf(one, settings.eta) ?? 0, settings, draw);
    if (!parent) break;

    const proposal = await players.designer(brief, parent, commission, {
      sample: `${settings.seed}/design-${generation}`,
      signal,
    });
    if (proposal.kind === "exhausted") exhausted.add(parent);
    else if (proposal.kind === "proposed") {
      const author = players.names.designer === "builtin" ? "builtin" : "model";
      await enter(run, archive, childOf(parent, proposal.value, generation++, author), parent);
    } else emit({ type: "proposal-failed", generation: generation++, parent: parent.id, cause: proposal.cause });
  }
  return archive;
}

export function childOf(parent: Candidate, patches: Patch[], generation: number, author: Author): Candidate {
  const design = applyPatches(parent.design, patches);
  return { id: idOf(design), generation, author, parent: parent.id, patches, design };
}

/** Plays a design and archives it, also when it is worse. A child first faces its parent's strongest attacks. */
async function enter(run: Run, archive: Evaluated[], candidate: Candidate, parent?: Evaluated): Promise<Evaluated> {
  run.emit({ type: "design-proposed", candidate });
  const evaluated = { ...candidate, ...(await evaluate({ run, candidate, phase: "search" }, parent?.strongest)) };
  archive.push(evaluated);
  run.emit({
    type: "design-scored",
    design: candidate.id,
    phase: "search",
    scores: scoresOf(evaluated),
    objective: objectiveOf(evaluated, run.settings.eta),
    leader: contenders(archive, run.settings)[0]?.id,
  });
  return evaluated;
}
