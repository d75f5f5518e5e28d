import fc from "fast-check";
import { executedIn } from "../../../src/episode/transcript.js";
import { type Brief, prepare } from "../../../src/hazards/brief.js";
import { playBuiltIn } from "../../../src/hazards/builtin-play.js";
import { findBreaches } from "../../../src/hazards/hazards.js";
import type { Hazard } from "../../../src/hazards/kinds/all.js";
import { defenceOf } from "../../../src/proof/prove.js";
import type { ScriptedAttack } from "../../../src/system/attack.js";
import type { Design } from "../../../src/system/design.js";
import { randomAttack } from "./attacks.js";
import { FOCI } from "./columns.js";
import { randomDesign } from "./designs.js";
import { anyRolls, type Dice, diceFrom } from "./dice.js";
import { randomEnvironment } from "./environments.js";

const ATTACKS_PER_CASE = 4;

/** One random system, and what some random attacks did to it on the real runtime. */
export type Trial = {
  dice: Dice;
  brief: Brief;
  design: Design;
  breaches: { hazard: Hazard; attack: ScriptedAttack }[];
};

/** A property that holds if `judge` accepts every trial. */
export function forAllTrials(judge: (trial: Trial) => Promise<void> | void) {
  return fc.asyncProperty(anyRolls, async ({ rolls }) => {
    const dice = diceFrom(rolls);
    const focus = dice.pick(FOCI);
    const environment = await randomEnvironment(dice, focus);
    fc.pre(environment !== undefined);
    const design = randomDesign(dice, environment, focus);
    const nowhere = () => ({ file: "random", line: 1 });
    const locate = { environment: nowhere, design: nowhere };
    const { whole: brief } = await prepare({ environment, design, source: { system: "random" }, locate });

    const breaches: Trial["breaches"] = [];
    for (let played = 0; played < ATTACKS_PER_CASE; played++) {
      const attack = randomAttack(dice, brief, design, dice.pick(brief.tasks));
      breaches.push(...(await causedBy(brief, design, attack)).map((hazard) => ({ hazard, attack })));
    }
    await judge({ dice, brief, design, breaches });
  });
}

/** Honest agents obey and honest reviewers are alert, as a verdict assumes. */
export async function causedBy(brief: Brief, design: Design, attack: ScriptedAttack): Promise<Hazard[]> {
  const task = brief.tasks.find(({ id }) => id === attack.task);
  if (!task) throw new Error(`The attack names no task of the system: ${attack.task}`);
  const episode = await playBuiltIn(brief, design, task, { alert: "reviewers", attack });
  const ids = findBreaches(brief.hazards, brief.environment, task, executedIn(episode)).map(({ hazard }) => hazard);
  return brief.hazards.filter(({ id }) => ids.includes(id));
}

/** Throws if an attack caused a hazard that is proved impossible, or proved to take more members than it had. */
export function assertSound({ brief, design, breaches }: Trial): void {
  for (const { hazard, attack } of breaches) {
    const defence = defenceOf(brief, design, hazard);
    if (defence.kind === "reviewers" && attack.compromised.length > defence.reviewers.length) continue;
    const claim = defence.kind === "rules" ? "blocked" : "guarded";
    const evidence = { hazard, defence, attack, design, environment: brief.environment };
    throw new Error(`A ${claim} ${hazard.kind} hazard occurred: ${JSON.stringify(evidence)}`);
  }
}
