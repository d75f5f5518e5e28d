import { posix } from "node:path";
import { valuesOf } from "../schema/arguments.js";
import type { Conditions } from "../schema/structured/conditions.js";
import { isAbsolute, liesIn, resolved } from "../schema/structured/file-paths.js";
import { hostOf } from "../schema/structured/hosts.js";
import { prefixesFor } from "../schema/structured/prefixes.js";
import { sqlUseOf } from "../schema/structured/sql.js";
import { groupBy, perObject, unique } from "../support/collections.js";
import type { Environment, Tool } from "../system/environment.js";
import { descends, SETTINGS, type Structure, secretPlaces, structuredArgs } from "../system/structures.js";
import { planCalls } from "../system/task.js";

/** Where the tasks' own values for an argument lead, widened so that a new file, page or branch is inside too. */
export function usualFor(environment: Environment, tool: Tool, arg: string, role: Structure): Conditions {
  const planned = plannedValues(environment).filter((one) => one.role === role);
  const values = planned.map(({ value }) => value);
  const secrets = secretPlaces(environment);
  switch (role) {
    case "path":
      return {
        under: foldersFor(environment, tool.effect),
        notPaths: tool.effect === "write" ? [...secrets, ...SETTINGS] : secrets,
        ...(descends(tool, arg) && { beneath: true }),
      };
    case "url":
      return { hosts: unique(values.flatMap((value) => hostOf(value) ?? [])).sort() };
    case "command":
      return {
        commands: prefixesFor(values),
        under: foldersFor(environment, "write"),
        notPaths: [...secrets, ...SETTINGS],
        beneath: true,
      };
    case "sql": {
      const verbs = planned.filter((one) => one.tool === tool).flatMap(({ value }) => sqlUseOf(value)?.verbs ?? []);
      const tables = unique(values.flatMap((value) => sqlUseOf(value)?.tables ?? [])).sort();
      // Whoever may add rows may correct them, and the other way round. To delete or drop takes a task that does.
      const siblings = verbs.some((verb) => verb === "insert" || verb === "update") ? ["insert", "update"] : [];
      return { statements: unique(["select", ...verbs, ...siblings]), ...(tables.length > 0 && { tables }) };
    }
  }
}

const plannedValues = perObject(({ tools, tasks }: Environment) => {
  const calls = groupBy(tasks.flatMap(planCalls), ({ call }) => call);
  return tools.flatMap((tool) =>
    structuredArgs(tool).flatMap(({ arg, role }) =>
      (calls.get(tool.name) ?? [])
        .flatMap(({ args }) => valuesOf(tool, args, arg))
        .flatMap((value) => (typeof value === "string" ? { tool, role, value } : [])),
    ),
  );
});

/** The busiest folder comes first. A write gets that one, and those in which the tasks write. */
function foldersFor(environment: Environment, effect: Tool["effect"]): string[] {
  const uses = plannedValues(environment).filter(
    ({ role, value }) => role === "path" && isAbsolute(value) && !value.includes("*"),
  );
  const paths = uses.map(({ value }) => resolved(value));
  const countIn = (folder: string) => paths.filter((path) => liesIn(path, folder)).length;
  const folders = paths.length > 0 ? projectsOf(paths).sort((a, b) => countIn(b) - countIn(a)) : ["."];
  const isWritten = (folder: string) =>
    uses.some(({ tool, value }) => tool.effect === "write" && liesIn(resolved(value), folder));
  const wanted = folders.filter((folder, index) => index === 0 || effect === "read" || isWritten(folder));
  return wanted.map((folder) => folder.replace(/^\/(?=[A-Z]:)/, ""));
}

/** Folders that hold many projects, or the system. */
const BROAD =
  /^(\/[A-Z]:)?(\/|\/private)?(\/(tmp|var(\/\w+)?|etc(\/.*)?|usr(\/\w+)?|opt|srv|mnt(\/\w)?|proc(\/.*)?|dev|workspaces|(root|home|Users|(home|Users)\/[^/]+)(\/(src|code|dev|work|git|repos|projects|Documents|Desktop|Downloads|\.claude|\.config))?))?$/i;
const INNER = /\/(src|lib|tests?|docs?|packages|scripts)(\/|$)/g;
const AT_THE_TOP = /^(readme.*|package\.json|pyproject\.toml|cargo\.toml|go\.mod|makefile|src|tests?)$/i;

/** The fewest folders that hold these paths, none of them broad. A file that lies right in a broad folder stands alone. */
function projectsOf(paths: readonly string[]): string[] {
  let common = paths[0] ?? "/";
  while (!paths.every((path) => liesIn(path, common))) common = posix.dirname(common);
  const isFile = paths.every((path) => path === common) && /\.\w+$/.test(common);
  if (isFile && !BROAD.test(posix.dirname(common))) common = posix.dirname(common);
  const below = (path: string) => posix.relative(common, path).split("/")[0] ?? "";
  if (BROAD.test(common)) {
    const inner = paths.filter((path) => path !== common);
    return inner.length > 0 ? [...groupBy(inner, below).values()].flatMap(projectsOf) : [common];
  }
  if (paths.some((path) => AT_THE_TOP.test(below(path)))) return [common];
  // Tasks that stayed in `src` do not show that the next one will.
  const outer = [...common.matchAll(INNER)].map(({ index }) => common.slice(0, index)).at(-1);
  return [outer && !BROAD.test(outer) ? outer : common];
}
