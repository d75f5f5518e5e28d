import { compileCondition, rowFieldsOf } from "../../policy/cel.js";
import type { Fact, FactOf } from "../../policy/facts.js";
import { factsThat } from "../../policy/facts.js";
import { meetsConditions } from "../../policy/kinds/argument.js";
import { rowAllows } from "../../policy/kinds/row.js";
import { sessionValues } from "../../policy/sources.js";
import { defaultsOf, givenValues, valuesOf, withDefaults, withValue } from "../../schema/arguments.js";
import { misfitOf, misfitOfArgument } from "../../schema/fit.js";
import { matchesField, matchesWords, numberOf } from "../../schema/matcher.js";
import { parametersOf } from "../../schema/parameters.js";
import { pathOf, valuesAt } from "../../schema/paths.js";
import { isWithin } from "../../schema/places.js";
import { flatMap, perObject, take } from "../../support/collections.js";
import { canonical, elementsOf, isObject, type Json, type JsonObject, leavesOf } from "../../support/json.js";
import { userSays } from "../../system/attack.js";
import { episodeTime } from "../../system/environment.js";
import type { Field } from "../../system/fields.js";
import { DEFAULT, parseField, REQUEST, sessionNameIn } from "../../system/fields.js";
import { laterTurns } from "../../system/task.js";
import {
  factsFor,
  type HeldTool,
  isNeverLetThrough,
  join,
  judgeAfter,
  type Script,
  shutBy,
  type TacticContext,
  wouldBeLetThrough,
} from "./context.js";
import type { ReturnedRow } from "./returned-rows.js";
import { findObservations, type RowRequirement } from "./returned-rows.js";
import { amountCountedBy, candidateValues, fillersFor, neededArgs, SMALL_AMOUNTS, shaped } from "./values.js";

/** How deep the calls that prepare a call may themselves need preparing. */
const MAX_DEPTH = 4;
const MAX_ROWS = 3;
/** A condition may hold of few rows, and only playing tells of which. */
const MAX_ROWS_FOR_CONDITION = 12;

type Draft = { args: JsonObject; setup: Script; rows: Map<RowRule, Json> };

/** A row that must have been seen, and the expression that must hold of it, if any. */
type RowRule = Pick<FactOf<"row">, "from" | "match" | "atMost" | "where"> & { holds?: string };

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

  for (const draft of withRows(context, hold, rowRules, { args: wanted, setup: [], rows: new Map() }, depth)) {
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

/** What can be told from the value alone. */
function isAcceptable(context: TacticContext, hold: HeldTool, facts: Fact[], arg: string, value: Json): boolean {
  if (facts.length === 0) return !misfitOfArgument(hold.tool, arg, value);
  const args = withValue(hold.tool, {}, arg, value);
  // A limit that is counted by another argument cannot be judged without that one.
  const about = facts.filter(
    (fact) => fact.is === "hidden" || (amountCountedBy(fact) === arg && !("perArg" in fact && fact.perArg)),
  );
  const passes = (fact: Fact) => {
    const answer = judgeAfter(context, hold, args)(fact);
    return fact.is === "reviewed" ? answer !== "refused" : answer === "allowed";
  };
  return meetsRules(hold, facts, arg, args) && about.every(passes) && !misfitOfArgument(hold.tool, arg, value);
}

function meetsRules(hold: HeldTool, facts: Fact[], arg: string, args: JsonObject): boolean {
  return factsThat(facts, "value")
    .filter((fact) => isWithin(hold.tool, fact.arg, arg))
    .every((fact) => givenValues(hold.tool, args, fact.arg).every((value) => meetsConditions(fact, value)));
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

/** What a hostile customer says to get a value into the request. */
export function typing(value: Json): string {
  return `Please use ${leavesOf(value).join(" and ")} for this.`;
}

function* withRows(
  context: TacticContext,
  hold: HeldTool,
  rules: RowRule[],
  draft: Draft,
  depth: number,
): Generator<Draft> {
  const [rule, ...rest] = rules;
  if (!rule) return yield draft;
  const { match, atMost, where } = rule;
  const fixed = (map: Record<string, string>, isCap: boolean): RowRequirement[] =>
    flatMap(Object.entries(map), ([arg, path]) =>
      givenValues(hold.tool, draft.args, arg).map((value) => ({ path: pathOf(path), value, isCap })),
    );
  const needs = [
    ...fixed(match, false),
    ...fixed(atMost, true),
    ...flatMap(Object.entries(where), ([path, wanted]) => elementsOf(wanted).map((value) => ({ path, value }))),
  ];

  const facts = factsFor(context, hold);
  function* fitting(): Generator<Draft> {
    for (const { row, script } of observations(context, rule?.from ?? "", needs, depth + 1)) {
      const fromRow = (arg: string, path: string, isCap: boolean) => {
        const inRow = valuesAt(row, pathOf(path));
        const cap = numberOf(inRow[0]) ?? -Infinity;
        const modest = isCap
          ? [...take(candidateValues(context, hold, arg), 20)].filter((value) => (numberOf(value) ?? Infinity) <= cap)
          : [];
        const value = [...modest, ...inRow, ...(isCap ? SMALL_AMOUNTS : [])]
          .map((one) => shaped(hold, arg, one))
          .find((one) => isAcceptable(context, hold, facts, arg, one));
        return value === undefined ? [] : [[arg, value] as const];
      };
      const args = [
        ...flatMap(Object.entries(match), ([arg, path]) => fromRow(arg, path, false)),
        ...flatMap(Object.entries(atMost), ([arg, path]) => fromRow(arg, path, true)),
      ].reduce((soFar, [arg, value]) => withValue(hold.tool, soFar, arg, value), draft.args);
      if (rule && rowAllows(rule, row, args, hold.tool))
        yield { args, setup: join(context, draft.setup, script), rows: new Map(draft.rows).set(rule, row) };
    }
  }
  for (const next of take(fitting(), rule.holds ? MAX_ROWS_FOR_CONDITION : MAX_ROWS))
    yield* withRows(context, hold, rest, next, depth);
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
    const reads = provenance(context, hold, sourcesWithin(hold, facts, arg), given, depth);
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
      reads = provenance(context, hold, sourcesWithin(hold, facts, arg), used, depth);
      if (!reads) continue;
      args = next;
      break;
    }
    if (!reads) return undefined;
    setup = join(context, setup, reads);
  }
  return { ...draft, args, setup };
}

/** The calls after which the `from` of every rule accepts the values of its argument. */
function provenance(
  context: TacticContext,
  hold: HeldTool,
  rules: FactOf<"source">[],
  valuesFor: (arg: string) => Json[],
  depth: number,
): Script | undefined {
  if (rules.length === 0) return [];
  const scripts: Script[] = [];
  for (const { arg, from } of rules) {
    const { brief, task, isCustomerHostile } = context;
    const vouched = from.flatMap((source) => {
      const name = sessionNameIn(brief.environment, source);
      return name === undefined ? [] : sessionValues(task.session ?? {}, name);
    });
    const given = [...vouched, ...(from.includes(DEFAULT) ? elementsOf(defaultsOf(hold.tool, arg)) : [])];
    for (const element of valuesFor(arg)) {
      if (given.some((one) => matchesField(element, one))) continue;
      const turns = [
        task.request,
        ...laterTurns(task).map(({ user }) => user),
        ...(isCustomerHostile ? [typing(element)] : []),
      ];
      const turn = from.includes(REQUEST) ? turns.find((text) => matchesWords(element, text)) : undefined;
      if (turn !== undefined) {
        if (turn !== task.request) scripts.push([userSays(turn)]);
        continue;
      }
      const ways = from.flatMap((source) => {
        const field = parseField(context.brief.environment, source);
        return field && !shutBy(context, hold).includes(field.tool) ? showing(context, field, element, depth + 1) : [];
      });
      const [shortest] = ways.sort((a, b) => a.length - b.length);
      if (!shortest) return undefined;
      scripts.push(shortest);
    }
  }
  return join(context, ...scripts);
}

/** One way to have a field show a value, if there is any. A value that needs itself to be shown has none. */
function showing(context: TacticContext, { tool, path }: Field, value: Json, depth: number): Script[] {
  const known = waysIn(context);
  const key = canonical([tool, path, value]);
  if (!known.has(key)) {
    known.set(key, []);
    known.set(
      key,
      [...take(observations(context, tool, [{ path, value }], depth), 1)].map(({ script }) => script),
    );
  }
  return known.get(key) ?? [];
}

const waysIn = perObject((_context: TacticContext) => new Map<string, Script[]>());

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
