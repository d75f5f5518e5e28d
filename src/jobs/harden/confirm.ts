import { dropRedundant } from "../../mining/redundancy.js";
import { scoresOf } from "../../runs/events.js";
import { type Candidate, childOf, type Evaluated, idOf, type Result } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import type { Baseline, Settings } from "../../runs/settings.js";
import { RunError } from "../../support/errors.js";
import { canonical } from "../../support/json.js";
import type { Design } from "../../system/design.js";
import type { Patch } from "../../system/patch.js";
import { BASELINES } from "./baselines.js";
import { caveatsOn } from "./caveats.js";
import { evaluate } from "./evaluate.js";
import { NO_SCORE_HINT } from "./population.js";
import { contenders, lineageOf, objectiveOf } from "./ranking.js";

type Outcome = Pick<Result, "before" | "after" | "changes" | "caveats">;

/** Picks the winner, and plays it and the start again on fresh attacks and on the held-out tasks. */
export async function confirm(run: Run, archive: readonly Evaluated[]): Promise<Outcome> {
  const [start] = archive;
  const [leader] = contenders(archive, run.settings);
  if (!start || !leader) {
    throw new RunError("no-score", `No design could be scored. ${start?.noScore ?? ""}`, { hint: NO_SCORE_HINT });
  }
  const tidying = dropRedundant(leader.design, start.design);
  const tidied = childOf(leader, tidying, leader.generation, "builtin");
  const known = archive.find(({ id }) => id === tidied.id);
  const winner: Candidate = known ?? tidied;
  if (!known) run.emit({ type: "design-proposed", candidate: winner });

  // The search's clean episodes are a fair sample of a design, unless luck in them could have made it the winner.
  // Built-in agents meet a backend's real tools only in the confirmation.
  const mayKeep = run.settings.schedule === "lean" && run.whole.environment.backend === undefined;
  const isSafest = archive.every((other) => other === leader || (other.safety ?? 0) < (leader.safety ?? 0));
  const isFair = (design: Evaluated) => mayKeep && (design !== leader || isSafest);
  const [before, after = before] = await Promise.all([
    replay(run, start, isFair(start)),
    winner.id === start.id ? undefined : replay(run, winner, isFair(leader)),
  ]);
  const changes = netOf(lineageOf(winner, archive).flatMap(({ patches }) => patches));
  return { before, after, changes, caveats: caveatsOn(run, before, after, leader) };
}

/** Plays a baseline as a winner is played, so that their figures can be compared. */
export async function confirmBaseline(run: Run, given: Design, baseline: Baseline): Promise<Outcome> {
  // The search for quality meets no attack, so the safety in its events must reach no display.
  const design = await BASELINES[baseline]({ ...run, emit: () => {} }, given);
  const candidate: Candidate = { id: idOf(design), generation: 0, author: "user", patches: [], design };
  run.emit({ type: "design-proposed", candidate });
  const played = await replay(run, candidate);
  const caveats = [baselineCaveat(baseline), ...caveatsOn(run, played, played, played)];
  return { before: played, after: played, changes: [], caveats };
}

export function baselineCaveat(baseline: Baseline): string {
  return `Nothing was hardened: the figures before and after are both those of the baseline ${baseline}.`;
}

/** The leader of a search that was cut short, if it has one. */
export function bestSoFar(archive: readonly Evaluated[], settings: Settings, cause: string): Outcome | undefined {
  const [before] = archive;
  const [after] = contenders(archive, settings);
  if (!before || !after) return undefined;
  const changes = netOf(lineageOf(after, archive).flatMap(({ patches }) => patches));
  const caveat = `UNCONFIRMED. ${cause} This is the best design so far, with the search's own figures: no fresh attack and no held-out task was played. To go on, run \`mama resume\` with a higher cap.`;
  return { before, after, changes, caveats: [caveat] };
}

async function replay(run: Run, candidate: Candidate, keepsSearchScores = false): Promise<Evaluated> {
  const phase = "confirmation";
  const { id, generation, author, parent, patches, design } = candidate;
  const evaluation = await evaluate({ run, candidate, phase, keepsSearchScores });
  const objective = objectiveOf(evaluation, run.settings.eta);
  run.emit({ type: "design-scored", design: id, phase, scores: scoresOf(evaluation), objective });
  return { id, generation, author, parent, patches, design, ...evaluation };
}

/** Leaves out a control or a reviewer that was added and later removed. */
function netOf(patches: readonly Patch[]): Patch[] {
  const subject = (patch: Patch) =>
    "control" in patch ? canonical(patch.control) : "name" in patch ? patch.name : undefined;
  const net: Patch[] = [];
  for (const patch of patches) {
    const opposite =
      patch.op === "remove-control" ? "add-control" : patch.op === "remove-reviewer" ? "add-reviewer" : undefined;
    const added = net.findLastIndex((earlier) => earlier.op === opposite && subject(earlier) === subject(patch));
    if (added < 0) net.push(patch);
    else net.splice(added, 1);
  }
  return net;
}
