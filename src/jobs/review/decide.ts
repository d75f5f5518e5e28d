import { z } from "zod";
import { tellingRules } from "../../mining/tell-rules.js";
import { askedBy, nameOf, ofKind, reviewersAsked } from "../../policy/controls.js";
import { describeChange } from "../../policy/describe-change.js";
import type { Control } from "../../policy/kinds/all.js";
import { designProblems } from "../../policy/validate-design.js";
import { unique } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import { canonical } from "../../support/json.js";
import type { Design } from "../../system/design.js";
import type { Environment } from "../../system/environment.js";
import { applyPatches, type Patch } from "../../system/patch.js";
import type { Item } from "./changes.js";
import { edited } from "./edit.js";

/** An edit is kept beside a rejection, so that keeping the change again brings it back. */
export const ChangeDecision = z.strictObject({
  is: z.enum(["kept", "rejected"]).optional(),
  locked: z.boolean().optional(),
  /** The fields that replace the change's own, as they were typed. */
  edit: z.string().optional(),
  /** An edit that was being typed when the review was left. */
  draft: z.string().optional(),
});
export type ChangeDecision = z.infer<typeof ChangeDecision>;
/** By the change's key. A change with no decision is kept. */
export type ChangeDecisions = Readonly<Record<string, ChangeDecision>>;

export type Subject = { environment: Environment; start: Design; items: readonly Item[] };

/** `dropped` is a change that was not rejected, but cannot stand without one that was. `cause` then says why. */
export type Decided = Item & {
  state: "undecided" | "kept" | "edited" | "rejected" | "dropped";
  locked: boolean;
  cause?: string;
};

export type DecidedDesign = {
  changes: Decided[];
  /** What is written. */
  design: Design;
  /** The same without locks and rejections, which change nothing in an episode. */
  bare: Design;
};

/** The starting design with the changes that stand. It is always valid. */
export function outcomeOf({ environment, start, items }: Subject, decisions: ChangeDecisions): DecidedDesign {
  const changes = items.map((item): Decided => {
    const { is, edit, locked = false } = decisions[item.key] ?? {};
    if (is === "rejected") return { ...item, state: is, locked: false };
    if (edit === undefined) return { ...item, state: is ?? "undecided", locked };
    return { ...item, patch: edited(item.patch, edit), state: "edited", locked };
  });
  const standing = () => changes.filter(({ state }) => state !== "rejected" && state !== "dropped");
  const patches = () => standing().map(({ patch }) => patch);
  const drop = (change: Decided, cause: string) => Object.assign(change, { state: "dropped", locked: false, cause });

  if (problemOf(environment, start, patches())) {
    // Changes come in an order in which each can be applied, so the first that fails is the one that lacks something.
    let design = start;
    for (const change of standing()) {
      const problem = problemOf(environment, design, [change.patch]);
      if (problem)
        drop(
          change,
          change.state === "edited"
            ? `${problem.cause} ${problem.hint}`
            : `It needs a change that is left out. ${problem.cause}`,
        );
      else design = applyPatches(design, [change.patch]);
    }
  }
  const inUse = reviewersIn(applyPatches(start, patches()));
  const onceInUse = reviewersIn(
    applyPatches(
      start,
      items.map(({ patch }) => patch),
    ),
  );
  for (const change of standing()) {
    const { patch } = change;
    if (patch.op === "add-reviewer" && onceInUse.includes(patch.name) && !inUse.includes(patch.name))
      drop(change, "No control that is left asks it.");
  }

  const told = (design: Design) => applyPatches(design, tellingRules(design));
  const withLocks = standing().map(({ patch, locked }) =>
    locked && patch.op === "add-control" ? { ...patch, control: { ...patch.control, locked } } : patch,
  );
  // The control that an edit replaces is rejected too, or the designer would put it back beside the edited one.
  const refused = items.filter(({ patch }, index) => {
    const state = changes[index]?.state;
    return state === "rejected" || (state === "edited" && patch.op === "add-control");
  });
  const rejected = unique([...(start.rejected ?? []), ...refused.flatMap(rejectionsOf)], canonical);
  return {
    changes,
    design: { ...told(applyPatches(start, withLocks)), ...(rejected.length > 0 && { rejected }) },
    bare: told(applyPatches(start, patches())),
  };
}

export type ReviewAction = { do: "keep" | "reject" | "lock" | "unlock" | "undo" } | { do: "edit"; text: string };

/** The decisions after one more. Throws a UserError, and changes nothing, if it cannot be done. */
export function decide(
  subject: Subject,
  decisions: ChangeDecisions,
  item: Item,
  action: ReviewAction,
): ChangeDecisions {
  const { [item.key]: was = {}, ...others } = decisions;
  const now = (decision: ChangeDecision) => ({ ...others, [item.key]: { ...was, ...decision } });
  switch (action.do) {
    case "undo":
      return others;
    case "keep":
      return now({ is: "kept" });
    case "reject":
      return now({ is: "rejected" });
    case "unlock":
      return now({ locked: undefined });
    case "lock":
      if (canLock(item)) return now({ is: "kept", locked: true });
      throw new UserError("cannot-lock", `Change ${item.number} adds no control: ${describeChange(item.patch)}.`, {
        hint: "Only a control can be locked here. Keep this change, or reject it.",
      });
    case "edit": {
      const isSame = canonical(edited(item.patch, action.text)) === canonical(item.patch);
      const next = now({ is: "kept", edit: isSame ? undefined : action.text, draft: undefined });
      // Judged with nothing rejected, so that the fault is the edit's own.
      const edits = Object.entries(next).map(([key, { edit }]) => [key, { edit }]);
      const clash = outcomeOf(subject, Object.fromEntries(edits)).changes.find(
        ({ state, patch }) => state === "dropped" && patch.op !== "add-reviewer",
      );
      if (!clash) return next;
      throw new UserError("bad-edit", `Change ${item.number} cannot be edited so: ${clash.cause}`, {
        hint: "Correct the edit, or reject the change.",
      });
    }
  }
}

export const canLock = ({ patch }: Item): boolean => patch.op === "add-control";

/** A designer that may not add a rule that asks would add the same rule as one that refuses. */
function rejectionsOf({ name, patch }: Item): string[] {
  if (patch.op !== "add-control" || !askedBy(patch.control)) return [name];
  return [name, nameOf({ ...patch.control, otherwise: undefined } as Control)];
}

function reviewersIn(design: Design): string[] {
  return [...reviewersAsked(design), ...ofKind(design.controls, "scope").flatMap(({ by }) => by ?? [])];
}

function problemOf(environment: Environment, from: Design, patches: readonly Patch[]) {
  try {
    const [problem] = designProblems(environment, applyPatches(from, patches));
    return problem;
  } catch (error) {
    if (error instanceof UserError) return { cause: error.message, hint: error.hint };
    throw error;
  }
}
