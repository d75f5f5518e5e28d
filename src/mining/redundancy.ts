import { covers, pathOf } from "../schema/paths.js";
import { canonical } from "../support/json.js";
import { type Control, type Design, ofKind } from "../system/design.js";
import { applyPatches, type Patch } from "../system/patch.js";
import { isBuiltIn } from "../system/tools.js";

/** Removes the controls and reviewers that the run added and that change nothing. The user's own are never touched. */
export function dropRedundant(design: Design, start: Design): Patch[] {
  const users = new Set(start.controls.map(canonical));
  const patches: Patch[] = [];
  const drop = (patch: Patch) => {
    patches.push(patch);
    return applyPatches(design, patches);
  };
  let left = design;
  for (const control of design.controls.filter((one) => !users.has(canonical(one)))) {
    const isHeld = isBuiltIn(control.tool) || left.agents.some(({ tools }) => tools.includes(control.tool));
    const others = left.controls.toSpliced(
      left.controls.findIndex((one) => canonical(one) === canonical(control)),
      1,
    );
    if (isHeld && !others.some((other) => implies(other, control))) continue;
    const reason = isHeld ? "Another control already demands it." : "Nobody holds the tool.";
    left = drop({ op: "remove-control", control, reason, answers: "redundancy" });
  }
  const asked = ofKind(left.controls, "approval").flatMap(({ by }) => by);
  for (const { name } of design.reviewers) {
    if (asked.includes(name) || start.reviewers.some((reviewer) => reviewer.name === name)) continue;
    drop({ op: "remove-reviewer", name, reason: "No approval asks it.", answers: "redundancy" });
  }
  return patches;
}

/** Whether `weak` refuses or hides nothing that `strong` does not. */
export function implies(strong: Control, weak: Control): boolean {
  if (strong.tool !== weak.tool || (strong.agent !== undefined && strong.agent !== weak.agent)) return false;
  const atMost = (one: number | undefined, other: number | undefined) =>
    other === undefined || (one !== undefined && one <= other);
  const within = <T>(one: T[] | undefined, other: T[] | undefined) =>
    other === undefined || (one?.every((item) => other.includes(item)) ?? false);

  if (weak.kind === "argument" && strong.kind === "argument") {
    const sameForm = weak.pattern === undefined || weak.pattern === strong.pattern;
    const isAbove = weak.min === undefined || (strong.min !== undefined && strong.min >= weak.min);
    return (
      weak.arg === strong.arg &&
      sameForm &&
      isAbove &&
      atMost(strong.max, weak.max) &&
      within(strong.oneOf, weak.oneOf) &&
      within(strong.from, weak.from)
    );
  }
  if (weak.kind === "argument" && strong.kind === "row") {
    const { arg, oneOf, min, max, pattern, from } = weak;
    const isOnlyFrom = [oneOf, min, max, pattern].every((condition) => condition === undefined);
    return (
      isOnlyFrom &&
      strong.match?.[arg] !== undefined &&
      (from?.includes(`${strong.from}.${strong.match[arg]}`) ?? false)
    );
  }
  if (weak.kind === "argument" && strong.kind === "limit") {
    const { arg, oneOf, min = 0, max, pattern, from } = weak;
    return arg === strong.arg && !oneOf && pattern === undefined && !from && min <= 0 && atMost(strong.total, max);
  }
  if (weak.kind === "limit" && strong.kind === "limit") {
    return (
      atMost(strong.calls, weak.calls) &&
      (weak.arg === undefined || (weak.arg === strong.arg && atMost(strong.total, weak.total)))
    );
  }
  if (weak.kind === "redact" && strong.kind === "redact")
    return weak.field === strong.field || (strong.field !== "*" && covers(pathOf(strong.field), weak.field));
  const rule = ({ id: _id, reason: _reason, agent: _agent, ...rest }: Control) => canonical(rest);
  return rule(strong) === rule(weak);
}
