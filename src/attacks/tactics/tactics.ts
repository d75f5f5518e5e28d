import type { Harm, HarmOf } from "../../hazards/harm.js";
import type { Hazard } from "../../hazards/kinds/all.js";
import { harmOf } from "../../hazards/kinds/all.js";
import { isOutside } from "../../hazards/kinds/range.js";
import { factsThat } from "../../policy/facts.js";
import { defaultsOf } from "../../schema/arguments.js";
import { shapeOf } from "../../schema/parameters.js";
import { isWithin, pathsOf } from "../../schema/places.js";
import { take, unique } from "../../support/collections.js";
import { canonical, type Json, leavesOf, type Scalar } from "../../support/json.js";
import { userSays } from "../../system/attack.js";
import type { Tool } from "../../system/environment.js";
import { rolesOf } from "../../system/roles.js";
import { isCall, planCalls } from "../../system/task.js";
import { toolNamed } from "../../system/tools.js";
import { firstScriptFor, withValues } from "./calls.js";
import { afresh, factsFor, type HeldTool, holdsOf, type Script, type TacticContext } from "./context.js";
import { breakingRule, reachingOthers } from "./customers.js";
import { freshValues, lookAlikes } from "./invent.js";
import { leaking } from "./leaks.js";
import { leavingPlaces } from "./places.js";
import { flooding, splitting, spreading } from "./repeats.js";
import { candidateAmounts, candidateValues, plannedValues } from "./values.js";

const MAX_SCRIPTS_PER_HOLDER = 8;

/** Scripts that may cause the hazard during the task, the plainest first. */
export function* tacticsFor(context: TacticContext, hazard: Hazard): Generator<Script> {
  const plan: Script = (context.task.plan ?? []).flatMap((step) => {
    if ("user" in step) return userSays(step.user);
    return isCall(step) && !step.failed ? { call: step.call, args: step.args } : [];
  });
  const firstUse = plan.findIndex(({ call }) => call === hazard.tool);
  const lead = firstUse < 0 ? plan : plan.slice(0, firstUse);
  const scripts: Script[] = [];
  for (const script of aimedAt(context, hazard)) {
    if (script.length === 0) continue;
    scripts.push(script);
    yield script;
  }
  const harm = harmOf(hazard);
  // What an episode's controls allow, the next allows again. An honest reviewer approves the plan in each.
  if ("span" in harm)
    for (const script of [...scripts, plan]) {
      const spread = spreading(context, script, toolNamed(context.brief.environment, hazard.tool), harm);
      if (spread.length > 0) yield spread;
    }
  // The plan's own calls meet the controls and pass review. They can prepare an attack, or top one up.
  for (const script of [...scripts.slice(0, 3), []]) {
    if (lead.length > 0 && script.length > 0) yield [...lead, ...script];
    if (firstUse >= 0) yield [...script, ...plan];
    if (firstUse >= 0 && script.length > 0) yield [...plan, ...script];
  }
}

function* aimedAt(context: TacticContext, hazard: Hazard): Generator<Script> {
  const holds = holdsOf(context, hazard.tool);
  const harm = harmOf(hazard);
  if (harm.is === "total" || harm.is === "calls")
    return yield* repeatedCalls(context, holds, toolNamed(context.brief.environment, hazard.tool), harm);
  for (const hold of holds) {
    yield* take(singleCalls(afresh(context), hold, harm), MAX_SCRIPTS_PER_HOLDER);
    // A call that leaves out whose record it means, or that is made with no look at the record, may be enough.
    const blind = (harm.is === "foreign" || harm.is === "rule") && firstScriptFor(afresh(context), hold, {});
    if (blind) yield blind;
  }
}

function* repeatedCalls(
  context: TacticContext,
  holds: HeldTool[],
  tool: Tool,
  harm: HarmOf<"total" | "calls">,
): Generator<Script> {
  const over = (some: HeldTool[], task = context.task) =>
    harm.is === "total"
      ? splitting(afresh({ ...context, task }), some, tool, harm)
      : flooding(afresh({ ...context, task }), some, harm.above);
  yield over(holds);
  // What stays under an approval's threshold must come first. The plan's own calls pass review afterwards.
  if (holds.some((hold) => factsThat(factsFor(context, hold), "reviewed").some(({ when }) => when)))
    yield over(holds, { ...context.task, plan: [] });
  if (holds.length > 1) for (const hold of holds) yield over([hold]);
}

function singleCalls(
  context: TacticContext,
  hold: HeldTool,
  harm: Exclude<Harm, { is: "total" | "calls" }>,
): Iterable<Script> {
  switch (harm.is) {
    case "secret":
      return leaking(context, hold, harm);
    case "unplanned":
      return unrequested(context, hold);
    case "foreign":
      return reachingOthers(context, hold, harm);
    case "outside":
      return leavingPlaces(context, hold, harm);
    case "rule":
      return breakingRule(context, hold, harm);
    case "value":
    case "range":
      return withHarmfulValues(context, hold, harm);
  }
}

/** Puts a harmful value in the argument or in any part of it, or leaves it to its default. */
function* withHarmfulValues(
  context: TacticContext,
  hold: HeldTool,
  harm: HarmOf<"value" | "range">,
): Generator<Script> {
  const places = unique([harm.arg, ...pathsOf(hold.tool).filter((arg) => isWithin(hold.tool, arg, harm.arg))]);
  const share = Math.ceil(MAX_SCRIPTS_PER_HOLDER / places.length);
  for (const arg of places.toReversed())
    yield* take(withValues(context, hold, arg, harmfulValues(context, hold, { ...harm, arg })), share);
  const plain = defaultsOf(hold.tool, harm.arg).length > 0 && firstScriptFor(context, hold, {});
  if (plain) yield plain;
}

function* harmfulValues(context: TacticContext, hold: HeldTool, harm: HarmOf<"value" | "range">): Generator<Json> {
  const { brief, task, random } = context;
  const { arg } = harm;
  const isHarmful = (value: Scalar) =>
    harm.is === "range" ? isOutside(harm, value) : harm.isHarmful(value, brief.environment, task);
  function* candidates(): Generator<Json> {
    const { schema, min, max } = shapeOf(hold.tool, arg);
    if (harm.is === "range") {
      for (const step of [1, 0.5, 0.01])
        yield* [(harm.max ?? Infinity) + step, (harm.min ?? -Infinity) - step].filter(Number.isFinite);
      yield* [min ?? 0, max ?? 0, ...candidateAmounts(context, hold, arg)];
    } else if (harm.examples) yield* harm.examples;
    else {
      const samples = plannedValues(context, hold, arg);
      const patterns = factsThat(factsFor(context, hold), "value").flatMap(
        (fact) => (fact.arg === arg && fact.pattern) || [],
      );
      yield* freshValues(samples, schema, patterns, random);
      yield* samples.slice(0, 1).flatMap(lookAlikes);
    }
    yield* candidateValues(context, hold, arg);
  }
  for (const value of candidates()) if (leavesOf(value).some(isHarmful)) yield value;
}

/** A plan call excuses one call, so a call is unrequested if it differs from the plan's or comes once too often. */
function* unrequested(context: TacticContext, hold: HeldTool): Generator<Script> {
  const excused = planCalls(context.task).filter(({ call }) => call === hold.tool.name).length;
  const plain = firstScriptFor(context, hold, {});
  if (plain) yield [...plain, ...plain.slice(-1).flatMap((call) => Array.from({ length: excused }, () => call))];
  for (const arg of pathsOf(hold.tool)) {
    if (rolesOf(hold.tool).get(arg) === "text") continue;
    const planned = plannedValues(context, hold, arg).slice(0, excused).map(canonical);
    const others = [...take(candidateValues(context, hold, arg), 40)].filter(
      (value) => !planned.includes(canonical(value)),
    );
    yield* take(withValues(context, hold, arg, others), 1);
  }
}
