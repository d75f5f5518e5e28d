import { defenceOf } from "../../proof/prove.js";
import type { Brief } from "../../scoring/brief.js";
import { canonical } from "../../support/json.js";
import type { Control } from "../../system/design.js";
import type { Hazard } from "../../system/environment.js";
import { labelled } from "../../system/labels.js";
import type { Patch } from "../../system/patch.js";
import { toolNamed } from "../../system/tools.js";
import { type Draft, extend, isBlocked } from "./draft.js";
import { leastPrivilege } from "./least-privilege.js";
import { implies } from "./redundancy.js";
import { type Remedy, remediesFor } from "./remedies.js";

/** Revokes what no task needs, and adds every rule that blocks or narrows a hazard and keeps the plans. */
export async function withRulesFor(start: Draft, hazards: readonly Hazard[]): Promise<Draft> {
  let draft = (await extend(start, revocations(start, hazards))) ?? start;
  // Leaks go first, so that no argument is bound to a field that is then hidden.
  for (const hazard of hazards.toSorted((a, b) => Number(b.kind === "leak") - Number(a.kind === "leak")))
    draft = await withRules(draft, hazard);
  return draft;
}

/** An unused read with no hazard and no label stays: taking it gains nothing, and a later task may need it. */
function revocations({ brief, design }: Draft, hazards: readonly Hazard[]): Patch[] {
  return leastPrivilege(brief, design).flatMap((patch) => {
    const answered = hazards.find(({ tool }) => tool === patch.tool);
    return answered || isSensitive(brief, patch.tool) ? [{ ...patch, answers: answered?.id ?? patch.answers }] : [];
  });
}

function isSensitive({ environment }: Brief, name: string): boolean {
  const tool = toolNamed(environment, name);
  return tool.effect === "write" || labelled(environment, tool, "private").length > 0;
}

async function withRules(start: Draft, hazard: Hazard): Promise<Draft> {
  let draft = start;
  for (const remedy of remediesFor(start.brief, start.design, hazard)) {
    if (isBlocked(draft, hazard)) break;
    const tried = await withRemedy(draft, hazard, remedy);
    if (tried && isBlocked(tried, hazard)) return (await extend(draft, citedIn(tried, draft, hazard))) ?? tried;
    if (tried && remedy.narrows) draft = tried;
  }
  return draft;
}

async function withRemedy(
  start: Draft,
  hazard: Hazard,
  { controls, optional = [] }: Remedy,
): Promise<Draft | undefined> {
  const add = (draft: Draft, some: Control[]) => {
    const missing = some.filter((control) => !draft.design.controls.some((other) => implies(other, control)));
    const patches = missing.map(
      (control): Patch => ({ op: "add-control", control, reason: control.reason ?? "", answers: hazard.id }),
    );
    return patches.length > 0 ? extend(draft, patches) : draft;
  };
  let draft = await add(start, controls);
  for (const some of optional) draft = draft && ((await add(draft, some)) ?? draft);
  return draft;
}

/** The new patches that the proof needs. The others would only get in the way of later tasks. */
function citedIn(tried: Draft, before: Draft, hazard: Hazard): Patch[] {
  const cited = defenceOf(tried.brief, tried.design, hazard).reasons.map(({ control }) => canonical(control ?? null));
  return tried.patches
    .slice(before.patches.length)
    .filter((patch) => "control" in patch && cited.includes(canonical(patch.control)));
}
