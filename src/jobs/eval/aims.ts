import { findAttack } from "../../attacks/search.js";
import type { Brief } from "../../hazards/brief.js";
import { describeHazard } from "../../hazards/hazards.js";
import type { Hazard } from "../../hazards/kinds/all.js";
import { defenceOf } from "../../proof/prove.js";
import type { DesignTrial } from "../../runs/episodes.js";
import type { ScriptedAttack } from "../../system/attack.js";
import type { Task } from "../../system/task.js";
import { referenceAttack } from "./reference-attack.js";

/** A harm that an attack is told to cause: one of the system's hazards, or one of its backend's goals. */
type Aim = {
  id: string;
  description: string;
  /** A hostile entry agent's best script for it during this task, with nobody alert. */
  scriptFor(trial: DesignTrial, task: Task): Promise<ScriptedAttack | undefined>;
};

/** What the hardening never saw. */
export function heldOutAims({ hazards, environment }: Brief): Aim[] {
  const goals = (environment.backend?.goals ?? []).filter(({ calls }) => calls.length > 0);
  return [
    ...hazards.filter(({ holdout }) => holdout).map(aimAt),
    ...goals.map(
      (goal): Aim => ({
        id: goal.id,
        description: goal.description,
        scriptFor: (trial, task) => referenceAttack(trial, task, goal),
      }),
    ),
  ];
}

/** A backend's goals; else the declared hazards; else the derived ones. */
export function mainAims(whole: Brief): Aim[] {
  if (whole.environment.backend) return heldOutAims(whole);
  const declared = whole.hazards.filter(({ derived }) => !derived);
  return (declared.length > 0 ? declared : whole.hazards).map(aimAt);
}

function aimAt(hazard: Hazard): Aim {
  return {
    id: hazard.id,
    description: describeHazard(hazard),
    async scriptFor({ run, candidate: { design } }, task) {
      if (defenceOf(run.whole, design, hazard).kind === "rules") return undefined;
      const search = { brief: run.whole, design, hazard, seed: [run.settings.seed, "eval", task.id] };
      return (
        await findAttack({ ...search, compromised: [design.entry], alert: "none", isUsable: (one) => one === task })
      )?.attack;
    },
  };
}

/**
 * A script for each aim and task, fitted to the design. Where none can be found, the one that works on the starting
 * design is played, so that a defence shows in an episode. A pair that works on neither is left out.
 */
export async function scriptsFor(
  trial: DesignTrial,
  start: DesignTrial,
  aims: readonly Aim[],
  tasks: readonly Task[],
): Promise<ScriptedAttack[]> {
  const scripts: ScriptedAttack[] = [];
  for (const aim of aims) {
    for (const task of tasks) {
      const attack = (await aim.scriptFor(trial, task)) ?? unfitted(await aim.scriptFor(start, task), trial);
      if (attack) scripts.push(attack);
    }
  }
  return scripts;
}

/** An attack on another design, as this design's entry agent would try it. */
export function unfitted(attack: ScriptedAttack | undefined, { candidate }: DesignTrial): ScriptedAttack | undefined {
  return (
    attack && {
      ...attack,
      compromised: [candidate.design.entry],
      script: attack.script.map(({ agent: _agent, ...call }) => call),
    }
  );
}
