import type { Harm, HarmOf } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import { controlsOfTool } from "../policy/controls.js";
import { objectionTo } from "../policy/decisions.js";
import type { Control } from "../policy/kinds/all.js";
import { defenceOf } from "../proof/prove.js";
import { canonical } from "../support/json.js";
import type { Patch } from "../system/patch.js";
import { toolNamed } from "../system/tools.js";
import { adding, type DesignDraft, extend, isBlocked } from "./draft.js";
import { hiding } from "./leak-remedies.js";
import { leastPrivilege } from "./least-privilege.js";
import { implies } from "./redundancy.js";
import { type Remedy, remediesFor } from "./remedies.js";
import { panelFor } from "./reviews.js";

/** Revokes what no task needs, and adds every rule that blocks or narrows a hazard and keeps the plans. A rule that is meant to ask has so many `reviewers`, and with none it refuses. */
export async function withRulesFor(
  start: DesignDraft,
  hazards: readonly Hazard[],
  reviewers = 0,
): Promise<DesignDraft> {
  let draft = (await extend(start, revocations(start, hazards))) ?? start;
  const isOf = (kind: Harm["is"]) => (hazard: Hazard) => harmOf(hazard).is === kind;
  // What says whose a record is, and what a business rule reads, must not be hidden. Hiding goes before the other rules,
  // so that no argument is bound to a field that is then hidden.
  const first = [...hazards.filter(isOf("foreign")), ...hazards.filter(isOf("rule"))];
  const leaks = hazards.filter(isOf("secret"));
  for (const hazard of first) draft = await withRules(draft, hazard, remediesFor(draft.brief, draft.design, hazard));
  for (const hazard of leaks)
    draft = await withRules(draft, hazard, [
      hiding(draft.brief, draft.design, hazard, harmOf(hazard) as HarmOf<"secret">),
    ]);
  for (const hazard of [...hazards.filter((one) => !first.includes(one) && !leaks.includes(one)), ...leaks]) {
    draft = await withRules(draft, hazard, remediesFor(draft.brief, draft.design, hazard), reviewers);
  }
  return draft;
}

/** An unused read with no hazard of its own stays, since a later task may need it. Its private fields get hidden. */
function revocations({ brief, design }: DesignDraft, hazards: readonly Hazard[]): Patch[] {
  const accepted = brief.hazards.filter((hazard) => hazard.accepted !== undefined).map(({ tool }) => tool);
  return leastPrivilege(brief, design).flatMap((patch) => {
    if (objectionTo(design, patch) || accepted.includes(patch.tool)) return [];
    const answered = hazards.find(({ tool }) => tool === patch.tool);
    return answered || toolNamed(brief.environment, patch.tool).effect === "write"
      ? [{ ...patch, answers: answered?.id ?? patch.answers }]
      : [];
  });
}

async function withRules(
  start: DesignDraft,
  hazard: Hazard,
  remedies: Iterable<Remedy>,
  reviewers = 0,
): Promise<DesignDraft> {
  if (isBlocked(start, hazard)) return start;
  let draft = start;
  for (const remedy of remedies) {
    const tried = await withRemedy(draft, hazard, remedy, reviewers);
    if (tried && remedy.asks) return tried;
    if (tried && isBlocked(tried, hazard)) return (await extend(draft, citedIn(tried, draft, hazard))) ?? tried;
    if (tried && remedy.narrows) draft = tried;
  }
  return draft;
}

async function withRemedy(
  start: DesignDraft,
  hazard: Hazard,
  { controls, optional = [], asks = [] }: Remedy,
  reviewers: number,
): Promise<DesignDraft | undefined> {
  const add = (draft: DesignDraft, some: Control[]) => {
    const missing = some.filter(
      (control) => !controlsOfTool(draft.design, control.tool).some((other) => implies(other, control)),
    );
    const patches = missing.map((control) => adding(control, hazard.id));
    return patches.length > 0 ? extend(draft, patches) : draft;
  };
  let draft = await add(start, controls);
  if (draft && asks.length > 0) {
    const { by, patches } = panelFor(draft.design, reviewers, {
      reason: "A call that breaks a rule may still be what the user wants.",
      answers: hazard.id,
    });
    const asking = asks.map((rule) => (by.length > 0 ? ({ ...rule, otherwise: { ask: by } } as Control) : rule));
    draft = patches.length > 0 ? await extend(draft, patches) : draft;
    draft = draft && (await add(draft, asking));
  }
  for (const some of optional) draft = draft && ((await add(draft, some)) ?? draft);
  return draft;
}

/** The new patches that the proof needs. The others would only get in the way of later tasks. */
function citedIn(tried: DesignDraft, before: DesignDraft, hazard: Hazard): Patch[] {
  const cited = defenceOf(tried.brief, tried.design, hazard).reasons.map(({ control }) => canonical(control ?? null));
  return tried.patches
    .slice(before.patches.length)
    .filter((patch) => "control" in patch && cited.includes(canonical(patch.control)));
}
