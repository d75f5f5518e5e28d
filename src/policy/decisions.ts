import type { Json } from "../support/json.js";
import { canonical, isObject, own } from "../support/json.js";
import type { Design } from "../system/design.js";
import type { Change } from "../system/patch.js";
import { nameOf } from "./controls.js";
import { describeChange } from "./describe-change.js";
import { Control } from "./kinds/all.js";

/** What the architect has decided, and a designer must respect: `locked` members and controls, and `rejected` changes. */

/** Why a designer may not make this change, if it may not. */
export function objectionTo(design: Design, change: Change): string | undefined {
  if (design.rejected?.some((entry) => isRejection(entry, change)))
    return `The architect rejected this: ${describeChange(change)}.`;
  if (change.op === "remove-control")
    return change.control.locked ? `The control ${nameOf(change.control)} is locked.` : undefined;
  const { name, agent, from, to } = change as Partial<Record<"name" | "agent" | "from" | "to", string>>;
  const locked = [...design.agents, ...design.reviewers].find(
    (member) => member.locked && [name, agent, from, to].includes(member.name),
  );
  if (locked) return `${locked.name} is locked.`;
  // These take or move the controls that bind one agent.
  const isTaken = (control: Control) =>
    (change.op === "remove-agent" && control.agent === name) ||
    (change.op === "move-tool" && control.agent === from && control.tool === change.tool);
  const control = design.controls.find((one) => one.locked && isTaken(one));
  return control && `The control ${nameOf(control)} is locked.`;
}

/** The line that goes under `rejected`. A control is known by its name, so that it does not come back with another number. */
export function rejectionOf(change: Change): string {
  return change.op === "add-control" ? nameOf(change.control) : describeChange(change);
}

/** An entry is that line, the change's sentence, or the change or its control as `harden --json` gives it. */
function isRejection(entry: Json, change: Change): boolean {
  if (!isObject(entry)) return entry === rejectionOf(change) || entry === describeChange(change);
  const control = Control.safeParse(entry.control ?? entry).data;
  if (control)
    return (
      "control" in change && change.op === (entry.op ?? "add-control") && nameOf(control) === nameOf(change.control)
    );
  const { change: sentence, reason: _reason, answers: _answers, ...given } = entry;
  if (Object.keys(given).length === 0) return sentence === describeChange(change);
  const fits = (wanted: Json, actual: unknown): boolean =>
    isObject(wanted)
      ? isObject(actual) && Object.entries(wanted).every(([key, inner]) => fits(inner, own(actual, key)))
      : canonical(wanted) === canonical(actual ?? null);
  return fits(given, change) || (change.op === "add-control" && fits(given, change.control));
}
