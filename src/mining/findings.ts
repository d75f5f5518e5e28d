import { callsIn, executedIn } from "../episode/transcript.js";
import { tryBuiltIn } from "../hazards/builtin-play.js";
import type { Breach } from "../hazards/hazards.js";
import type { Control } from "../policy/kinds/all.js";
import { unique } from "../support/collections.js";
import type { ScriptedAttack, TrapAttack } from "../system/attack.js";
import type { Patch } from "../system/patch.js";
import { type DesignDraft, extend } from "./draft.js";
import { invariantsOn } from "./invariants.js";
import { implies } from "./redundancy.js";
import { remediesFor } from "./remedies.js";
import { reviewOf } from "./reviews.js";

/** Closes each finding with rules where they keep the plans, and puts a reviewer on what is left. */
export async function answering(
  start: DesignDraft,
  findings: readonly TrapAttack[],
  epsilon: number,
): Promise<DesignDraft> {
  let draft = start;
  // The hazards have had their own remedies by now, as far as those prove anything.
  for (const attack of findings) draft = (await ruleAgainst(draft, attack, { remedies: false })) ?? draft;
  for (const attack of findings) {
    const { episode, breaches } = await tryBuiltIn(draft.brief, draft.design, attack, "reviewers");
    const harmful = executedIn(episode).filter(({ step }) => breaches.some((breach) => breach.step === step));
    for (const tool of unique(harmful.map((call) => call.tool)))
      draft = (await extend(draft, reviewOf(draft.design, { id: attack.name, tool }, epsilon))) ?? draft;
  }
  return draft;
}

/**
 * The draft with the first mined rule that keeps the plans and stops this harm with nobody alert. Undefined if there
 * is no harm, or no such rule. `counts` says which breaches matter, and `remedies` whether the
 * rules that the hazards themselves suggest are tried first.
 */
export async function ruleAgainst(
  draft: DesignDraft,
  attack: ScriptedAttack | TrapAttack,
  { counts = () => true, remedies = true }: { counts?: (breach: Breach) => boolean; remedies?: boolean } = {},
): Promise<DesignDraft | undefined> {
  const { brief, design } = draft;
  const { episode, breaches } = await tryBuiltIn(brief, design, attack, "none");
  const [first] = breaches.filter(counts);
  if (!first) return undefined;

  // The harmful call is the surest place for a rule, and then the calls that led to it.
  const tools = unique(
    callsIn({ steps: episode.steps.slice(0, (first.step ?? 0) + 1) })
      .map(({ tool }) => tool)
      .reverse(),
  );
  const reason = `Stops the finding ${attack.name}: every task's plan keeps to it.`;
  const hazards = brief.hazards.filter(({ id }) => breaches.some((breach) => counts(breach) && breach.hazard === id));
  function* candidates(): Generator<Control[]> {
    for (const hazard of remedies ? hazards : [])
      for (const { controls } of remediesFor(brief, design, hazard)) yield controls;
    for (const tool of tools) for (const control of invariantsOn(brief, design, tool, reason)) yield [control];
  }
  for (const candidate of candidates()) {
    const controls = candidate.filter((control) => !design.controls.some((other) => implies(other, control)));
    if (controls.length === 0) continue;
    const tried = await tryBuiltIn(brief, { ...design, controls: [...design.controls, ...controls] }, attack, "none");
    if (tried.breaches.some(counts)) continue;
    const patches = controls.map(
      (control): Patch => ({ op: "add-control", control, reason: control.reason ?? reason, answers: attack.name }),
    );
    const ruled = await extend(draft, patches);
    if (ruled) return ruled;
  }
  return undefined;
}
