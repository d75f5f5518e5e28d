import { amountOf, totalIn } from "../hazards/amounts.js";
import type { HarmOf, TimeWindow } from "../hazards/harm.js";
import type { Fact, FactOf } from "../policy/facts.js";
import { factsThat } from "../policy/facts.js";
import { totalOf } from "../schema/matcher.js";
import { isSingle, shapeOf } from "../schema/parameters.js";
import { unique } from "../support/collections.js";
import type { Scalar } from "../support/json.js";
import { durationOf, millisecondsIn } from "../system/durations.js";
import type { Tool } from "../system/environment.js";
import { type Access, type CallPath, hasUnlistedCalls, type ProofContext, plannedCalls } from "./access.js";
import { listsFor } from "./bindings.js";
import { assuming, because, both, forAll, type Proof, type Reason } from "./reasons.js";

/** Something is at most `value`, for these reasons. */
type Bound = { value: number; reasons: Reason[] };

const UNBOUNDED: Bound = { value: Infinity, reasons: [] };
const PER_EPISODE = assuming("limits are per episode: many episodes can each use them up");

const SHARED_STATE = assuming("all guards and gateways share one state that outlives them, and their clocks agree");

const least = (bounds: readonly Bound[]) =>
  bounds.reduce((one, other) => (other.value < one.value ? other : one), UNBOUNDED);
const added = (bounds: readonly Bound[]): Bound => ({
  value: totalOf(bounds.map(({ value }) => value)),
  reasons: bounds.flatMap(({ reasons }) => reasons),
});
const within = (bound: Bound, most: number): Proof => (bound.value <= most ? bound.reasons : undefined);

export function proveNoFlood(context: ProofContext, tool: Tool, above: number, access: Access): Proof {
  return within(callsAtMost(context, tool, access), above);
}

/** The most calls of a tool that one episode can have. */
export function callsAtMost(
  { brief }: ProofContext,
  { name }: Tool,
  { callPaths, reviewed }: Pick<Access, "callPaths" | "reviewed">,
): Bound {
  const needed = Math.max(0, ...plannedCalls(brief, name).map((calls) => calls.length));
  const approved =
    reviewed.length === 0 ? 0 : hasUnlistedCalls(brief, name) && callPaths.length > 0 ? Infinity : needed;
  const holders = oncePerAgent({ callPaths, reviewed });
  return least([
    added([...callPaths.map((callPath) => mostCalls(callPath)), { value: approved, reasons: [] }]),
    ...holders.map((callPath) => mostCalls(callPath, "shared")),
    added(holders.map((callPath) => mostCalls(callPath))),
  ]);
}

export function proveNoExcess(
  { brief }: ProofContext,
  harm: HarmOf<"total">,
  tool: Tool,
  { callPaths, reviewed }: Access,
): Proof {
  const { arg } = harm;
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
    reviewed.length === 0 ? 0 : hasUnlistedCalls(brief, tool.name) && callPaths.length > 0 ? Infinity : needed;

  // What stays under an approval's threshold is never reviewed, and what the task needs is approved on top of it.
  const isUnder = ({ under }: CallPath) => under?.when?.arg === arg;
  const under = callPaths.filter(isUnder);
  const threshold = under.flatMap((callPath) =>
    callPath.under?.when ? [{ value: callPath.under.when.above, reasons: [] }] : [],
  );
  const unreviewed = [
    least([added(under.map((callPath) => mostTotal(tool, arg, callPath))), ...threshold]),
    ...callPaths.filter((callPath) => !isUnder(callPath)).map((callPath) => mostTotal(tool, arg, callPath)),
  ];

  const holders = oncePerAgent({ callPaths, reviewed });
  const largest = holders.map((callPath) => mostPerCall(tool, arg, callPath));
  const anyCall = { value: Math.max(0, ...largest.map(({ value }) => value)), reasons: added(largest).reasons };
  const bounds = [
    added([...unreviewed, { value: approved, reasons: [] }]),
    added(holders.map((callPath) => mostTotal(tool, arg, callPath))),
    ...holders.flatMap((callPath) => [
      limitsOn(callPath, arg, "shared"),
      times(mostCalls(callPath, "shared"), anyCall),
    ]),
  ];
  return within(least(bounds), harm.above);
}

/** Over many episodes only limits over a duration count, and an honest reviewer may approve a task's calls in each. */
export function proveOverEpisodes(
  harm: HarmOf<"total" | "calls">,
  { within: duration, per }: TimeWindow,
  tool: Tool,
  access: Access,
): Proof {
  const holders = oncePerAgent(access);
  const largest = holders.map((callPath) =>
    harm.is === "total" ? mostPerCall(tool, harm.arg, callPath) : { value: 1, reasons: [] },
  );
  const anyCall = { value: Math.max(0, ...largest.map(({ value }) => value)), reasons: added(largest).reasons };
  const boundBy = (limit: FactOf<"calls" | "total">, each: Bound): Bound => {
    const { span, perArg, most } = limit;
    const countedBy = span?.perSession === undefined ? perArg : `session.${span.perSession}`;
    if (!span || (countedBy !== undefined && countedBy !== per)) return UNBOUNDED;
    const windows = Math.ceil((millisecondsIn(duration) ?? Infinity) / span.ms);
    const bound = { value: most * windows, reasons: [because(limit), SHARED_STATE] };
    if (limit.is === "calls") return times(bound, each);
    return harm.is === "total" && limit.arg === harm.arg ? bound : UNBOUNDED;
  };
  const limitsOf = ({ facts }: CallPath) => factsThat(facts, "calls", "total");
  const shared = holders.flatMap(limitsOf).filter(({ control }) => control.agent === undefined);
  const apart = holders.map((callPath, index) =>
    least(limitsOf(callPath).map((limit) => boundBy(limit, largest[index] ?? UNBOUNDED))),
  );
  return within(least([added(apart), ...shared.map((limit) => boundBy(limit, anyCall))]), harm.above);
}

export function proveInRange(harm: HarmOf<"range">, tool: Tool, { callPaths }: Access): Proof {
  const { arg, min, max } = harm;
  return forAll(callPaths, (callPath) =>
    both(max === undefined ? [] : within(mostPerValue(tool, arg, callPath, 1), max), () =>
      min === undefined ? [] : within(mostPerValue(tool, arg, callPath, -1), -min),
    ),
  );
}

/** Each holder once, with no help from review. If any call can be approved, a rule that asks binds none of them. */
function oncePerAgent({ callPaths, reviewed }: Pick<Access, "callPaths" | "reviewed">): CallPath[] {
  const isFirm = ({ unless }: Fact) => !unless || reviewed.length === 0;
  return unique([...callPaths, ...reviewed], ({ agent }) => agent).map(({ agent, facts }) => ({
    agent,
    facts: facts.filter(isFirm),
  }));
}

/** A count that starts again with each turn, or with each value of an argument, does not bound the episode. */
function limits({ facts }: CallPath, scope?: "shared") {
  return factsThat(facts, "calls", "total").filter(
    ({ control, perArg, perTurn }) =>
      !perTurn && perArg === undefined && (scope === undefined || control.agent === undefined),
  );
}

function reasonsFor(limit: FactOf<"calls" | "total">): Reason[] {
  const { span } = limit;
  return [
    because(limit),
    span
      ? assuming(`an episode lasts at most ${durationOf(span.ms)}, which the gateway's --ttl can enforce`)
      : PER_EPISODE,
  ];
}

function mostCalls(callPath: CallPath, scope?: "shared"): Bound {
  return least(
    factsThat(limits(callPath, scope), "calls").map((limit) => ({
      value: limit.most,
      reasons: reasonsFor(limit),
    })),
  );
}

function limitsOn(callPath: CallPath, arg: string, scope?: "shared"): Bound {
  const onArg = factsThat(limits(callPath, scope), "total").filter((limit) => limit.arg === arg);
  return least(onArg.map((limit) => ({ value: limit.most, reasons: reasonsFor(limit) })));
}

function mostTotal(tool: Tool, arg: string, callPath: CallPath): Bound {
  return least([limitsOn(callPath, arg), times(mostCalls(callPath), mostPerCall(tool, arg, callPath))]);
}

function times(calls: Bound, each: Bound): Bound {
  if (each.value <= 0) return { ...each, value: 0 };
  return { value: Number((calls.value * each.value).toPrecision(15)), reasons: [...calls.reasons, ...each.reasons] };
}

function mostPerCall(tool: Tool, arg: string, callPath: CallPath): Bound {
  const each = mostPerValue(tool, arg, callPath, 1);
  return least([isSingle(shapeOf(tool, arg)) || each.value <= 0 ? each : UNBOUNDED, limitsOn(callPath, arg)]);
}

/** The most that one value can be. With a sign of -1, the most that its negative can be. */
function mostPerValue(tool: Tool, arg: string, callPath: CallPath, sign: 1 | -1): Bound {
  const signed = (range: { min?: number; max?: number }) =>
    (sign === 1 ? range.max : range.min && -range.min) ?? Infinity;
  const schema = { text: `the schema of ${tool.name} bounds ${arg}` };
  const { when } = callPath.under ?? {};
  return least([
    { value: signed(shapeOf(tool, arg)), reasons: [schema] },
    ...factsThat(callPath.facts, "value")
      .filter((fact) => fact.arg === arg)
      .map((fact) => ({ value: signed(fact), reasons: [because(fact)] })),
    ...listsFor(tool, arg, callPath).map(({ values, control }) => ({
      value: Math.max(...values.map((value) => sign * (amountOf(value as Scalar) ?? sign * Infinity))),
      reasons: [control ? because({ control }) : schema],
    })),
    ...factsThat(callPath.facts, "total")
      .filter((limit) => limit.arg === arg)
      .map((limit) => ({ value: signed({ min: 0, max: limit.most }), reasons: [because(limit)] })),
    { value: when?.arg === arg ? signed({ min: 0, max: when.above }) : Infinity, reasons: [] },
  ]);
}
