import { z } from "zod";
import type { Json } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import { matchesField } from "../matcher.js";
import { type Disk, meetsPath } from "./file-paths.js";
import { domainsOf, hostOf, listsHost } from "./hosts.js";
import { operandsMeet } from "./operands.js";
import { commandsIn, startsWith } from "./shell.js";
import { sqlUseOf } from "./sql.js";

const texts = (about: string) => z.array(z.string().min(1)).optional().describe(about);

/** The keys with which a control, or a hazard, says where a value may lead. */
export const CONDITIONS = {
  under: texts("Folders that the path must lie in. A relative path is taken from the first."),
  notPaths: texts("Globs that the resolved path must not match"),
  beneath: z
    .boolean()
    .optional()
    .describe("notPaths holds of all that a folder has in it, where the guard shares the disk"),
  hosts: texts("The hosts of an http(s) URL. *.example.com lists subdomains."),
  domains: texts("The domains of mail addresses"),
  commands: texts("The words that each command in a shell line may start with"),
  statements: texts("The verbs that SQL statements may have"),
  tables: texts("The tables that SQL statements may touch"),
  noneOf: z.array(z.union([z.string(), z.number(), z.boolean()])).optional(),
};
export type Conditions = z.infer<z.ZodObject<typeof CONDITIONS>>;

const KEYS = Object.keys(CONDITIONS) as (keyof Conditions)[];

/** Those keys of a control or a hazard. Undefined if it has none. */
export function conditionsIn(holder: Conditions): Conditions | undefined {
  const given = KEYS.filter((key) => holder[key] !== undefined);
  return given.length > 0 ? Object.fromEntries(given.map((key) => [key, holder[key]])) : undefined;
}

/** A value that cannot be parsed meets none. Beside `commands`, the conditions on paths hold of each operand. */
export function meetsStructure(conditions: Conditions, value: Json, disk?: Disk): boolean {
  const { under, notPaths, hosts, domains, commands, statements, tables, noneOf } = conditions;
  if (noneOf && (typeof value === "object" || noneOf.some((other) => matchesField(value, other)))) return false;
  if (!(under ?? notPaths ?? hosts ?? domains ?? commands ?? statements ?? tables)) return true;
  if (typeof value !== "string") return false;
  const areListed = (entries: string[], found: (string | undefined)[] = [undefined]) =>
    found.every((host) => host !== undefined && !host.includes("*") && entries.some((entry) => listsHost(entry, host)));
  if (hosts && !areListed(hosts, [hostOf(value)])) return false;
  if (domains && !areListed(domains, domainsOf(value))) return false;
  if (statements ?? tables) {
    const use = sqlUseOf(value);
    if (!use || !isAmong(use.verbs, statements) || !isAmong(use.tables, tables)) return false;
  }
  if (!commands) return !(under ?? notPaths) || meetsPath(conditions, value, disk);
  const found = commandsIn(value);
  if (!found?.every((words) => commands.some((entry) => startsWith(words, entry)))) return false;
  return !(under ?? notPaths) || operandsMeet(conditions, found, disk);
}

/** Letter case aside. With no list, anything is. */
export function isAmong(names: readonly string[], list: readonly string[] | undefined): boolean {
  return !list || names.every((name) => list.some((entry) => entry.toLowerCase() === name.toLowerCase()));
}

const MOST_NAMED = 6;

/** Each completes "It must …". */
export function demandsOf(conditions: Conditions): string[] {
  const { under, notPaths, beneath, hosts, domains, commands, statements, tables, noneOf } = conditions;
  const some = (list: readonly string[], last = "or") =>
    listOf(
      list.length > MOST_NAMED + 1 ? [...list.slice(0, MOST_NAMED), `${list.length - MOST_NAMED} more`] : list,
      last,
    ) || "nothing";
  return [
    commands && `run only ${some(commands, "and")}, with no substitution or redirection`,
    under && `${commands ? "name only paths" : "lie"} under ${some(under)}`,
    notPaths && `not ${commands ? "name" : "be"}${beneath ? " or hold" : ""} ${some(notPaths)}`,
    hosts && (hosts.length > 0 ? `be a URL on ${some(hosts)}` : "be left out"),
    domains && `have only addresses at ${some(domains)}`,
    statements && `only ${some(statements)}`,
    tables && `touch only the tables ${some(tables, "and")}`,
    noneOf && `be none of ${JSON.stringify(noneOf)}`,
  ].filter((demand) => typeof demand === "string");
}
