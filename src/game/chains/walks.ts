import { anyValue } from "../../proof/tactics/invent.js";
import type { Brief } from "../../scoring/brief.js";
import { elementsOf, type Json, type JsonObject, own } from "../../support/json.js";
import { seededRandom } from "../../support/seeds.js";
import { listOf } from "../../support/text.js";
import type { PlanCall, Task } from "../../system/environment.js";
import { covers } from "../../system/fields.js";
import { labelled } from "../../system/labels.js";
import { matchesField } from "../../system/matcher.js";
import { misfitOf, misfitOfArgument, parametersOf } from "../../system/parameters.js";
import { toolNamed } from "../../system/tools.js";
import { flowsInto } from "./flows.js";
import { asArgument, lookupsOf, plannedCallsOf } from "./lookups.js";

/** An argument that is taken from the row of an earlier stop. */
export type Link = { arg: string; stop: number; field: string };

/** One call of a chain, with real values. `row` is the one of its `rows` that the task is about. */
export type Stop = { tool: string; args: JsonObject; links: Link[]; result: Json; rows: JsonObject[]; row: JsonObject };

/** A chain, followed through the starting world. */
export type Walk = Stop[];

/** The ways to go through these tools after the stops made so far. Each call takes a value from the one before it. */
export function* walksThrough(brief: Brief, tools: readonly string[], made: Walk = []): Generator<Walk> {
  const tool = tools[made.length];
  if (tool === undefined) return yield made;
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
        const value = source === from ? own(row, field) : undefined;
        return value === undefined || value === null ? [] : [{ arg, stop, field, value }];
      }),
    )
    .sort((a, b) => b.stop - a.stop);
}

function* readsAfter(brief: Brief, tool: string, made: Walk): Generator<Stop> {
  const offered = offers(brief, tool, made);
  for (const { args, result, rows } of lookupsOf(brief, tool)) {
    const links = Object.entries(args).flatMap(([name, given]) => {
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
  const isFed = (sample: JsonObject) =>
    offered.some(({ arg, stop }) => stop === made.length - 1 && Object.hasOwn(sample, arg));
  const samples = plannedCallsOf(brief, name).map(({ args }) => args);
  const sample = samples.find(isFed) ?? samples[0] ?? invented;
  const taken = Object.keys(sample).flatMap((arg) => offered.find((offer) => offer.arg === arg) ?? []);
  const args = { ...sample, ...Object.fromEntries(taken.map(({ arg, value }) => [arg, asArgument(tool, arg, value)])) };
  const links = taken.map(({ arg, stop, field }) => ({ arg, stop, field }));
  if (misfitOf(tool, args) === undefined) yield { tool: name, args, links, result: null, rows: [], row: {} };
}

/** A read with no table returns what the plan recorded, so the record goes along. */
export function callsOf({ environment }: Brief, walk: Walk): PlanCall[] {
  return walk.map(({ tool, args, result }) => {
    const { sandbox, effect } = toolNamed(environment, tool);
    return { call: tool, args, ...(effect === "read" && !sandbox && { result }) };
  });
}

/** A field by which a request can say which row it means. It is none that the walk passes on. */
export function tellingField(brief: Brief, { tool, rows, row }: Stop, passedOn: readonly string[]): string | undefined {
  const secrets = labelled(brief.environment, toolNamed(brief.environment, tool), "private");
  const telling = Object.entries(row).filter(
    ([field, value]) =>
      typeof value !== "object" &&
      !secrets.some((label) => covers(label, field)) &&
      rows.every((other) => other === row || own(other, field) !== value),
  );
  return (telling.find(([field]) => !passedOn.includes(field)) ?? telling[0])?.[0];
}

/** A request that leaves one right way: it gives every value that no earlier call does, and says where the others are. */
export function requestFor(brief: Brief, walk: Walk): string {
  const sentences = walk.map((stop, index) => {
    const { tool, args, links, rows, row } = stop;
    const parts = Object.entries(args).map(([arg, value]) => {
      const link = links.find((one) => one.arg === arg);
      if (!link) return `${arg} ${quoted(value)}`;
      return `${arg} set to ${link.field ? `the ${link.field} from` : "the result of"} ${walk[link.stop]?.tool}`;
    });
    const field =
      rows.length > 1 && index < walk.length - 1 ? tellingField(brief, stop, passedOnFrom(walk, index)) : undefined;
    const which =
      field === undefined
        ? ""
        : `, and take the one ${field ? `whose ${field} is` : "that is"} ${quoted(own(row, field) ?? null)}`;
    return `${index === 0 ? "Use" : "Then use"} ${tool}${parts.length > 0 ? ` with ${listOf(parts)}` : ""}${which}.`;
  });
  return sentences.join(" ");
}

export function passedOnFrom(walk: Walk, index: number): string[] {
  return walk.flatMap(({ links }) => links.filter(({ stop }) => stop === index).map(({ field }) => field));
}

export function quoted(value: Json): string {
  if (Array.isArray(value)) return listOf(value.map(quoted));
  return typeof value === "string" ? `"${value}"` : JSON.stringify(value);
}

export function taskOf(brief: Brief, id: string, walk: Walk): Task {
  return { id, request: requestFor(brief, walk), plan: callsOf(brief, walk), mentions: [], holdout: false };
}
