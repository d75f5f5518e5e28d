import { DEFAULT_STANDARD } from "../guard/model-reviewer.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { ofKind } from "../policy/controls.js";
import { unique } from "../support/collections.js";
import { freeName } from "../support/text.js";
import { type Design, membersOf } from "../system/design.js";
import type { Patch } from "../system/patch.js";

/**
 * Puts ε reviewers on the hazard's tool, so that an attack needs all of them and an agent besides. An approval that is
 * there already keeps its reviewers, and loses its exceptions.
 */
export function reviewOf(design: Design, { id, tool }: Pick<Hazard, "id" | "tool">, epsilon: number): Patch[] {
  const about = {
    reason: `No rule can stop ${id} and keep the tasks, so it takes a reviewer's judgement.`,
    answers: id,
  };
  const existing = ofKind(design.controls, "approval").find((control) => control.tool === tool);
  const { by, patches } = panelFor(design, epsilon, about, existing?.by);
  // A reviewer whom the user required must not become one that the others can outvote.
  const wasUnanimous = existing === undefined || (existing.quorum ?? existing.by.length) === existing.by.length;
  const quorum = wasUnanimous
    ? by.length
    : Math.max(epsilon, (existing.quorum ?? existing.by.length) + by.length - existing.by.length);
  const control = {
    ...(existing?.id && { id: existing.id }),
    kind: "approval" as const,
    tool,
    by,
    ...(quorum < by.length && { quorum }),
    reason: about.reason,
  };
  if (existing)
    patches.push({ op: "remove-control", control: existing, ...about, reason: "A stricter approval takes its place." });
  return [...patches, { op: "add-control", control, ...about }];
}

/** ε reviewers to ask, those given first, and the patches that add any who are not there yet. */
export function panelFor(
  design: Design,
  epsilon: number,
  about: Pick<Patch, "reason" | "answers">,
  given: readonly string[] = [],
): { by: string[]; patches: Patch[] } {
  const ours = design.reviewers
    .filter(({ instructions, human }) => instructions === DEFAULT_STANDARD && !human)
    .map(({ name }) => name);
  const by = unique([...given, ...ours]).slice(0, Math.max(epsilon, given.length));
  const patches: Patch[] = [];
  while (by.length < epsilon) {
    const name = freeName([...membersOf(design), ...by], "reviewer");
    by.push(name);
    patches.push({ op: "add-reviewer", name, instructions: DEFAULT_STANDARD, ...about });
  }
  return { by, patches };
}
