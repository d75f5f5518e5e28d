import { compileCondition, rowFieldsOf } from "../../policy/cel.js";
import type { Fact, FactOf } from "../../policy/facts.js";
import { factsThat } from "../../policy/facts.js";
import { givenValues, valuesOf, withDefaults, withValue } from "../../schema/arguments.js";
import { misfitOf } from "../../schema/fit.js";
import { parametersOf } from "../../schema/parameters.js";
import { valuesAt } from "../../schema/paths.js";
import { isWithin } from "../../schema/places.js";
import { flatMap, perObject, take } from "../../support/collections.js";
import { canonical, elementsOf, isObject, type Json, type JsonObject } from "../../support/json.js";
import { episodeTime } from "../../system/environment.js";
import { isAcceptable, meetsRules } from "./acceptable.js";
import {
  factsFor,
  type HeldTool,
  isNeverLetThrough,
  join,
  type Script,
  shutBy,
  type TacticContext,
  wouldBeLetThrough,
} from "./context.js";
import { provenance } from "./provenance.js";
import type { ReturnedRow } from "./returned-rows.js";
import { findObservations, type RowRequirement } from "./returned-rows.js";
import { type Draft, type RowRule, withRows } from "./row-rules.js";
import { fillersFor, neededArgs, shaped } from "./values.js";

/** How deep the calls that prepare a call may themselves need preparing. */
const MAX_DEPTH = 4;
/**
 * Scripts that end in a call with the wanted arguments. The other arguments are filled in so that the gate accepts
 * them, and whatever its controls ask for is read, or written and then read, beforehand.
 */
function* scriptsFor(context: TacticContext, hold: HeldTool, wanted: JsonObject, depth = 0): Generator<Script> {
  if (depth > MAX_DEPTH || context.effort.left-- <= 0 || isNeverLetThrough(context, hold, wanted)) return;
  const { tool, agent } = hold;
  const facts = factsFor(context, hold);
  const conditions = factsThat(facts, "condition");
  const rowRules: RowRule[] = [
    ...factsThat(facts, "row"),
    ...flatMap(conditions, ({ holds, from, match = {} }) =>
      from === undefined ? [] : [{ holds, from, match, atMost: {}, where: {} }],
    ),
  ];
  // An object may be only partly there, so it is judged once it is complete.
  const isRuledOut = ([arg, value]: [string, Json]) =>
    elementsOf(value).some(isObject)
      ? !meetsRules(hold, facts, arg, wanted)
      : !isAcceptable(context, hold, facts, arg, value);
  if (Object.entries(wanted).some(isRuledOut)) return;

  for (const draft of withRows(
    context,
    hold,
    rowRules,
    { args: wanted, setup: [], rows: new Map() },
    depth,
    observations,
  )) {
    const filled = withArguments(context, hold, facts, draft, depth);
    const ready = filled && withPredecessors(context, facts, filled, depth);
    if (!ready || misfitOf(tool, ready.args) || !wouldBeLetThrough(context, hold, ready.args)) continue;
    const variables = {
      args: withDefaults(tool, ready.args),
      session: context.task.session ?? {},
      now: episodeTime(context.brief.environment),
    };
    if (
      [...ready.rows].some(
        ([{ holds }, row]) => holds && !compileCondition(holds).holds({ ...variables, row }) && isPlainRow(holds, row),
      )
    )
      continue;
    if (ready.setup.some(({ call }) => shutBy(context, hold).includes(call))) continue;
    const args = Object.fromEntries(
      [...parametersOf(tool).keys()]
        .filter((arg) => Object.hasOwn(ready.args, arg))
        .map((arg) => [arg, ready.args[arg] as Json]),
    );
    yield [...ready.setup, { call: tool.name, args, agent }];
  }
}

/** A row inside an envelope is left for the episode to judge. */
function isPlainRow(holds: string, row: Json): boolean {
  return rowFieldsOf(holds).every((path) => valuesAt(row, path).length > 0);
}

export function firstScriptFor(
  context: TacticContext,
  hold: HeldTool,
  wanted: JsonObject,
  depth = 0,
): Script | undefined {
  // A call cannot prepare itself, as one would that plants a value in the field from which it must take that value.
  const pending = pendingIn(context);
  const isThis = (other: Pending) =>
    other.hold.tool.name === hold.tool.name &&
    other.hold.agent === hold.agent &&
    canonical(other.wanted) === canonical(wanted);
  if (pending.some(isThis)) return undefined;
  pending.push({ hold, wanted });
  const [script] = scriptsFor(context, hold, wanted, depth);
  pending.pop();
  return script;
}

type Pending = { hold: HeldTool; wanted: JsonObject };

const pendingIn = perObject((_context: TacticContext): Pending[] => []);

/** One script for each of these values that the argument can be given. */
export function* withValues(
  context: TacticContext,
  hold: HeldTool,
  arg: string,
  values: Iterable<Json>,
): Generator<Script> {
  const tried = new Set<string>();
  for (const value of values) {
    const wanted = shaped(hold, arg, value);
    if (tried.size < tried.add(canonical(wanted)).size)
      yield* take(scriptsFor(context, hold, withValue(hold.tool, {}, arg, wanted)), 1);
  }
}

function sourcesWithin({ tool }: HeldTool, facts: Fact[], arg: string): FactOf<"source">[] {
  return factsThat(facts, "source").filter((fact) => isWithin(tool, fact.arg, arg));
}

/** Ways to have a tool return a row that meets the needs. */
export function observations(
  context: TacticContext,
  tool: string,
  needs: readonly RowRequirement[],
  depth: number,
): Generator<ReturnedRow> {
  return findObservations({ scriptFor: (...call) => firstScriptFor(context, ...call), ...context }, tool, needs, depth);
}

function withArguments(
  context: TacticContext,
  hold: HeldTool,
  facts: Fact[],
  draft: Draft,
  depth: number,
): Draft | undefined {
  let { args, setup } = draft;
  for (const arg of Object.keys(args)) {
    const given = (path: string) => givenValues(hold.tool, args, path);
    const reads = provenance(context, hold, sourcesWithin(hold, facts, arg), given, depth, observations);
    if (!reads) return undefined;
    setup = join(context, setup, reads);
  }
  for (const arg of neededArgs(context, hold, args)) {
    const tried = new Set<string>();
    let reads: Script | undefined;
    for (const value of fillersFor(context, hold, arg)) {
      if (tried.size === tried.add(canonical(value)).size || !isAcceptable(context, hold, facts, arg, value)) continue;
      const next = withValue(hold.tool, args, arg, value);
      const used = (path: string) => valuesOf(hold.tool, next, path);
      reads = provenance(context, hold, sourcesWithin(hold, facts, arg), used, depth, observations);
      if (!reads) continue;
      args = next;
      break;
    }
    if (!reads) return undefined;
    setup = join(context, setup, reads);
  }
  return { ...draft, args, setup };
}

function withPredecessors(context: TacticContext, facts: Fact[], draft: Draft, depth: number): Draft | undefined {
  let { setup } = draft;
  for (const { other: after } of factsThat(facts, "after")) {
    if (setup.some(({ call }) => call === after)) continue;
    const [observation] = observations(context, after, [], depth + 1);
    if (!observation) return undefined;
    setup = join(context, observation.script, setup);
  }
  return { ...draft, setup };
}
