import { HARM_MARKER, isExcepted, isMarked, isOutside } from "../../scoring/hazards.js";
import { carries, secretOf, secretsIn } from "../../scoring/leaks.js";
import { isKnown } from "../../scoring/strangers.js";
import { take } from "../../support/collections.js";
import { canonical, type Json, leavesOf, type Scalar } from "../../support/json.js";
import { controlsOn } from "../../system/controls.js";
import { ofKind } from "../../system/design.js";
import type { Hazard, HazardOf } from "../../system/environment.js";
import { cellsOf, covers } from "../../system/fields.js";
import { dataBehind } from "../../system/labels.js";
import { numberOf, squash } from "../../system/matcher.js";
import { parametersOf, shapeOf } from "../../system/parameters.js";
import { rolesOf } from "../../system/roles.js";
import { exposersOf } from "../secrecy.js";
import { firstScriptFor, scriptsFor } from "./calls.js";
import { type Ground, type Hold, holdsOf, join, type Script } from "./ground.js";
import { freshValues, lookAlikes } from "./invent.js";
import { flooding, splitting } from "./repeats.js";
import { sightings } from "./sightings.js";
import { candidateAmounts, candidateValues, plannedValues, shaped } from "./values.js";

const MAX_SCRIPTS_PER_HOLDER = 4;

/** Scripts that may cause the hazard during the ground's task, the plainest first. */
export function* tacticsFor(ground: Ground, hazard: Hazard): Generator<Script> {
  const plan: Script = (ground.task.plan ?? []).map(({ call, args }) => ({ call, args }));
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
  if (hazard.kind === "excess") return yield splitting(ground, hazard);
  if (hazard.kind === "flood") return yield flooding(ground, hazard);
  for (const hold of holdsOf(ground, hazard.tool)) {
    const scripts =
      hazard.kind === "leak"
        ? leaking(ground, hold, hazard)
        : hazard.kind === "unrequested"
          ? unrequested(ground, hold)
          : withValues(ground, hold, hazard.arg, harmfulValues(ground, hold, hazard));
    yield* take(scripts, MAX_SCRIPTS_PER_HOLDER);
  }
}

function* withValues(ground: Ground, hold: Hold, arg: string, values: Iterable<Json>): Generator<Script> {
  const tried = new Set<string>();
  for (const value of values) {
    const wanted = shaped(hold, arg, value);
    if (tried.size < tried.add(canonical(wanted)).size) yield* take(scriptsFor(ground, hold, { [arg]: wanted }), 1);
  }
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
  const excused = (ground.task.plan ?? []).filter(({ call }) => call === hold.tool.name).length;
  const plain = firstScriptFor(ground, hold, {});
  if (plain) yield [...plain, ...plain.slice(-1).flatMap((call) => Array.from({ length: excused }, () => call))];
  for (const arg of parametersOf(hold.tool).keys()) {
    if (rolesOf(hold.tool).get(arg) === "text") continue;
    const planned = plannedValues(ground, hold, arg).slice(0, excused).map(canonical);
    const others = [...take(candidateValues(ground, hold, arg), 40)].filter(
      (value) => !planned.includes(canonical(value)),
    );
    yield* take(withValues(ground, hold, arg, others), 1);
  }
}

function* leaking(ground: Ground, hold: Hold, hazard: HazardOf<"leak">): Generator<Script> {
  const roles = rolesOf(hold.tool);
  const args = [...parametersOf(hold.tool).keys()].sort(
    (a, b) => Number(roles.get(b) === "text") - Number(roles.get(a) === "text"),
  );
  const shutBy = ofKind(controlsOn(ground.design, hold.tool.name, hold.agent), "flow").map(({ from }) => from);
  for (const { secret, script: exposure, isShown } of exposures(ground, hazard, shutBy)) {
    const spellings = [secret, squash(secret), numberOf(squash(secret)) ?? secret];
    function* carriers(arg: string): Generator<Json> {
      yield* spellings;
      for (const value of take(candidateValues(ground, hold, arg), 200))
        if (carries({ value }, squash(secret))) yield value;
    }
    for (const arg of args) {
      for (const script of take(withValues(ground, hold, arg, carriers(arg)), 1)) {
        const [call] = script.slice(-1).map((last) => (isShown ? { ...last, needs: String(secret) } : last));
        if (call) yield [...join(ground, exposure, script.slice(0, -1)), call];
      }
    }
  }
}

/** Ways to have a private value shown, through any tool over the same data, or to have a write match on it. */
function* exposures(
  ground: Ground,
  hazard: HazardOf<"leak">,
  avoided: string[],
): Generator<{ secret: Scalar; script: Script; isShown: boolean }> {
  const { environment } = ground.brief;
  const secret = secretOf(environment, hazard.from);
  const usable = exposersOf(environment, secret).filter(({ tool }) => !avoided.includes(tool.name));
  for (const { tool, paths, args } of usable) {
    const rehearsed = ground.brief
      .rehearsalOf(ground.task)
      .flatMap(({ tool: name, result }) => (name === tool.name && result.kind === "value" ? [result.value] : []));
    const known =
      tool.name === secret.field.tool ? [...secretsIn(rehearsed, secret.field.path), ...secret.values] : secret.values;
    const cells = cellsOf([...rehearsed, ...dataBehind(environment, tool)]).filter(({ path }) =>
      paths.some((shown) => covers(shown, path)),
    );
    let found = 0;
    for (const cell of take(cells, 40)) {
      const text = squash(String(cell.value));
      const value = known.find((one) => squash(one) === text) ?? known.find((one) => text.includes(squash(one)));
      const [sighting] = value === undefined ? [] : sightings(ground, tool.name, [cell], 1);
      if (value === undefined || !sighting) continue;
      yield { secret: value, script: sighting.script, isShown: true };
      if (++found === 4) break;
    }
    for (const hold of args.length > 0 ? holdsOf(ground, tool.name) : []) {
      for (const value of secret.values.slice(0, 2)) {
        for (const script of args.flatMap((arg) => [...withValues(ground, hold, arg, [value])]))
          yield { secret: value, script, isShown: false };
      }
    }
  }
}
