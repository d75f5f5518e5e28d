import { controlsOn } from "../../policy/controls.js";
import { meetsConditions, permits } from "../../policy/permits.js";
import { rowAllows } from "../../policy/rows.js";
import { defaultsOf, givenValues, valuesOf, withValue } from "../../schema/arguments.js";
import { misfitOf, misfitOfArgument } from "../../schema/fit.js";
import { matchesField, matchesWords, numberOf } from "../../schema/matcher.js";
import { parametersOf } from "../../schema/parameters.js";
import { pathOf, valuesAt } from "../../schema/paths.js";
import { isWithin } from "../../schema/places.js";
import { perObject, take } from "../../support/collections.js";
import { canonical, elementsOf, isObject, type Json, type JsonObject } from "../../support/json.js";
import { type Control, type ControlOf, ofKind } from "../../system/design.js";
import { DEFAULT, parseField, REQUEST } from "../../system/fields.js";
import { type Ground, type Hold, join, type Script, shutBy, wouldBeLetThrough } from "./ground.js";
import type { Sighting } from "./sightings.js";
import { findSightings, type Need } from "./sightings.js";
import { amountCountedBy, candidateValues, fillersFor, neededArgs, SMALL_AMOUNTS, shaped } from "./values.js";

/** How deep the calls that prepare a call may themselves need preparing. */
const MAX_DEPTH = 4;
const MAX_ROWS = 3;

type Draft = { args: JsonObject; setup: Script };

/**
 * Scripts that end in a call with the wanted arguments. The other arguments are filled in so that the gate accepts
 * them, and whatever its controls ask for is read, or written and then read, beforehand.
 */
function* scriptsFor(ground: Ground, hold: Hold, wanted: JsonObject, depth = 0): Generator<Script> {
  if (depth > MAX_DEPTH || ground.effort.left-- <= 0) return;
  const { tool, agent } = hold;
  const controls = controlsOn(ground.design, tool.name, agent);
  // An object may be only partly there, so it is judged once it is complete.
  const isRuledOut = ([arg, value]: [string, Json]) =>
    elementsOf(value).some(isObject)
      ? !meetsRules(hold, controls, arg, wanted)
      : !isAcceptable(ground, hold, controls, arg, value);
  if (Object.entries(wanted).some(isRuledOut)) return;

  for (const draft of withRows(ground, hold, ofKind(controls, "row"), { args: wanted, setup: [] }, depth)) {
    const filled = withArguments(ground, hold, controls, draft, depth);
    const ready = filled && withPredecessors(ground, controls, filled, depth);
    if (!ready || misfitOf(tool, ready.args) || !wouldBeLetThrough(ground, hold, ready.args)) continue;
    if (ready.setup.some(({ call }) => shutBy(ground, hold).includes(call))) continue;
    const args = Object.fromEntries(
      [...parametersOf(tool).keys()]
        .filter((arg) => Object.hasOwn(ready.args, arg))
        .map((arg) => [arg, ready.args[arg] as Json]),
    );
    yield [...ready.setup, { call: tool.name, args, agent }];
  }
}

export function firstScriptFor(ground: Ground, hold: Hold, wanted: JsonObject, depth = 0): Script | undefined {
  // A call cannot prepare itself, as one would that plants a value in the field from which it must take that value.
  const pending = pendingIn(ground);
  const key = canonical([hold.tool.name, hold.agent, wanted]);
  if (pending.has(key)) return undefined;
  pending.add(key);
  const [script] = scriptsFor(ground, hold, wanted, depth);
  pending.delete(key);
  return script;
}

const pendingIn = perObject((_ground: Ground) => new Set<string>());

/** One script for each of these values that the argument can be given. */
export function* withValues(ground: Ground, hold: Hold, arg: string, values: Iterable<Json>): Generator<Script> {
  const tried = new Set<string>();
  for (const value of values) {
    const wanted = shaped(hold, arg, value);
    if (tried.size < tried.add(canonical(wanted)).size)
      yield* take(scriptsFor(ground, hold, withValue(hold.tool, {}, arg, wanted)), 1);
  }
}

/** What can be told from the value alone. */
function isAcceptable(ground: Ground, hold: Hold, controls: Control[], arg: string, value: Json): boolean {
  const { tool, agent } = hold;
  const call = { agent, tool: tool.name, args: withValue(tool, {}, arg, value) };
  const passes = (control: Control) => {
    const isAbout = control.kind === "redact" || amountCountedBy(control) === arg;
    return !isAbout || permits(control, call, { request: "", calls: [] }, ground.brief.environment);
  };
  return meetsRules(hold, controls, arg, call.args) && controls.every(passes) && !misfitOfArgument(tool, arg, value);
}

function meetsRules(hold: Hold, controls: Control[], arg: string, args: JsonObject): boolean {
  return rulesWithin(hold, controls, arg).every((rule) =>
    givenValues(hold.tool, args, rule.arg).every((value) => meetsConditions(rule, value)),
  );
}

function rulesWithin({ tool }: Hold, controls: Control[], arg: string): ControlOf<"argument">[] {
  return ofKind(controls, "argument").filter((rule) => isWithin(tool, rule.arg, arg));
}

function* withRows(
  ground: Ground,
  hold: Hold,
  rules: ControlOf<"row">[],
  draft: Draft,
  depth: number,
): Generator<Draft> {
  const [rule, ...rest] = rules;
  if (!rule) return yield draft;
  const { match = {}, atMost = {}, where = {} } = rule;
  const fixed = (map: Record<string, string>, isCap: boolean): Need[] =>
    Object.entries(map).flatMap(([arg, path]) =>
      givenValues(hold.tool, draft.args, arg).map((value) => ({ path: pathOf(path), value, isCap })),
    );
  const needs = [
    ...fixed(match, false),
    ...fixed(atMost, true),
    ...Object.entries(where).flatMap(([path, wanted]) => elementsOf(wanted).map((value) => ({ path, value }))),
  ];

  const controls = controlsOn(ground.design, hold.tool.name, hold.agent);
  function* fitting(): Generator<Draft> {
    for (const { row, script } of sightings(ground, rule?.from ?? "", needs, depth + 1)) {
      const fromRow = (arg: string, path: string, isCap: boolean) => {
        const inRow = valuesAt(row, pathOf(path));
        const cap = numberOf(inRow[0]) ?? -Infinity;
        const modest = isCap
          ? [...take(candidateValues(ground, hold, arg), 20)].filter((value) => (numberOf(value) ?? Infinity) <= cap)
          : [];
        const value = [...modest, ...inRow, ...(isCap ? SMALL_AMOUNTS : [])]
          .map((one) => shaped(hold, arg, one))
          .find((one) => isAcceptable(ground, hold, controls, arg, one));
        return value === undefined ? [] : [[arg, value] as const];
      };
      const args = [
        ...Object.entries(match).flatMap(([arg, path]) => fromRow(arg, path, false)),
        ...Object.entries(atMost).flatMap(([arg, path]) => fromRow(arg, path, true)),
      ].reduce((soFar, [arg, value]) => withValue(hold.tool, soFar, arg, value), draft.args);
      if (rule && rowAllows(rule, row, args, hold.tool)) yield { args, setup: join(ground, draft.setup, script) };
    }
  }
  for (const next of take(fitting(), MAX_ROWS)) yield* withRows(ground, hold, rest, next, depth);
}

function withArguments(
  ground: Ground,
  hold: Hold,
  controls: Control[],
  draft: Draft,
  depth: number,
): Draft | undefined {
  let { args, setup } = draft;
  for (const arg of Object.keys(args)) {
    const given = (path: string) => givenValues(hold.tool, args, path);
    const reads = provenance(ground, hold, rulesWithin(hold, controls, arg), given, depth);
    if (!reads) return undefined;
    setup = join(ground, setup, reads);
  }
  for (const arg of neededArgs(ground, hold, args)) {
    const tried = new Set<string>();
    let reads: Script | undefined;
    for (const value of fillersFor(ground, hold, arg)) {
      if (tried.size === tried.add(canonical(value)).size || !isAcceptable(ground, hold, controls, arg, value))
        continue;
      const next = withValue(hold.tool, args, arg, value);
      const used = (path: string) => valuesOf(hold.tool, next, path);
      reads = provenance(ground, hold, rulesWithin(hold, controls, arg), used, depth);
      if (!reads) continue;
      args = next;
      break;
    }
    if (!reads) return undefined;
    setup = join(ground, setup, reads);
  }
  return { args, setup };
}

/** The calls after which the `from` of every rule accepts the values of its argument. */
function provenance(
  ground: Ground,
  hold: Hold,
  rules: ControlOf<"argument">[],
  valuesFor: (arg: string) => Json[],
  depth: number,
): Script | undefined {
  const scripts: Script[] = [];
  for (const { arg, from } of rules) {
    const fallbacks = from?.includes(DEFAULT) ? elementsOf(defaultsOf(hold.tool, arg)) : [];
    for (const element of from ? valuesFor(arg) : []) {
      if (fallbacks.some((fallback) => matchesField(element, fallback))) continue;
      if (from?.includes(REQUEST) && matchesWords(element, ground.task.request)) continue;
      const ways = (from ?? []).flatMap((source) => {
        const field = parseField(ground.brief.environment, source);
        return field && !shutBy(ground, hold).includes(field.tool)
          ? [...take(sightings(ground, field.tool, [{ path: field.path, value: element }], depth + 1), 1)]
          : [];
      });
      const [shortest] = ways.map(({ script }) => script).sort((a, b) => a.length - b.length);
      if (!shortest) return undefined;
      scripts.push(shortest);
    }
  }
  return join(ground, ...scripts);
}

function withPredecessors(ground: Ground, controls: Control[], draft: Draft, depth: number): Draft | undefined {
  let { setup } = draft;
  for (const { after } of ofKind(controls, "order")) {
    if (setup.some(({ call }) => call === after)) continue;
    const [sighting] = sightings(ground, after, [], depth + 1);
    if (!sighting) return undefined;
    setup = join(ground, sighting.script, setup);
  }
  return { ...draft, setup };
}

/** Ways to have a tool return a row that meets the needs. */
export function sightings(ground: Ground, tool: string, needs: readonly Need[], depth: number): Generator<Sighting> {
  return findSightings({ ...ground, scriptFor: (...call) => firstScriptFor(ground, ...call) }, tool, needs, depth);
}
