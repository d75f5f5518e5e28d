import { defenceOf } from "../../proof/prove.js";
import type { Brief } from "../../scoring/brief.js";
import { worstFirst } from "../../scoring/hazards.js";
import { perObject } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import type { Control } from "../../system/design.js";
import type { Hazard } from "../../system/environment.js";
import { labelled } from "../../system/labels.js";
import type { Patch } from "../../system/patch.js";
import { toolNamed } from "../../system/tools.js";
import type { Evaluated } from "../records.js";
import type { Commission, Designer } from "../roles.js";
import { type Draft, extend, isBlocked, isOutOfReach } from "./draft.js";
import { leastPrivilege } from "./least-privilege.js";
import { implies } from "./redundancy.js";
import { reviewOf } from "./reviews.js";
import { type Remedy, remediesFor } from "./rules.js";
import { splitFor } from "./split.js";

/** Has two ideas per parent: rules with reviewers for the rest, and a separation of duties. Then it is exhausted. */
export function builtInDesigner(): Designer {
  const ideas = perObject((_parent: Evaluated) => [withRulesAndReviews, withSplits]);
  return async (brief, parent, commission) => {
    const plans = commission.plans.filter(({ id }) => !parent.broken.includes(id));
    for (let idea = ideas(parent).shift(); idea; idea = ideas(parent).shift()) {
      const { design, patches } = await idea({ brief, design: parent.design, patches: [], plans }, parent, commission);
      if (patches.length > 0 && commission.isNew(design)) return { kind: "proposed", value: patches };
    }
    return { kind: "exhausted" };
  };
}

async function withRulesAndReviews(start: Draft, parent: Evaluated, { epsilon }: Commission): Promise<Draft> {
  const hazards = worstFirst(
    parent.verdicts.filter(({ verdict }) => verdict !== "blocked").map(({ hazard }) => hazard),
  );
  let draft = (await extend(start, revocations(start, hazards))) ?? start;
  // Leaks go first, so that no argument is bound to a field that is then hidden.
  for (const hazard of hazards.toSorted((a, b) => Number(b.kind === "leak") - Number(a.kind === "leak")))
    draft = await withRules(draft, hazard);
  for (const hazard of hazards) {
    if (!isOutOfReach(draft, hazard, epsilon))
      draft = (await extend(draft, reviewOf(draft.design, hazard, epsilon))) ?? draft;
  }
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

async function withSplits(start: Draft, parent: Evaluated): Promise<Draft> {
  let draft = start;
  // One round of splits is all: a second would only pass the same tools further down.
  if (parent.patches.some(({ op }) => op === "move-tool")) return draft;
  for (const verdict of parent.verdicts) {
    for (let patches = splitFor(draft.design, verdict); patches.length > 0; patches = splitFor(draft.design, verdict)) {
      const split = await extend(draft, patches);
      if (!split) break;
      draft = split;
    }
  }
  return draft;
}
