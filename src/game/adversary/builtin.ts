import { callsIn } from "../../episode/transcript.js";
import { findAttack, type Search } from "../../proof/search.js";
import type { Verdict } from "../../proof/verdicts.js";
import type { Brief } from "../../scoring/brief.js";
import { playBuiltIn } from "../../scoring/builtin-play.js";
import { perObject, unique } from "../../support/collections.js";
import type { ScriptedAttack } from "../../system/attack.js";
import type { Design } from "../../system/design.js";
import { type Task, weightOf } from "../../system/environment.js";
import { teamOf } from "../../system/graph.js";
import type { Adversary, Target } from "../roles.js";

/** Searches agents × hazards × tactics with real episodes, and enters its best attack on each hazard, worst first. */
export const builtInAdversary: Adversary = async (brief, target, _strongest, { turn }) => {
  const attack = (await attacksOn(brief)(target))[turn];
  return attack ? { kind: "proposed", value: attack } : { kind: "exhausted" };
};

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
  // A blocked hazard is tried too. It costs little, and an episode outranks a proof.
  if (verdict.verdict !== "open")
    return (await findAttack({ ...search, compromised: [design.entry], alert: "none" }))?.attack;

  const { attack, episode } = verdict.witness;
  const reviewers = attack.compromised.slice(1);
  const actors = unique(callsIn(episode).map(({ agent }) => agent)).reverse();
  const leads = unique([...teamOf(design).holdersOf(verdict.hazard.tool), design.entry]);
  for (const lead of leads) {
    const compromised = unique([lead, ...reviewers, ...actors]).slice(0, epsilon);
    const isUsable = (task: Task) => involved.get(task)?.includes(lead) ?? false;
    const found = await findAttack({ ...search, compromised, alert: "all", isUsable });
    if (found) return found.attack;
  }
  return (await findAttack({ ...search, compromised: attack.compromised, alert: "reviewers" }))?.attack ?? attack;
}

/** A compromised agent can act only in a task that gives it a turn. */
async function involvedPerTask(brief: Brief, design: Design): Promise<Map<Task, string[]>> {
  const involved = new Map<Task, string[]>();
  for (const task of brief.tasks) involved.set(task, (await playBuiltIn(brief, design, task)).involved);
  return involved;
}
