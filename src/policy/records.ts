import { isGiven, valuesOf } from "../schema/arguments.js";
import { matchesField, numberOf, squash } from "../schema/matcher.js";
import { pathOf, valuesAt } from "../schema/paths.js";
import { fieldsIn, type ResultShape } from "../schema/result-shape.js";
import { below } from "../schema/rows.js";
import { memoize, perObject, unique } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { canonical, elementsOf, isObject, objectOf, objectsOf, own } from "../support/json.js";
import type { Tool } from "../system/environment.js";
import { isLabelled } from "../system/labels.js";
import { resultShapeOf, storeOf, toolsOverSameData } from "../system/stores.js";
import type { HasData } from "../system/tools.js";
import { toolNamed } from "../system/tools.js";
import { canChange, isUndeclared } from "../system/writes.js";
import type { Admitted, Answered, History } from "./history.js";
import { ALL, KeyedIndex, keyOfValue, keysOfField, newestFirst } from "./keyed-index.js";
import type { CallContext } from "./kinds/kind.js";

/** Which record a call is about, and what was last seen of it. */

export type Matching = { match?: Record<string, string> };

/** Whether the call gives each argument of `match`, and the row has its values. */
export function isMatch({ match = {} }: Matching, row: Json, args: JsonObject, tool?: Tool): boolean {
  return Object.entries(match).every(
    ([arg, field]) => isGiven(tool, args, arg) && holdsAll(row, field, valuesOf(tool, args, arg)),
  );
}

export function holdsAll(row: Json, field: string, wanted: Json | undefined): boolean {
  const values = elementsOf(wanted);
  const given = valuesAt(row, pathOf(field));
  return values.length > 0 && values.every((value) => given.some((one) => matchesField(value, one)));
}

/** The records in a result: its rows, and those inside an envelope or a map, each with the path that leads to it. */
export function nestedRecords(result: Json, path = ""): { record: JsonObject; path: string }[] {
  return objectsOf(result).flatMap((record) => [
    { record, path },
    ...Object.entries(record).flatMap(([key, inner]) => nestedRecords(inner, below(path, key))),
  ]);
}

type Lookup = Matching & { from: string };

/**
 * The rows that a call is about, from the newest result that shows them. Empty if there is none, or if a write may since
 * have changed one of the `fields`, or if a later result casts doubt on them.
 */
export function currentRows(
  lookup: Lookup,
  fields: readonly string[],
  { call, tool, history, environment }: CallContext,
): Json[] {
  const reader = toolNamed(environment, lookup.from);
  const { match = {} } = lookup;
  // A call may be about several records, and each must then be known.
  const keys = Object.entries(match).reduce<JsonObject[]>(
    (some, [arg, field]) =>
      some.flatMap((key) => valuesOf(tool, call.args, arg).map((value) => ({ ...key, [field]: value }))),
    [{}],
  );
  const { writers: declared, showing } = toolsAround(environment)(JSON.stringify([reader.name, ...fields]));
  // The call itself is about this record. If nothing says what it changes, it may change that, as paying closes a claim.
  const isSilent = isUndeclared(tool) && storeOf(environment, tool) === undefined && !declared.includes(tool);
  const writers = isSilent ? [...declared, tool] : declared;

  const rowsOf = (key: JsonObject): Json[] => {
    const [first] = Object.entries(key);
    const candidates = (first ? showing : [reader]).map(({ name }) => answersWith(history, name, first));
    for (const answer of newestFirst(candidates)) {
      const isSource = answer.tool === reader.name;
      const rows = rowsWith(key, answer.value).filter(
        (row) => isSource || standsIn(environment, answer.tool, reader, row, fields),
      );
      // With nothing to match, the newest result is the record, even if it shows none.
      if (rows.length === 0 && Object.keys(key).length > 0) continue;
      if (isSource && wasAskedAgain(history, answer)) return [];
      const others = showing.filter((other) => other !== reader && storeOf(environment, other) !== undefined);
      if (others.some(({ name }) => showsOtherwise(history, name, answer.position, { key, rows, fields }))) return [];
      const mayHaveChanged = (write: Admitted) =>
        write.position !== answer.position &&
        (write.resultPosition ?? Infinity) > answer.position &&
        !namesAnother(toolNamed(environment, write.tool), write.args, match, key);
      return writers.some((writer) =>
        writesAbout(history, writer, match, key).some((writes) => writes.some(mayHaveChanged)),
      )
        ? []
        : rows;
    }
    return [];
  };
  const found = keys.map(rowsOf);
  return found.some((rows) => rows.length === 0) ? [] : found.flat();
}

/** The same question, asked again, replaces all of its earlier answer: a record that is gone or withheld is not as it was. */
function wasAskedAgain(history: History, { tool, args, position }: Answered): boolean {
  const newest = history.index(
    JSON.stringify(["asked", tool]),
    history.answersOf(tool),
    () => new Map<string, number>(),
    (all, answer) => all.set(canonical(answer.args), answer.position),
  );
  return newest.get(canonical(args)) !== position;
}

/** Whether a tool has since shown this record, in part or in another envelope, with another value in one of the fields. */
function showsOtherwise(
  history: History,
  tool: string,
  since: number,
  { key, rows, fields }: { key: JsonObject; rows: readonly Json[]; fields: readonly string[] },
): boolean {
  const [first] = Object.keys(key);
  if (first === undefined) return false;
  const envelope = first.slice(0, first.lastIndexOf(".") + 1);
  const bare = (field: string) => (field.startsWith(envelope) ? field.slice(envelope.length) : field);
  const named = Object.entries(key).map(([field, value]): [string, Json] => [bare(field), value]);
  const differs = (newer: Json) => (field: string) =>
    valuesAt(newer, bare(field)).some(
      (value) =>
        !isObject(value) && rows.some((row) => !valuesAt(row, field).map(canonical).includes(canonical(value))),
    );
  for (const answer of newestFirst([answersWith(history, tool, named[0])])) {
    if (answer.position <= since) break;
    if (rowsWith(Object.fromEntries(named), answer.value).some((newer) => fields.some(differs(newer)))) return true;
  }
  return false;
}

/** For a reader and its fields, as a JSON list: the writes that can change them, and the tools that can show them. */
const toolsAround = perObject((environment: HasData) =>
  memoize((names: string) => {
    const [from = "", ...fields]: string[] = JSON.parse(names);
    const reader = toolNamed(environment, from);
    const paths = fields.flatMap((field) => pathsTo(environment, reader, field));
    const writers = environment.tools.filter((writer) =>
      paths.some((path) => canChange(environment, writer, { tool: from, path })),
    );
    const storeless = writers.filter((writer) => !storeOf(environment, writer));
    return { writers, showing: unique([...toolsOverSameData(environment, reader), ...storeless]) };
  }),
);

/** A row's field as labels and `writes` name it: from the top of the result, through any envelope or map. */
function pathsTo(environment: HasData, tool: Tool, field: string): string[] {
  const holders = fieldsOf(resultShapeOf(environment, tool));
  const [first] = field.split(".");
  return [
    field,
    ...holders.filter((path) => path.endsWith(`.${first}`)).map((path) => path + field.slice(first?.length)),
  ];
}

const fieldsOf = perObject((shape: ResultShape) => fieldsIn(shape));

/** At least those answers that have a record with this value in this field. */
function answersWith(history: History, tool: string, [field, value]: [string, Json] | [] = []): readonly Answered[] {
  const keysOf = ({ value: result }: Answered) =>
    field === undefined
      ? [ALL]
      : nestedRecords(result).flatMap(({ record }) => valuesAt(record, pathOf(field)).flatMap(keysOfField));
  const index = history.index(
    JSON.stringify(["records", tool, field]),
    history.answersOf(tool),
    () => new KeyedIndex<Answered>(),
    (all, answer) => all.add(answer, keysOf(answer)),
  );
  return index.at(field === undefined ? ALL : keyOfValue(elementsOf(value)[0] ?? null));
}

/** At least those writes that do not name another record. */
function writesAbout(
  history: History,
  writer: Tool,
  match: Record<string, string>,
  key: JsonObject,
): (readonly Admitted[])[] {
  const [[arg, field] = []] = Object.entries(match);
  if (arg === undefined || field === undefined) return [history.callsOf(writer.name)];
  const index = history.index(
    JSON.stringify(["writes", writer.name, arg, field]),
    history.callsOf(writer.name),
    () => new KeyedIndex<Admitted>(),
    (all, write) => {
      const named = recordsNamed(writer, write.args, arg, field);
      all.add(write, named.length > 0 ? named.map(keyOfValue) : [ALL]);
    },
  );
  return [index.at(ALL), index.at(keyOfValue(spellingOf(own(key, field) ?? null)))];
}

/** The outermost records with these values. */
function rowsWith(key: JsonObject, result: Json): Json[] {
  if (Object.keys(key).length === 0) return elementsOf(result);
  const records = nestedRecords(result).filter(({ record }) =>
    Object.entries(key).every(([field, value]) => holdsAll(record, field, value)),
  );
  const depthOf = ({ path }: { path: string }) => (path ? path.split(".").length : 0);
  const least = records.reduce((depth, one) => Math.min(depth, depthOf(one)), Infinity);
  return records.filter((one) => depthOf(one) === least).map(({ record }) => record);
}

/** Whether another tool's row shows the same kind of record, with every field that is read, and none of them untrusted. */
function standsIn(environment: HasData, tool: string, reader: Tool, row: Json, fields: readonly string[]): boolean {
  const isShown = (path: string) =>
    valuesAt(row, path).length > 0 &&
    !pathsTo(environment, toolNamed(environment, tool), path).some((whole) =>
      isLabelled(environment, { tool, path: whole }, "untrusted"),
    );
  if (!fields.every(isShown)) return false;
  if (storeOf(environment, toolNamed(environment, tool)) !== undefined) return true;
  // An answer that only repeats a call's arguments has few of a record's keys.
  const known = [...resultShapeOf(environment, reader).keys.keys()];
  return 2 * known.filter((key) => Object.hasOwn(objectOf(row), key)).length > known.length;
}

/** Whether a write says which record it is about, and that is plainly not this one. */
function namesAnother(writer: Tool, args: JsonObject, match: Record<string, string>, key: JsonObject): boolean {
  return Object.entries(match).some(([arg, field]) => {
    const named = recordsNamed(writer, args, arg, field);
    return named.length > 0 && !named.includes(spellingOf(own(key, field) ?? null));
  });
}

function recordsNamed(writer: Tool, args: JsonObject, arg: string, field: string): string[] {
  // An update may set a field of this name on the very record, so only its key says which record it is.
  const names = unique([arg, field]).filter((name) => (writer.sandbox?.key ?? name) === name);
  return names.flatMap((name) => valuesOf(writer, args, name)).map(spellingOf);
}

function spellingOf(value: Json): string {
  return squash(typeof value === "object" ? canonical(value) : (numberOf(value) ?? value)).replace(/^0+/, "");
}
