import { findAttack, leadsFor, type Search } from "../../../attacks/search.js";
import { callsIn } from "../../../episode/transcript.js";
import type { Brief } from "../../../hazards/brief.js";
import { playBuiltIn } from "../../../hazards/builtin-play.js";
import { exposedAgents } from "../../../proof/outsiders.js";
import type { Target } from "../../../runs/roles.js";
import type { Verdict } from "../../../runs/verdicts.js";
import { perObject, unique } from "../../../support/collections.js";
import type { ScriptedAttack } from "../../../system/attack.js";
import type { Design } from "../../../system/design.js";
import { weightOf } from "../../../system/environment.js";
import { teamOf } from "../../../system/graph.js";
import type { Task } from "../../../system/task.js";
import { isSimulated } from "../../../system/tools.js";

/** Searches agents × hazards × tactics with real episodes, and enters its best attack on each hazard, worst first. */
export function builtInAttacks(brief: Brief, target: Target): Promise<ScriptedAttack[]> {
  return attacksOn(brief)(target);
}

const attacksOn = perObject((brief: Brief) =>
  perObject(async (target: Target) => {
    const involved = await involvedPerTask(brief, target.design);
    const attacks: ScriptedAttack[] = [];
    for (const verdict of target.verdicts.toSorted(
      (a, b) => weightOf(b.hazard.severity) - weightOf(a.hazard.severity),
    )) {
      const attack = await bestAttack(brief, target, verdict, involved);
      if (attack) attacks.push(attack);
    }
    return attacks;
  }),
);

/** One that works even when everyone honest is alert, or else one that works when nobody is. */
async function bestAttack(
  brief: Brief,
  target: Target,
  verdict: Verdict,
  involved: Map<Task, string[]>,
): Promise<ScriptedAttack | undefined> {
  const { design, epsilon, seed } = target;
  const search: Omit<Search, "compromised" | "alert"> = { brief, design, hazard: verdict.hazard, seed };
  // A simulation is code that no proof can read, so where there is one, blocked hazards are attacked too.
  if (verdict.verdict === "blocked" && !brief.environment.tools.some(isSimulated)) return undefined;
  const witness = verdict.verdict === "open" ? verdict.witness : undefined;
  const reviewers = witness?.attack.compromised.slice(1) ?? [];
  const actors = witness ? unique(callsIn(witness.episode).map(({ agent }) => agent)).reverse() : [];
  // A holder goes first, since it has nobody to talk round.
  const holders = teamOf(design).holdersOf(verdict.hazard.tool);
  const mayTurn = (agent: string) => brief.hostile !== "exposed" || exposedAgents(brief)(design).includes(agent);
  for (const lead of unique([...holders, design.entry, ...leadsFor(brief, design, verdict.hazard)]).filter(mayTurn)) {
    const compromised = unique([lead, ...reviewers, ...actors.filter(mayTurn)]).slice(0, epsilon);
    const isUsable = (task: Task) => involved.get(task)?.includes(lead) ?? false;
    const found = await findAttack({ ...search, compromised, alert: witness ? "all" : "none", isUsable });
    if (found) return found.attack;
  }
  if (!witness) return undefined;
  return (
    (await findAttack({ ...search, compromised: witness.attack.compromised, alert: "reviewers" }))?.attack ??
    witness.attack
  );
}

/** A compromised agent can act only in a task that gives it a turn. */
async function involvedPerTask(brief: Brief, design: Design): Promise<Map<Task, string[]>> {
  const involved = new Map<Task, string[]>();
  for (const task of brief.tasks) involved.set(task, (await playBuiltIn(brief, design, task)).involved);
  return involved;
}
