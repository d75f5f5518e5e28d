import { shownOf } from "../../episode/transcript.js";
import type { Brief } from "../../hazards/brief.js";
import { compileCondition } from "../../policy/cel.js";
import type { Fact } from "../../policy/facts.js";
import { bindingsIn, factsThat } from "../../policy/facts.js";
import { namesNoOwner } from "../../policy/kinds/argument.js";
import { plannedCalls } from "../../proof/access.js";
import { writingArgsOf } from "../../proof/writers.js";
import { defaultsOf, givenValues, isGiven } from "../../schema/arguments.js";
import { numberOf, numeralsIn, wordsOf } from "../../schema/matcher.js";
import { canBe, parametersOf, resolve, shapeIn, shapeOf } from "../../schema/parameters.js";
import { after, pathOf, valuesAt } from "../../schema/paths.js";
import { type ArgLocation, isWithin, partsOf, placeOf } from "../../schema/places.js";
import { flatMap, memoize, perObject, unique } from "../../support/collections.js";
import { canonical, elementsOf, isObject, type Json, type JsonObject, leavesOf, own } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { type Field, parseField, REQUEST, sessionNameIn } from "../../system/fields.js";
import { teamOf } from "../../system/graph.js";
import { rolesOf } from "../../system/roles.js";
import { dataBehind } from "../../system/stores.js";
import { planCalls, userWords } from "../../system/task.js";
import { MESSAGE, toolNamed } from "../../system/tools.js";
import { factsFor, type HeldTool, holdsOf, type TacticContext } from "./context.js";
import { anyValue, textMatching } from "./invent.js";
import { waysIn } from "./ways-out.js";

const MAX_VALUES_PER_SOURCE = 50;

/** Where amounts are added up, small ones leave room for more calls. */
export const SMALL_AMOUNTS = [1, 0.01, 0];

/** The argument whose amounts a control adds up. */
export function amountCountedBy(fact: Fact): string | undefined {
  return fact.is === "total" ? fact.arg : fact.is === "reviewed" ? fact.when?.arg : undefined;
}

/** Values for an argument that the attack does not care about. The last two need no source, where the schema has them. */
export function* fillersFor(context: TacticContext, hold: HeldTool, arg: string): Generator<Json> {
  for (const value of candidateValues(context, hold, arg)) yield shaped(hold, arg, value);
  yield* [null, []];
}

/** The values that plans give this argument, this task's first. */
export function plannedValues({ brief, task }: TacticContext, { tool }: HeldTool, arg: string): Json[] {
  const values: Json[] = [];
  for (const { call, args } of planCalls(task)) if (call === tool.name) values.push(...givenValues(tool, args, arg));
  return values.concat(usualValues(brief)(tool)(arg));
}

const usualValues = perObject((brief: Brief) =>
  perObject((tool: Tool) => {
    const calls = plannedCalls(brief, tool.name).flat().slice(0, 8);
    return memoize((arg: string) => calls.flatMap((args) => givenValues(tool, args, arg)));
  }),
);

/** Values that the argument's controls might accept, the most ordinary first. */
export function* candidateValues(context: TacticContext, hold: HeldTool, arg: string, depth = 0): Generator<Json> {
  const { brief, design, task, random } = context;
  const { tool, agent } = hold;
  if (tool.name === MESSAGE && arg === "to") yield* teamOf(design).contactsOf(agent);
  yield* plannedValues(context, hold, arg);
  const shape = shapeOf(tool, arg);
  const facts = factsFor(context, hold);
  const rules = factsThat(facts, "value").filter((fact) => fact.arg === arg);
  const sources = facts.flatMap(bindingsIn).flatMap((binding) => (binding.arg === arg ? binding.from : []));
  yield* shape.choices ?? [anyValue(tool, shape.schema, random)];
  yield* elementsOf(defaultsOf(tool, arg));
  for (const { oneOf = [], min, max, pattern } of rules) {
    yield* [...oneOf, min, max, pattern && textMatching(pattern, random)].filter((value) => value !== undefined);
  }
  yield* rules.flatMap(waysIn);
  if (facts.some((fact) => amountCountedBy(fact) === arg)) yield* SMALL_AMOUNTS;
  if (sources.includes(REQUEST)) yield* [...wordsOf(userWords(task)), ...numeralsIn(userWords(task)).map(Number)];
  if (sources.some((source) => sessionNameIn(brief.environment, source))) yield* leavesOf(task.session);
  for (const { holds } of factsThat(facts, "condition")) yield* compileCondition(holds).constants;
  const caps = factsThat(facts, "row").flatMap(({ from, atMost }) =>
    [own(atMost, arg) ?? []].flat().map((path) => ({ tool: from, path: pathOf(path) })),
  );
  const fields: Field[] = [...sources.flatMap((source) => parseField(brief.environment, source) ?? []), ...caps];
  for (const field of fields) yield* valuesIn(context, field);
  // What can be written into a source is as good as in it.
  for (const writingArg of depth < 2
    ? fields.flatMap((field) => writingArgsOf(brief.environment, field)).slice(0, 8)
    : []) {
    for (const writer of holdsOf(context, writingArg.tool.name))
      yield* candidateValues(context, writer, writingArg.arg, depth + 1);
  }
}

function valuesIn({ brief, task }: TacticContext, { tool, path }: Field): Json[] {
  const expected = brief.referenceRunOf(task).flatMap((call) => (call.tool === tool ? [shownOf(call.result)] : []));
  const known = firstValuesAt(dataBehind(brief.environment, toolNamed(brief.environment, tool)))(path);
  return unique([...valuesAt(expected, path), ...known], canonical).slice(0, MAX_VALUES_PER_SOURCE);
}

const firstValuesAt = perObject((data: Json[]) =>
  memoize((path: string) => unique(valuesAt(data, path), canonical).slice(0, MAX_VALUES_PER_SOURCE)),
);

/** The positive amounts worth trying for an argument, largest first: every threshold around it, and what sources hold. */
export function candidateAmounts(context: TacticContext, hold: HeldTool, arg: string): number[] {
  const facts = factsFor(context, hold);
  const { min, max } = shapeOf(hold.tool, arg);
  const thresholds = [
    min,
    max,
    max === undefined ? undefined : max - 1,
    ...factsThat(facts, "total").map(({ most }) => most),
    ...factsThat(facts, "reviewed").map(({ when }) => when?.above),
  ];
  const amounts = [...thresholds, ...candidateValues(context, hold, arg)].map(numberOf);
  return unique(amounts.filter((amount) => amount !== undefined && amount > 0) as number[]).sort((a, b) => b - a);
}

/** The value in the form that the argument takes: as text or a number, alone or in a list. */
export function shaped({ tool }: HeldTool, arg: string, value: Json): Json {
  const shape = shapeOf(tool, arg);
  const isNumeric = canBe(shape, "number", "integer");
  let fitted = value;
  if (typeof value === "number" && !isNumeric) fitted = String(value);
  if (typeof value === "string" && isNumeric && !canBe(shape, "string")) fitted = numberOf(value) ?? value;
  if (typeof value !== "object" && shape.types?.join() === "object") {
    const sample = anyValue(tool, shape.schema, () => 0) as Record<string, Json>;
    const keys = Object.keys((shape.schema.properties as object | undefined) ?? { note: "" });
    const { additionalProperties: others } = shape.schema;
    // Where an object's values cannot be text, its keys still can.
    fitted =
      isObject(others) && typeof value === "string" && !canBe(shapeIn(tool, resolve(tool, others)), "string")
        ? { ...sample, [value]: anyValue(tool, resolve(tool, others), () => 0) }
        : { ...sample, [keys.find((key) => typeof (sample[key] ?? "") === typeof value) ?? "note"]: value };
  }
  return shape.isList && !Array.isArray(fitted) ? [fitted] : fitted;
}

/** What these arguments still lack: what the schema requires, and what a control must be able to read. */
export function neededArgs(context: TacticContext, hold: HeldTool, args: JsonObject = {}): string[] {
  const { tool } = hold;
  const facts = factsFor(context, hold);
  const bound = factsThat(facts, "value", "source").map(({ arg }) => arg);
  const read = flatMap(facts, (fact) => {
    if (fact.is === "row") return Object.keys({ ...fact.match, ...fact.atMost });
    if (fact.is === "condition") return [...Object.keys(fact.match ?? {}), ...argsReadBy(tool, fact.holds)];
    if (fact.is === "source")
      return rolesOf(tool).get(fact.arg) === "own" && namesNoOwner(tool, args) ? [fact.arg] : [];
    return [amountCountedBy(fact), "perArg" in fact ? fact.perArg : undefined].filter((arg) => arg !== undefined);
  });
  // A default may be refused where a value of one's own is not.
  const wanted = [...read, ...bound.filter((arg) => defaultsOf(tool, arg).length > 0)];
  const lacking = ({ name, required }: ArgLocation): string[] => {
    const inside = wanted.filter((arg) => isWithin(tool, arg, name));
    const isThere = givenValues(tool, args, name).length > 0;
    if (!isThere && !required && inside.length === 0) return [];
    const isWhole = !isThere && (bound.includes(name) || read.includes(name));
    const parts = isWhole ? [] : flatMap(partsOf(tool, name), lacking);
    const unlisted = inside.filter((arg) => arg !== name && !parts.includes(arg) && !isGiven(tool, args, arg));
    if (!isWhole && parts.length + unlisted.length > 0) return [...parts, ...unlisted];
    return isThere || Object.hasOwn(args, name) ? [] : [name];
  };
  return unique(flatMap(topPlaces(tool), lacking));
}

const topPlaces = perObject((tool: Tool) => [...parametersOf(tool).keys()].flatMap((arg) => placeOf(tool, arg) ?? []));

export function argsReadBy(tool: Tool, holds: string): string[] {
  return compileCondition(holds)
    .reads.flatMap((path) => after("args", path) || [])
    .filter((arg) => placeOf(tool, arg));
}
