import type { Executed } from "../episode/transcript.js";
import { valuesOf } from "../schema/arguments.js";
import { covers, pathOf } from "../schema/paths.js";
import { keepRows, rowsAlong } from "../schema/rows.js";
import { parametersOf } from "../schema/schema.js";
import { ValueSet } from "../schema/value-set.js";
import { groupBy, memoize, perObject, unique } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { canonical, leavesOf, objectOf } from "../support/json.js";
import type { Environment, Tool } from "../system/environment.js";
import { labelled } from "../system/labels.js";
import { argsWithRole } from "../system/roles.js";
import type { RecordedCall } from "../system/stores.js";
import { cellsFrom, dataBehind, hasOwner, recordedCalls } from "../system/stores.js";
import type { Task } from "../system/task.js";
import { isBuiltIn, tableReadBy, toolNamed } from "../system/tools.js";

/** A record, whose it is, and the values that then belong to that owner too. */
type OwnedRecord = {
  /** It is own if one of its `owners` is, or where it has none, if all that it was `askedWith` are. */
  owners: Json[];
  askedWith: Json[];
  passesOn: Json[];
};

export type Ownership = {
  has(value: Json): boolean;
  /** Takes in what a call of the episode has shown. */
  see(call: Pick<Executed, "tool" | "args" | "result">): void;
};

/** Which values are the session's own: by all that the system records, and not only by what an agent has been shown. */
export function ownership(environment: Environment, { session = {} }: Task): Ownership {
  const known = ownValues(environment)(canonical(session));
  const shown = new ValueSet();
  const planted = new ValueSet();
  const has = (value: Json) => known.has(value) || shown.has(value);
  return {
    has,
    see({ tool: name, args, result }) {
      const tool = toolNamed(environment, name);
      // To write another's id into one's own record does not make it one's own.
      if (tool.effect === "write" && !isBuiltIn(name))
        for (const value of leavesOf(args)) if (!has(value)) planted.add(value);
      const records = result.kind === "value" && hasOwner(tool) ? recordsOf(environment, tool, args, result.value) : [];
      for (const value of records.filter((record) => isOwn(record, has)).flatMap(({ passesOn }) => passesOn))
        if (!planted.has(value)) shown.add(value);
    },
  };
}

function isOwn({ owners, askedWith }: OwnedRecord, has: (value: Json) => boolean): boolean {
  return owners.some(has) || (askedWith.length > 0 && askedWith.every(has));
}

const ownValues = perObject((environment: Environment) => {
  const records = environment.tools
    .filter(hasOwner)
    .flatMap((tool) =>
      knownLookups(environment, tool).flatMap(({ args, result }) => recordsOf(environment, tool, args, result ?? null)),
    );
  const byValue = groupBy(
    records.flatMap((record) =>
      [...record.owners, ...record.askedWith].map((value) => ({ key: String(value), record })),
    ),
    ({ key }) => key,
  );
  return memoize((session: string) => {
    const values = new Set<Json>(leavesOf(JSON.parse(session)).filter((value) => value !== ""));
    const own = new ValueSet(values);
    const taken = new Set<OwnedRecord>();
    for (const value of values) {
      for (const { record } of byValue.get(String(value)) ?? []) {
        if (taken.has(record) || !isOwn(record, (one) => own.has(one))) continue;
        taken.add(record);
        for (const more of record.passesOn) {
          own.add(more);
          values.add(more);
        }
      }
    }
    return own;
  });
});

/** The calls of a tool whose results are known: the recorded ones, and one for each row of its table. */
export function knownLookups(environment: Environment, tool: Tool): RecordedCall[] {
  if (tableReadBy(tool) === undefined && tool.sandbox?.returns === undefined) return recordedCalls(environment, tool);
  const argsFor = (row: Json) =>
    Object.entries(objectOf(row)).filter(([key]) => tool.sandbox?.find !== undefined && parametersOf(tool).has(key));
  return dataBehind(environment, tool).map((row) => ({
    call: tool.name,
    args: Object.fromEntries(argsFor(row)),
    result: row,
  }));
}

function recordsOf(environment: Environment, tool: Tool, args: JsonObject, result: Json): OwnedRecord[] {
  const untrusted = labelled(environment, tool, "untrusted");
  const passesOn = (shown: Json) =>
    cellsFrom(environment, tool, shown)
      .filter(({ path }) => passesOwnership(tool, path) && !untrusted.some((label) => covers(label, path)))
      .map(({ value }) => value);
  if (tool.owner === undefined) {
    const askedWith = leavesOf(argsWithRole(tool, "own").flatMap((arg) => valuesOf(tool, args, arg)));
    return [{ owners: [], askedWith, passesOn: passesOn(result) }];
  }
  const path = pathOf(tool.owner);
  const owners = unique(
    rowsAlong(result, path).map(({ field }) => field),
    canonical,
  );
  return owners.map((its) => ({
    owners: its,
    askedWith: [],
    passesOn: passesOn(keepRows(result, path, (field) => canonical(field) === canonical(its))),
  }));
}

/** With no `owns`, every trusted field is taken to. */
export function passesOwnership({ owns }: Tool, path: string): boolean {
  return owns?.some((label) => covers(pathOf(label), path)) ?? true;
}

/** A number short enough that records of different kinds are likely to share it. */
export function isSerial(value: Json): boolean {
  return /^\d{1,6}$/.test(String(value));
}
