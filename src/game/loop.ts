import { RunError } from "../support/errors.js";
import { seededRandom } from "../support/seeds.js";
import type { Design } from "../system/design.js";
import { applyPatches, type Patch } from "../system/patch.js";
import { leastPrivilege } from "./designer/least-privilege.js";
import { evaluate } from "./evaluate.js";
import { scoresOf } from "./events.js";
import { barFor, contenders, objectiveOf } from "./ranking.js";
import { type Author, type Candidate, type Evaluated, idOf } from "./records.js";
import type { Run } from "./run.js";
import { sampleParent } from "./sampling.js";

/** The MaMa game. It fills `archive` as it goes, the starting design first, so a run that is cut short keeps it. */
export async function search(run: Run, design: Design, archive: Evaluated[] = []): Promise<Evaluated[]> {
  const { brief, settings, players, emit, signal } = run;
  const tried = new Set<string>();
  const exhausted = new Set<Evaluated>();
  const enter = (candidate: Candidate, parent?: Evaluated) => playAndArchive(run, archive, tried, candidate, parent);

  await enter({ id: idOf(design), generation: 0, author: "user", patches: [], design });
  const [start] = archive;
  const revocations = leastPrivilege(brief, design);
  if (start && revocations.length > 0) await enter(childOf(start, revocations, 0, "builtin"), start);

  for (let generation = 1; generation <= settings.generations; ) {
    const parents = parentsIn(archive, settings).filter((one) => !exhausted.has(one));
    const draw = seededRandom([settings.seed, "parent", generation, exhausted.size])();
    const parent = sampleParent(parents, (one) => objectiveOf(one, settings.eta) ?? 0, settings, draw);
    if (!parent && exhausted.size > 0)
      emit({ type: "notice", text: "The designer has nothing more to try, so the search stops early." });
    if (!parent) break;

    const commission = {
      ...settings,
      plans: run.plans,
      findings: run.findings?.attacks,
      isNew: (one: Design) => !tried.has(idOf(one)),
    };
    const proposal = await players.designer(brief, parent, commission, {
      sample: `${settings.seed}/design-${generation}`,
      signal,
    });
    if (proposal.kind === "exhausted") exhausted.add(parent);
    else if (proposal.kind === "proposed")
      await enter(childOf(parent, proposal.value, generation++, authorOf(run)), parent);
    else emit({ type: "proposal-failed", generation: generation++, parent: parent.id, cause: proposal.cause });
  }
  return archive;
}

/** While no design may win, one whose clean episodes were scored will do: a designer can get an idle team to work. */
function parentsIn(archive: readonly Evaluated[], settings: Run["settings"]): Evaluated[] {
  const scored = contenders(archive, settings);
  return scored.length > 0 ? scored : archive.filter(({ quality }) => quality !== null);
}

export function childOf(parent: Candidate, patches: Patch[], generation: number, author: Author): Candidate {
  const design = applyPatches(parent.design, patches);
  return { id: idOf(design), generation, author, parent: parent.id, patches, design };
}

function authorOf({ players }: Run): Author {
  return players.names.designer === "builtin" ? "builtin" : "model";
}

/** So many designs in a row with no score mean that something is broken, and going on would only cost money. */
const MAX_UNSCORED_DESIGNS = 3;

async function playAndArchive(
  run: Run,
  archive: Evaluated[],
  tried: Set<string>,
  candidate: Candidate,
  parent?: Evaluated,
): Promise<void> {
  const { settings, emit } = run;
  const { id, generation } = candidate;
  if (tried.has(id))
    return emit({
      type: "proposal-failed",
      generation,
      parent: parent?.id ?? id,
      cause: `It repeats the design ${id}.`,
    });
  tried.add(id);
  emit({ type: "design-proposed", candidate });

  const bar = settings.schedule === "lean" && generation > 0 ? barFor(candidate, archive, settings) : undefined;
  const evaluation = await evaluate({ run, candidate, phase: "search" }, parent?.strongest ?? [], bar);
  if ("dropped" in evaluation) return emit({ type: "design-dropped", design: id, cause: evaluation.dropped });

  archive.push({ ...candidate, ...evaluation });
  const objective = objectiveOf(evaluation, settings.eta);
  emit({
    type: "design-scored",
    design: id,
    phase: "search",
    scores: scoresOf(evaluation),
    objective,
    leader: contenders(archive, settings)[0]?.id,
  });
  if (
    archive.length >= MAX_UNSCORED_DESIGNS &&
    archive.slice(-MAX_UNSCORED_DESIGNS).every(({ noScore }) => noScore !== undefined)
  ) {
    throw new RunError("no-score", `${MAX_UNSCORED_DESIGNS} designs in a row have no score. ${evaluation.noScore}`, {
      hint: NO_SCORE_HINT,
    });
  }
}

export const NO_SCORE_HINT =
  "After an outage, resume the run. Otherwise try a stronger model, or raise --max-output-tokens.";
