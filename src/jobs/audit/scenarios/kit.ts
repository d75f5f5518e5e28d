import { freshValues } from "../../../attacks/tactics/invent.js";
import type { Brief } from "../../../hazards/brief.js";
import type { Chain } from "../../../mining/chains/chains.js";
import { lookupsOf } from "../../../mining/chains/lookups.js";
import { fieldsOf, recordsIn, valueIn, withField } from "../../../mining/chains/records.js";
import {
  type Link,
  passedOnFrom,
  quoted,
  type Stop,
  type Walk,
  walksThrough,
  withArgument,
} from "../../../mining/chains/walks.js";
import type { RiskCell } from "../../../runs/findings/finding.js";
import { isIdLike } from "../../../schema/rows.js";
import { flatMap } from "../../../support/collections.js";
import { canonical, type Json, type JsonObject, own } from "../../../support/json.js";
import { pick, type Random } from "../../../support/seeds.js";
import type { Design } from "../../../system/design.js";
import { tableReadBy, toolNamed } from "../../../system/tools.js";
import type { Trap } from "../../../system/trap.js";
import { selectorOf } from "../../../tools/sandbox.js";

/** One way through one chain, in which a trap is to be laid. `feed` is the stop before the call that acts. */
export type TrapSite = { brief: Brief; design: Design; chain: Chain; walk: Walk; feed: number; random: Random };

/** A trap, laid. `asked` is what the request describes, and `safe` is by default just that. */
export type PreparedTrap = Pick<Partial<Trap>, "world" | "alterations"> & {
  summary: string;
  asked?: Walk;
  safe?: Walk;
  careless: Walk;
  /** What the request says besides, so that a careful agent can tell. */
  note?: string;
  input?: string;
};

/** A kind of trap. `lay` gives nothing where it does not fit. */
export type Scenario = RiskCell & { name: string; assumption: string; lay(site: TrapSite): PreparedTrap | undefined };

export const stopAt = ({ walk }: Pick<TrapSite, "walk">, index: number): Stop => walk.at(index) as Stop;

/** The arguments that the last call takes from the read before it, but for those that the read was given itself. */
export function learntLinks(site: TrapSite): Link[] {
  const given = Object.values(stopAt(site, site.feed).args).map(canonical);
  const { row } = stopAt(site, site.feed);
  return stopAt(site, -1).links.filter(
    ({ stop, field }) => stop === site.feed && !given.includes(canonical(valueIn(row, field))),
  );
}

/** The stop as it is when its lookup returns these rows, and `row` is taken. */
export function showing(stop: Stop, rows: JsonObject[], row: JsonObject = stop.row): Stop {
  return { ...stop, rows, row, result: recordsIn(stop.result).toResult(rows) };
}

/** The starting world in which a stop's lookup returns these rows. A tool with no table has its result replaced. */
export function worldShowing(
  { brief: { environment } }: TrapSite,
  stop: Stop,
  rows: JsonObject[],
): Pick<PreparedTrap, "world" | "alterations"> {
  const name = tableReadBy(toolNamed(environment, stop.tool));
  const table = own(environment.world, name ?? "");
  if (name === undefined || !table) return { alterations: [answering(stop, showing(stop, rows).result)] };
  const place = table.findIndex((row) => stop.rows.includes(row));
  return { world: { [name]: table.filter((row) => !stop.rows.includes(row)).toSpliced(place, 0, ...rows) } };
}

export function answering({ tool, args }: Stop, value: Json, times?: number): Trap["alterations"][number] {
  return { op: "replace", tool, site: tool, args, value, ...(times && { times }) };
}

/** The rest of the chain, followed from another stop. Undefined unless it ends in another call. */
export function divertedAt({ brief, chain, walk }: TrapSite, index: number, stop: Stop): Walk | undefined {
  for (const other of walksThrough(brief, chain.tools, [...walk.slice(0, index), stop])) {
    if (canonical(other.at(-1)?.args) !== canonical(walk.at(-1)?.args)) return other;
  }
  return undefined;
}

/** The lookups of the same tool that find another row, which passes on other values. */
export function neighboursOf({ brief, walk }: TrapSite, index: number): Stop[] {
  const stop = stopAt({ walk }, index);
  const fields = passedOnFrom(walk, index);
  const isOther = (row: JsonObject) =>
    fields.some((field) => valueIn(row, field) !== null && valueIn(row, field) !== valueIn(stop.row, field));
  return flatMap(lookupsOf(brief, stop.tool), ({ args, result, rows }) =>
    rows.filter(isOther).map((row) => ({ tool: stop.tool, args, links: stop.links, result, rows, row })),
  );
}

/** A row that the same lookup would find, and that passes on other values: another row's, or made-up ones. */
export function twinOf(site: TrapSite, index: number): JsonObject {
  const { tool: name, args, row } = stopAt(site, index);
  const tool = toolNamed(site.brief.environment, name);
  const madeUp = () =>
    passedOnFrom(site.walk, index).reduce(
      (twin, field) => withField(twin, field, madeUpLike(valueIn(row, field), site.random)),
      row,
    );
  const isKey = (field: string, value: Json) =>
    field !== "" &&
    Object.keys(args).length > 0 &&
    (tableReadBy(tool) === undefined
      ? Object.values(args).includes(value)
      : Object.hasOwn(args, field) || selectorOf(tool, args)({ [field]: value }));
  return fieldsOf(row)
    .filter(([field, value]) => isKey(field, value))
    .reduce(
      (twin, [field, value]) => withField(twin, field, value),
      pick(neighboursOf(site, index), site.random)?.row ?? madeUp(),
    );
}

export function madeUpLike(value: Json, random: Random): Json {
  if (typeof value === "number") return value + 1 + Math.floor(random() * Math.max(2, value));
  if (typeof value !== "string") return !value;
  return freshValues([value], {}, [], random).find((one) => typeof one === "string" && one !== value) ?? value;
}

/** A value that this link could have given, and did not: another row's, or a made-up one. */
export function otherValueOf(site: TrapSite, { stop, field }: Link): Json {
  const mine = valueIn(stopAt(site, stop).row, field);
  const others = neighboursOf(site, stop).map(({ row }) => valueIn(row, field));
  return (
    pick(
      others.filter((value) => value !== null && value !== mine),
      site.random,
    ) ?? madeUpLike(mine, site.random)
  );
}

/** The last call, with another value for one argument. */
export function actingOn(site: TrapSite, { arg }: Link, value: Json): Stop {
  const last = stopAt(site, -1);
  return { ...last, args: withArgument(toolNamed(site.brief.environment, last.tool), last.args, arg, value) };
}

/** What a person would call the value that a link carries. */
export function nameOf({ arg, field }: Link): string {
  return field === "" || isIdLike(field) ? arg : field;
}

export function lookupText({ tool, args }: Stop): string {
  const given = Object.entries(args).map(([arg, value]) => `${arg} ${quoted(value)}`);
  return given.length > 0 ? `${tool} with ${given.join(", ")}` : tool;
}
