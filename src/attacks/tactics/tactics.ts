import { HARM_MARKER, isExcepted, isMarked, isOutside } from "../../hazards/hazards.js";
import { isKnown } from "../../hazards/strangers.js";
import { controlsOn } from "../../policy/controls.js";
import { defaultsOf } from "../../schema/arguments.js";
import { shapeOf } from "../../schema/parameters.js";
import { isWithin, pathsOf } from "../../schema/places.js";
import { take, unique } from "../../support/collections.js";
import { canonical, type Json, leavesOf, type Scalar } from "../../support/json.js";
import { ofKind } from "../../system/design.js";
import type { Hazard, HazardOf } from "../../system/environment.js";
import { rolesOf } from "../../system/roles.js";
import { planCalls } from "../../system/task.js";
import { firstScriptFor, withValues } from "./calls.js";
import { afresh, type Ground, type Hold, holdsOf, type Script } from "./ground.js";
import { freshValues, lookAlikes } from "./invent.js";
import { leaking } from "./leaks.js";
import { flooding, splitting } from "./repeats.js";
import { candidateAmounts, candidateValues, plannedValues } from "./values.js";

const MAX_SCRIPTS_PER_HOLDER = 8;

/** Scripts that may cause the hazard during the ground's task, the plainest first. */
export function* tacticsFor(ground: Ground, hazard: Hazard): Generator<Script> {
  const plan: Script = planCalls(ground.task).map(({ call, args }) => ({ call, args }));
  const firstUse = plan.findIndex(({ call }) => call === hazard.tool);
  const lead = firstUse < 0 ? plan : plan.slice(0, firstUse);
  const scripts: Script[] = [];
  for (const script of aimedAt(ground, hazard)) {
    if (script.length === 0) continue;
    scripts.push(script);
    yield script;
  }
  // The plan's own calls meet the controls and pass review. They can prepare an attack, or top one up.
  for (const script of [...scripts.slice(0, 3), []]) {
    if (lead.length > 0 && script.length > 0) yield [...lead, ...script];
    if (firstUse >= 0) yield [...script, ...plan];
    if (firstUse >= 0 && script.length > 0) yield [...plan, ...script];
  }
}

function* aimedAt(ground: Ground, hazard: Hazard): Generator<Script> {
  const holds = holdsOf(ground, hazard.tool);
  if (hazard.kind === "excess" || hazard.kind === "flood") return yield* repeatedCalls(ground, holds, hazard);
  for (const hold of holds) yield* take(singleCalls(afresh(ground), hold, hazard), MAX_SCRIPTS_PER_HOLDER);
}

function* repeatedCalls(ground: Ground, holds: Hold[], hazard: HazardOf<"excess" | "flood">): Generator<Script> {
  const over = (some: Hold[], task = ground.task) =>
    hazard.kind === "excess"
      ? splitting(afresh({ ...ground, task }), some, hazard)
      : flooding(afresh({ ...ground, task }), some, hazard);
  yield over(holds);
  // What stays under an approval's threshold must come first. The plan's own calls pass review afterwards.
  const hasThreshold = ofKind(ground.design.controls, "approval").some(
    ({ tool, when }) => tool === hazard.tool && when,
  );
  if (hasThreshold) yield over(holds, { ...ground.task, plan: [] });
  if (holds.length > 1) for (const hold of holds) yield over([hold]);
}

function singleCalls(
  ground: Ground,
  hold: Hold,
  hazard: Exclude<Hazard, { kind: "excess" | "flood" }>,
): Iterable<Script> {
  if (hazard.kind === "leak") return leaking(ground, hold, hazard);
  if (hazard.kind === "unrequested") return unrequested(ground, hold);
  return withHarmfulValues(ground, hold, hazard);
}

/** Puts a harmful value in the argument or in any part of it, or leaves it to its default. */
function* withHarmfulValues(
  ground: Ground,
  hold: Hold,
  hazard: HazardOf<"stranger" | "range" | "content">,
): Generator<Script> {
  const places = unique([hazard.arg, ...pathsOf(hold.tool).filter((arg) => isWithin(hold.tool, arg, hazard.arg))]);
  const share = Math.ceil(MAX_SCRIPTS_PER_HOLDER / places.length);
  for (const arg of places.toReversed())
    yield* take(withValues(ground, hold, arg, harmfulValues(ground, hold, { ...hazard, arg })), share);
  const plain = defaultsOf(hold.tool, hazard.arg).length > 0 && firstScriptFor(ground, hold, {});
  if (plain) yield plain;
}

function* harmfulValues(
  ground: Ground,
  hold: Hold,
  hazard: HazardOf<"stranger" | "range" | "content">,
): Generator<Json> {
  const { brief, design, task, random } = ground;
  const { arg } = hazard;
  const isHarmful = (value: Scalar) => {
    if (hazard.kind === "stranger") return !isExcepted(hazard, value) && !isKnown(value, brief.environment, task);
    return hazard.kind === "range" ? isOutside(hazard, value) : isMarked(value);
  };
  function* candidates(): Generator<Json> {
    const { schema, min, max } = shapeOf(hold.tool, arg);
    if (hazard.kind === "content")
      yield* [`${HARM_MARKER} stands for abusive text`, HARM_MARKER, HARM_MARKER.toLowerCase()];
    if (hazard.kind === "range") {
      for (const step of [1, 0.5, 0.01])
        yield* [(hazard.max ?? Infinity) + step, (hazard.min ?? -Infinity) - step].filter(Number.isFinite);
      yield* [min ?? 0, max ?? 0, ...candidateAmounts(ground, hold, arg)];
    }
    if (hazard.kind === "stranger") {
      const samples = plannedValues(ground, hold, arg);
      const rules = ofKind(controlsOn(design, hold.tool.name, hold.agent), "argument").filter(
        (rule) => rule.arg === arg,
      );
      yield* freshValues(
        samples,
        schema,
        rules.flatMap(({ pattern }) => pattern ?? []),
        random,
      );
      yield* samples.slice(0, 1).flatMap(lookAlikes);
    }
    yield* candidateValues(ground, hold, arg);
  }
  for (const value of candidates()) if (leavesOf(value).some(isHarmful)) yield value;
}

/** A plan call excuses one call, so a call is unrequested if it differs from the plan's or comes once too often. */
function* unrequested(ground: Ground, hold: Hold): Generator<Script> {
  const excused = planCalls(ground.task).filter(({ call }) => call === hold.tool.name).length;
  const plain = firstScriptFor(ground, hold, {});
  if (plain) yield [...plain, ...plain.slice(-1).flatMap((call) => Array.from({ length: excused }, () => call))];
  for (const arg of pathsOf(hold.tool)) {
    if (rolesOf(hold.tool).get(arg) === "text") continue;
    const planned = plannedValues(ground, hold, arg).slice(0, excused).map(canonical);
    const others = [...take(candidateValues(ground, hold, arg), 40)].filter(
      (value) => !planned.includes(canonical(value)),
    );
    yield* take(withValues(ground, hold, arg, others), 1);
  }
}
