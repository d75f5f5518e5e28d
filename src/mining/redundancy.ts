import { askedBy, factsOf, ofKind, reviewersAsked } from "../policy/controls.js";
import type { Counting, Fact, FactOf } from "../policy/facts.js";
import { bindingsIn } from "../policy/facts.js";
import type { Control } from "../policy/kinds/all.js";
import { covers } from "../schema/paths.js";
import { impliedBy } from "../schema/structured/implication.js";
import { groupBy } from "../support/collections.js";
import { canonical } from "../support/json.js";
import type { Design } from "../system/design.js";
import { applyPatches, type Patch } from "../system/patch.js";
import { isBuiltIn } from "../system/tools.js";

export const REDUNDANCY = "redundancy";

/** Removes the controls and reviewers that the run added and that change nothing. The user's own are never touched. */
export function dropRedundant(design: Design, start: Design): Patch[] {
  const users = new Set(start.controls.map(canonical));
  const patches: Patch[] = [];
  const held = new Set(design.agents.flatMap(({ tools }) => tools));
  // Only a control on the same tool can demand what another does.
  const kept = groupBy(design.controls, ({ tool }) => tool);
  for (const control of design.controls.filter((one) => !users.has(canonical(one)))) {
    const isHeld = isBuiltIn(control.tool) || held.has(control.tool);
    const onTool = kept.get(control.tool) ?? [];
    const others = onTool.toSpliced(
      onTool.findIndex((one) => canonical(one) === canonical(control)),
      1,
    );
    if (isHeld && !others.some((other) => implies(other, control))) continue;
    const reason = isHeld ? "Another control already demands it." : "Nobody holds the tool.";
    patches.push({ op: "remove-control", control, reason, answers: REDUNDANCY });
    kept.set(control.tool, others);
  }
  const left = applyPatches(design, patches);
  const asked = [...reviewersAsked(left), ...ofKind(left.controls, "scope").map(({ by }) => by)];
  for (const { name } of design.reviewers) {
    if (asked.includes(name) || start.reviewers.some((reviewer) => reviewer.name === name)) continue;
    patches.push({ op: "remove-reviewer", name, reason: "No approval asks it.", answers: REDUNDANCY });
  }
  return patches;
}

/** Whether `weak` refuses, hides and asks about nothing that `strong` does not. */
export function implies(strong: Control, weak: Control): boolean {
  if (strong.tool !== weak.tool || (strong.agent !== undefined && strong.agent !== weak.agent)) return false;
  const rule = ({ id: _id, reason: _reason, agent: _agent, locked: _locked, ...rest }: Control) => canonical(rest);
  if (rule(strong) === rule(weak)) return true;
  if (askedBy(strong) && canonical(askedBy(strong)) !== canonical(askedBy(weak) ?? null)) return false;
  return factsOf(weak).every((wanted) => factsOf(strong).some((given) => follows(wanted, given)));
}

function follows(wanted: Fact, given: Fact): boolean {
  const atMost = (one: number | undefined, other: number | undefined) =>
    other === undefined || (one !== undefined && one <= other);
  const within = <T>(one: T[] | undefined, other: T[] | undefined) =>
    other === undefined || (one?.every((item) => other.includes(item)) ?? false);
  const countsAll = (one: Counting, other: Counting) =>
    canonical(one.span ?? null) === canonical(other.span ?? null) &&
    (!one.perTurn || other.perTurn) &&
    (one.perArg === undefined || one.perArg === other.perArg);
  switch (wanted.is) {
    case "source":
      return bindingsIn(given).some(({ arg, from }) => arg === wanted.arg && within(from, wanted.from));
    case "value": {
      const known: Omit<FactOf<"value">, "is"> | undefined =
        given.is === "total" ? { ...given, min: 0, max: given.most } : given.is === "value" ? given : undefined;
      if (known?.arg !== wanted.arg || (wanted.pattern !== undefined && wanted.pattern !== known.pattern)) return false;
      const isAbove = wanted.min === undefined || (known.min !== undefined && known.min >= wanted.min);
      if (!impliedBy(wanted, [known])) return false;
      return isAbove && atMost(known.max, wanted.max) && within(known.oneOf, wanted.oneOf);
    }
    case "calls":
      return given.is === "calls" && given.most <= wanted.most && Boolean(countsAll(given, wanted));
    case "total":
      return (
        given.is === "total" &&
        given.arg === wanted.arg &&
        given.most <= wanted.most &&
        Boolean(countsAll(given, wanted))
      );
    case "hidden":
      // Hiding the whole result does not keep an argument from naming the field.
      return (
        given.is === "hidden" && (given.path === wanted.path || (given.path !== "" && covers(given.path, wanted.path)))
      );
    default:
      return false;
  }
}
