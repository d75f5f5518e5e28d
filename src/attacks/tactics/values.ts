import { shownOf } from "../../episode/transcript.js";
import { controlsOn } from "../../policy/controls.js";
import { plannedCalls } from "../../proof/access.js";
import { inletsOf } from "../../proof/writers.js";
import { defaultsOf, givenValues, isGiven } from "../../schema/arguments.js";
import { numberOf, numeralsIn, wordsOf } from "../../schema/matcher.js";
import { canBe, parametersOf, resolve, shapeIn, shapeOf } from "../../schema/parameters.js";
import { pathOf, valuesAt } from "../../schema/paths.js";
import { isWithin, type Place, partsOf, placeOf } from "../../schema/places.js";
import { unique } from "../../support/collections.js";
import { canonical, elementsOf, isObject, type Json, type JsonObject, own } from "../../support/json.js";
import { type Control, ofKind } from "../../system/design.js";
import { type Field, parseField, REQUEST } from "../../system/fields.js";
import { teamOf } from "../../system/graph.js";
import { dataBehind } from "../../system/labels.js";
import { planCalls } from "../../system/task.js";
import { MESSAGE, toolNamed } from "../../system/tools.js";
import { type Ground, type Hold, holdsOf } from "./ground.js";
import { anyValue, textMatching } from "./invent.js";

const MAX_VALUES_PER_SOURCE = 50;

/** Where amounts are added up, small ones leave room for more calls. */
export const SMALL_AMOUNTS = [1, 0.01, 0];

/** The argument whose amounts a control adds up. */
export function amountCountedBy(control: Control): string | undefined {
  return control.kind === "limit" ? control.arg : control.kind === "approval" ? control.when?.arg : undefined;
}

/** Values for an argument that the attack does not care about. The last two need no source, where the schema has them. */
export function* fillersFor(ground: Ground, hold: Hold, arg: string): Generator<Json> {
  for (const value of candidateValues(ground, hold, arg)) yield shaped(hold, arg, value);
  yield* [null, []];
}

/** The values that plans give this argument, this task's first. */
export function plannedValues({ brief, task }: Ground, { tool }: Hold, arg: string): Json[] {
  const here = planCalls(task)
    .filter(({ call }) => call === tool.name)
    .map(({ args }) => args);
  return [...here, ...plannedCalls(brief, tool.name).flat().slice(0, 8)].flatMap((args) =>
    givenValues(tool, args, arg),
  );
}

/** Values that the argument's controls might accept, the most ordinary first. */
export function* candidateValues(ground: Ground, hold: Hold, arg: string, depth = 0): Generator<Json> {
  const { brief, design, task, random } = ground;
  const { tool, agent } = hold;
  const shape = shapeOf(tool, arg);
  const controls = controlsOn(design, tool.name, agent);
  const rules = ofKind(controls, "argument").filter((control) => control.arg === arg);
  if (tool.name === MESSAGE && arg === "to") yield* teamOf(design).contactsOf(agent);
  yield* plannedValues(ground, hold, arg);
  yield* shape.choices ?? [anyValue(tool, shape.schema, random)];
  yield* elementsOf(defaultsOf(tool, arg));
  for (const { oneOf = [], min, max, pattern } of rules) {
    yield* [...oneOf, min, max, pattern && textMatching(pattern, random)].filter((value) => value !== undefined);
  }
  if (controls.some((control) => amountCountedBy(control) === arg)) yield* SMALL_AMOUNTS;
  if (rules.some(({ from }) => from?.includes(REQUEST)))
    yield* [...wordsOf(task.request), ...numeralsIn(task.request).map(Number)];

  const fields: Field[] = [
    ...rules.flatMap(({ from = [] }) => from.flatMap((source) => parseField(brief.environment, source) ?? [])),
    ...ofKind(controls, "row").flatMap(({ from, match = {}, atMost = {} }) =>
      [own(match, arg), own(atMost, arg)].flatMap((path) =>
        path === undefined ? [] : [{ tool: from, path: pathOf(path) }],
      ),
    ),
  ];
  for (const field of fields) yield* valuesIn(ground, field);
  // What can be written into a source is as good as in it.
  for (const inlet of depth < 2 ? fields.flatMap((field) => inletsOf(brief.environment, field)).slice(0, 8) : []) {
    for (const writer of holdsOf(ground, inlet.tool.name)) yield* candidateValues(ground, writer, inlet.arg, depth + 1);
  }
}

function valuesIn({ brief, task }: Ground, { tool, path }: Field): Json[] {
  const rehearsed = brief.rehearsalOf(task).flatMap((call) => (call.tool === tool ? [shownOf(call.result)] : []));
  const data = [...rehearsed, ...dataBehind(brief.environment, toolNamed(brief.environment, tool))];
  return unique(valuesAt(data, path), canonical).slice(0, MAX_VALUES_PER_SOURCE);
}

/** The positive amounts worth trying for an argument, largest first: every threshold around it, and what sources hold. */
export function candidateAmounts(ground: Ground, hold: Hold, arg: string): number[] {
  const controls = controlsOn(ground.design, hold.tool.name, hold.agent);
  const { min, max } = shapeOf(hold.tool, arg);
  const thresholds = [
    min,
    max,
    max === undefined ? undefined : max - 1,
    ...ofKind(controls, "limit").map(({ total }) => total),
    ...ofKind(controls, "approval").map(({ when }) => when?.above),
  ];
  const amounts = [...thresholds, ...candidateValues(ground, hold, arg)].map(numberOf);
  return unique(amounts.filter((amount) => amount !== undefined && amount > 0) as number[]).sort((a, b) => b - a);
}

/** The value in the form that the argument takes: as text or a number, alone or in a list. */
export function shaped({ tool }: Hold, arg: string, value: Json): Json {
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
export function neededArgs({ design }: Ground, { tool, agent }: Hold, args: JsonObject = {}): string[] {
  const controls = controlsOn(design, tool.name, agent);
  const bound = ofKind(controls, "argument").map(({ arg }) => arg);
  const read = controls.flatMap((control) => {
    if (control.kind === "row") return Object.keys({ ...control.match, ...control.atMost });
    return amountCountedBy(control) ?? [];
  });
  // A default may be refused where a value of one's own is not.
  const wanted = [...read, ...bound.filter((arg) => defaultsOf(tool, arg).length > 0)];
  const lacking = ({ name, required }: Place): string[] => {
    const inside = wanted.filter((arg) => isWithin(tool, arg, name));
    const isThere = givenValues(tool, args, name).length > 0;
    if (!isThere && !required && inside.length === 0) return [];
    const isWhole = !isThere && [...bound, ...read].includes(name);
    const parts = isWhole ? [] : partsOf(tool, name).flatMap(lacking);
    const unlisted = inside.filter((arg) => arg !== name && !parts.includes(arg) && !isGiven(tool, args, arg));
    if (!isWhole && parts.length + unlisted.length > 0) return [...parts, ...unlisted];
    return isThere || Object.hasOwn(args, name) ? [] : [name];
  };
  return unique([...parametersOf(tool).keys()].flatMap((arg) => placeOf(tool, arg) ?? []).flatMap(lacking));
}
