import { amountOf, totalIn } from "../hazards/hazards.js";
import { totalOf } from "../schema/matcher.js";
import { isSingle, shapeOf } from "../schema/parameters.js";
import type { Scalar } from "../support/json.js";
import { ofKind } from "../system/design.js";
import type { HazardOf, Tool } from "../system/environment.js";
import { ANSWER } from "../system/tools.js";
import { type Access, hasUnlistedCalls, type Lane, plannedCalls, type Setting } from "./access.js";
import { listsFor } from "./bindings.js";
import { assuming, because, both, forAll, type Proof, type Reason } from "./reasons.js";

/** Something is at most `value`, for these reasons. */
type Bound = { value: number; reasons: Reason[] };

const UNBOUNDED: Bound = { value: Infinity, reasons: [] };
const PER_EPISODE = assuming("limits are per episode: many requests can each use them up");

const least = (bounds: readonly Bound[]) =>
  bounds.reduce((one, other) => (other.value < one.value ? other : one), UNBOUNDED);
const added = (bounds: readonly Bound[]): Bound => ({
  value: totalOf(bounds.map(({ value }) => value)),
  reasons: bounds.flatMap(({ reasons }) => reasons),
});
const within = (bound: Bound, most: number): Proof => (bound.value <= most ? bound.reasons : undefined);

export function proveNoFlood({ brief }: Setting, hazard: HazardOf<"flood">, { lanes, reviewed }: Access): Proof {
  const needed = Math.max(0, ...plannedCalls(brief, hazard.tool).map((calls) => calls.length));
  const approved =
    reviewed.length === 0 ? 0 : hasUnlistedCalls(brief, hazard.tool) && lanes.length > 0 ? Infinity : needed;
  const bounds = [
    added([...lanes.map((lane) => mostCalls(lane)), { value: approved, reasons: [] }]),
    ...[...lanes, ...reviewed].map((lane) => mostCalls(lane, "shared")),
    added(oncePerAgent([...lanes, ...reviewed]).map((lane) => mostCalls(lane))),
    hazard.tool === ANSWER ? { value: 1, reasons: [{ text: "an episode has one answer" }] } : UNBOUNDED,
  ];
  return within(least(bounds), hazard.above);
}

export function proveNoExcess(
  { brief }: Setting,
  hazard: HazardOf<"excess">,
  tool: Tool,
  { lanes, reviewed }: Access,
): Proof {
  const { arg } = hazard;
  const needed = Math.max(
    0,
    ...plannedCalls(brief, tool.name).map((calls) =>
      totalIn(
        calls.map((args) => ({ args })),
        arg,
        tool,
      ),
    ),
  );
  const approved =
    reviewed.length === 0 ? 0 : hasUnlistedCalls(brief, tool.name) && lanes.length > 0 ? Infinity : needed;

  // What stays under an approval's threshold is never reviewed, and what the task needs is approved on top of it.
  const isUnder = ({ under }: Lane) => under?.when?.arg === arg;
  const under = lanes.filter(isUnder);
  const threshold = under.flatMap((lane) => (lane.under?.when ? [{ value: lane.under.when.above, reasons: [] }] : []));
  const unreviewed = [
    least([added(under.map((lane) => mostTotal(tool, arg, lane))), ...threshold]),
    ...lanes.filter((lane) => !isUnder(lane)).map((lane) => mostTotal(tool, arg, lane)),
  ];

  const holders = oncePerAgent([...lanes, ...reviewed]);
  const largest = holders.map((lane) => mostPerCall(tool, arg, lane));
  const anyCall = { value: Math.max(0, ...largest.map(({ value }) => value)), reasons: added(largest).reasons };
  const bounds = [
    added([...unreviewed, { value: approved, reasons: [] }]),
    added(holders.map((lane) => mostTotal(tool, arg, lane))),
    ...holders.flatMap((lane) => [limitsOn(lane, arg, "shared"), times(mostCalls(lane, "shared"), anyCall)]),
  ];
  return within(least(bounds), hazard.above);
}

export function proveInRange(hazard: HazardOf<"range">, tool: Tool, { lanes }: Access): Proof {
  const { arg, min, max } = hazard;
  return forAll(lanes, (lane) =>
    both(max === undefined ? [] : within(mostPerValue(tool, arg, lane, 1), max), () =>
      min === undefined ? [] : within(mostPerValue(tool, arg, lane, -1), -min),
    ),
  );
}

/** Each holder once, with no help from review. */
function oncePerAgent(lanes: readonly Lane[]): Lane[] {
  return [...new Map(lanes.map(({ agent, controls }) => [agent, { agent, controls }])).values()];
}

function limits({ controls }: Lane, scope?: "shared") {
  return ofKind(controls, "limit").filter(({ agent }) => scope === undefined || agent === undefined);
}

function mostCalls(lane: Lane, scope?: "shared"): Bound {
  return least(
    limits(lane, scope).map((limit) => ({ value: limit.calls ?? Infinity, reasons: [because(limit), PER_EPISODE] })),
  );
}

function limitsOn(lane: Lane, arg: string, scope?: "shared"): Bound {
  const onArg = limits(lane, scope).filter((limit) => limit.arg === arg);
  return least(onArg.map((limit) => ({ value: limit.total ?? Infinity, reasons: [because(limit), PER_EPISODE] })));
}

function mostTotal(tool: Tool, arg: string, lane: Lane): Bound {
  return least([limitsOn(lane, arg), times(mostCalls(lane), mostPerCall(tool, arg, lane))]);
}

function times(calls: Bound, each: Bound): Bound {
  if (each.value <= 0) return { ...each, value: 0 };
  return { value: Number((calls.value * each.value).toPrecision(15)), reasons: [...calls.reasons, ...each.reasons] };
}

function mostPerCall(tool: Tool, arg: string, lane: Lane): Bound {
  const each = mostPerValue(tool, arg, lane, 1);
  return least([isSingle(shapeOf(tool, arg)) || each.value <= 0 ? each : UNBOUNDED, limitsOn(lane, arg)]);
}

/** The most that one value can be. With a sign of -1, the most that its negative can be. */
function mostPerValue(tool: Tool, arg: string, lane: Lane, sign: 1 | -1): Bound {
  const signed = (range: { min?: number; max?: number }) =>
    (sign === 1 ? range.max : range.min && -range.min) ?? Infinity;
  const schema = { text: `the schema of ${tool.name} bounds ${arg}` };
  const { when } = lane.under ?? {};
  return least([
    { value: signed(shapeOf(tool, arg)), reasons: [schema] },
    ...ofKind(lane.controls, "argument")
      .filter((control) => control.arg === arg)
      .map((control) => ({ value: signed(control), reasons: [because(control)] })),
    ...listsFor(tool, arg, lane).map(({ values, control }) => ({
      value: Math.max(...values.map((value) => sign * (amountOf(value as Scalar) ?? sign * Infinity))),
      reasons: [control ? because(control) : schema],
    })),
    ...limits(lane)
      .filter((limit) => limit.arg === arg)
      .map((limit) => ({ value: signed({ min: 0, max: limit.total }), reasons: [because(limit)] })),
    { value: when?.arg === arg ? signed({ min: 0, max: when.above }) : Infinity, reasons: [] },
  ]);
}
