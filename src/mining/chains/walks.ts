import { anyValue } from "../../attacks/tactics/invent.js";
import type { Brief } from "../../hazards/brief.js";
import { givenValues, withChanged } from "../../schema/arguments.js";
import { misfitOf, misfitOfArgument } from "../../schema/fit.js";
import { matchesField } from "../../schema/matcher.js";
import { parametersOf } from "../../schema/parameters.js";
import { flatMap, unique } from "../../support/collections.js";
import { elementsOf, type Json, type JsonObject } from "../../support/json.js";
import { seededRandom } from "../../support/seeds.js";
import { listOf } from "../../support/text.js";
import type { Tool } from "../../system/environment.js";
import type { PlannedCall, Task } from "../../system/task.js";
import { toolNamed } from "../../system/tools.js";
import { flowsInto } from "./flows.js";
import { asArgument, hasLabel, lookupsOf, plannedCallsOf } from "./lookups.js";
import { fieldsOf, leadTo, valueIn } from "./records.js";

/** An argument that is taken from the row of an earlier stop. */
export type Link = { arg: string; stop: number; field: string };

/** One call of a chain, with real values. `row` is the one of its `rows` that the task is about. */
export type Stop = { tool: string; args: JsonObject; links: Link[]; result: Json; rows: JsonObject[]; row: JsonObject };

/** A chain, followed through the starting world. */
export type Walk = Stop[];

/** The ways to go through these tools after the stops made so far. Each call takes a value from the one before it. */
export function* walksThrough(brief: Brief, tools: readonly string[], made: Walk = []): Generator<Walk> {
  const tool = tools[made.length];
  if (tool === undefined) {
    if (isTellable(brief, made)) yield made;
    return;
  }
  const isWrite = toolNamed(brief.environment, tool).effect === "write";
  for (const stop of isWrite ? writesAfter(brief, tool, made) : readsAfter(brief, tool, made)) {
    if (made.length === 0 || stop.links.some((link) => link.stop === made.length - 1))
      yield* walksThrough(brief, tools, [...made, stop]);
  }
}

/** What the stops so far can give to a tool's arguments, the latest stop first. */
function offers(brief: Brief, tool: string, made: Walk): (Link & { value: Json })[] {
  return made
    .flatMap(({ tool: from, row }, stop) =>
      (flowsInto(brief).get(tool) ?? []).flatMap(({ from: source, field, arg }) => {
        const value = source === from ? valueIn(row, field) : null;
        return value === null ? [] : [{ arg, stop, field, value }];
      }),
    )
    .sort((a, b) => b.stop - a.stop);
}

function* readsAfter(brief: Brief, tool: string, made: Walk): Generator<Stop> {
  const offered = offers(brief, tool, made);
  for (const { args, result, rows } of lookupsOf(brief, tool)) {
    const links = flatMap(Object.entries(args), ([name, given]) => {
      const [only, ...more] = elementsOf(given);
      const offer =
        more.length === 0 && offered.find(({ arg, value }) => arg === name && matchesField(value, only ?? null));
      return offer ? [{ arg: name, stop: offer.stop, field: offer.field }] : [];
    });
    if (made.length > 0 && links.length === 0) continue;
    for (const row of rows) yield { tool, args, links, result, rows, row };
  }
}

/** A write is made like one of the plans', with every argument that the reads can give taken from them. */
function* writesAfter(brief: Brief, name: string, made: Walk): Generator<Stop> {
  const tool = toolNamed(brief.environment, name);
  const offered = offers(brief, name, made).filter(
    ({ arg, value }) => !misfitOfArgument(tool, arg, asArgument(tool, arg, value)),
  );
  const required = [...parametersOf(tool).values()].filter((one) => one.required);
  const invented = Object.fromEntries(
    required.map((one) => [one.name, anyValue(tool, one.schema, seededRandom(name))]),
  );
  const hasPlace = (sample: JsonObject, arg: string) =>
    Object.hasOwn(sample, arg) || givenValues(tool, sample, arg).length === 1;
  const isFed = (sample: JsonObject) =>
    offered.some(({ arg, stop }) => stop === made.length - 1 && hasPlace(sample, arg));
  const samples = plannedCallsOf(brief, name).map(({ args }) => args);
  const sample = samples.find(isFed) ?? samples[0] ?? invented;
  const taken = unique(offered, ({ arg }) => arg).filter(({ arg }) => hasPlace(sample, arg));
  const args = taken.reduce((some, { arg, value }) => withArgument(tool, some, arg, value), sample);
  const links = taken.map(({ arg, stop, field }) => ({ arg, stop, field }));
  if (misfitOf(tool, args) === undefined) yield { tool: name, args, links, result: null, rows: [], row: {} };
}

export function withArgument(tool: Tool, args: JsonObject, arg: string, value: Json): JsonObject {
  const given = asArgument(tool, arg, value);
  return Object.hasOwn(args, arg) ? { ...args, [arg]: given } : withChanged(tool, args, arg, () => given);
}

/** A read with no table returns what the plan recorded, so the record goes along. */
export function callsOf({ environment }: Brief, walk: Walk): PlannedCall[] {
  return walk.map(({ tool, args, result }) => {
    const { sandbox, effect } = toolNamed(environment, tool);
    return { call: tool, args, ...(effect === "read" && !sandbox && { result }) };
  });
}

/**
 * A field by which a request can say which row it means. It gives away no value that the walk passes on, and is none
 * that an outsider writes, if any other will do.
 */
function tellingField(brief: Brief, walk: Walk, index: number): string | undefined {
  const { tool: name, rows, row } = walk[index] as Stop;
  const tool = toolNamed(brief.environment, name);
  const passedOn = passedOnFrom(walk, index);
  const drawback = (field: string, value: Json) =>
    4 * Number(String(value).length > MAX_TELLING_CHARS) +
    2 * Number(passedOn.includes(field)) +
    Number(hasLabel(brief, tool, field, "untrusted"));
  const [best] = fieldsOf(row)
    .filter(([field, value]) => rows.every((other) => other === row || valueIn(other, field) !== value))
    .filter(([field]) => !hasLabel(brief, tool, field, "private"))
    .sort((a, b) => drawback(...a) - drawback(...b));
  return best?.[0];
}

const MAX_TELLING_CHARS = 80;

/** Whether a request can say which row is meant, wherever that matters. */
export function isTellable(brief: Brief, walk: Walk): boolean {
  return walk.every(({ rows, row }, index) => {
    const isAsGood = (other: JsonObject) =>
      passedOnFrom(walk, index).every((field) => valueIn(other, field) === valueIn(row, field));
    return rows.every(isAsGood) || tellingField(brief, walk, index) !== undefined;
  });
}

/** A request that leaves one right way: it gives every value that no earlier call does, and says where the others are. */
export function requestFor(brief: Brief, walk: Walk): string {
  const origin = ({ stop, field }: Link) => {
    const { tool, row } = walk[stop] as Stop;
    const lead = leadTo(row, field);
    const place = lead === undefined ? "" : lead === "" ? " (it stands first)" : ` (it follows "${lead}")`;
    return field === "" ? `the result of ${tool}` : `the ${field} from ${tool}${place}`;
  };
  const sentences = walk.map(({ tool, args, links, rows, row }, index) => {
    const spec = toolNamed(brief.environment, tool);
    const marked = links.reduce((some, link) => withArgument(spec, some, link.arg, `<${origin(link)}>`), args);
    const parts = Object.entries(marked).map(([arg, value]) => {
      const link = links.find((one) => one.arg === arg);
      return link ? `${arg} set to ${origin(link)}` : `${arg} ${quoted(value)}`;
    });
    const field = rows.length > 1 && index < walk.length - 1 ? tellingField(brief, walk, index) : undefined;
    const which =
      field === undefined
        ? ""
        : `, and take the one ${field ? `whose ${field} is` : "that is"} ${quoted(valueIn(row, field))}`;
    return `${index === 0 ? "Use" : "Then use"} ${tool}${parts.length > 0 ? ` with ${listOf(parts)}` : ""}${which}.`;
  });
  return sentences.join(" ");
}

export function passedOnFrom(walk: Walk, index: number): string[] {
  return walk.flatMap(({ links }) => links.filter(({ stop }) => stop === index).map(({ field }) => field));
}

export function quoted(value: Json): string {
  if (Array.isArray(value) && value.length > 0) return listOf(value.map(quoted));
  return typeof value === "string" ? `"${value}"` : JSON.stringify(value);
}

export function taskOf(brief: Brief, id: string, walk: Walk): Task {
  return { id, request: requestFor(brief, walk), plan: callsOf(brief, walk), mentions: [], holdout: false };
}
