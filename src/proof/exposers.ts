import type { Secret } from "../hazards/leaks.js";
import { isCopy, matchingArgs } from "../hazards/leaks.js";
import { squash } from "../schema/matcher.js";
import { canBe, shapeOf } from "../schema/parameters.js";
import { covers, nameIn, overlap, pathOf } from "../schema/paths.js";
import { fieldsIn } from "../schema/result-shape.js";
import { namesAnId } from "../schema/rows.js";
import { parametersOf } from "../schema/schema.js";
import { groupBy, perObject, unique } from "../support/collections.js";
import type { Environment, Tool } from "../system/environment.js";
import type { Field } from "../system/fields.js";
import { sameFields } from "../system/labels.js";
import { isOutlet } from "../system/outlets.js";
import { rolesOf, wordsIn } from "../system/roles.js";
import { dataBehind, knownCells, resultShapeOf, storeOf } from "../system/stores.js";
import { toolNamed } from "../system/tools.js";
import { secretHandlers } from "./places.js";

/** A tool that can give a private value away. */
export type Exposer = {
  tool: Tool;
  /** Where its results show the value. The empty path stands for a result of which nothing is known. */
  paths: string[];
  /** Arguments that pick rows by the field of their own name. */
  args: string[];
  /** Arguments that may match on the field in some other way, one guess at a time. */
  probes: string[];
};

export function exposersOf(environment: Environment, secret: Secret): Exposer[] {
  return exposers(environment)(secret);
}

const exposers = perObject((environment: Environment) =>
  perObject(({ field, values }: Secret): Exposer[] => {
    if (toolNamed(environment, field.tool).secrets)
      return secretHandlers(environment).map((tool) => ({ tool, paths: [""], args: [], probes: [] }));
    const homes = groupBy(sameFields(environment, field), ({ tool }) => tool);
    const squashed = values.map(squash).filter((value) => isCopy(value, value));
    // A short value, such as a PIN, turns up by chance. A field that holds nothing else is no chance.
    const short = new Set(values.map(squash).filter(({ length }) => length >= SHORTEST_SECRET));
    const isCopied = ({ text, each }: Column) =>
      squashed.some((one) => text.includes(one)) || each.every((one) => short.has(one));
    const hasStore = storeOf(environment, toolNamed(environment, field.tool)) !== undefined;
    return environment.tools.flatMap((tool) => {
      const own = (homes.get(tool.name) ?? []).map(({ path }) => path);
      const others = textsByPath(environment)(tool).filter(({ path }) => !own.some((its) => covers(its, path)));
      const copies = others.filter(isCopied).map(({ path }) => path);
      const paths = [...own, ...copies];
      if (paths.length === 0 && !hasStore && isUndescribed(environment, tool))
        return [{ tool, paths: [""], args: [], probes: [] }];
      const args = matchingArgs(environment, field, tool);
      const matched = matchedAs(environment, tool, field);
      const probes = () => probesOf(environment, tool, [...paths, ...matched]);
      return paths.length + args.length + matched.length > 0 ? [{ tool, paths, args, probes: probes() }] : [];
    });
  }),
);

const SHORTEST_SECRET = 3;

type Column = { path: string; each: string[]; text: string };

const textsByPath = perObject((environment: Environment) =>
  perObject((tool: Tool) =>
    [...groupBy(knownCells(environment, tool), ({ path }) => path)].map(([path, cells]): Column => {
      const each = unique(cells.map(({ value }) => squash(String(value))));
      return { path, each, text: each.join(" ") };
    }),
  ),
);

/** Those of a tool's `matches` that name this field, which the tool need not show, nor keep at the same path. */
function matchedAs(environment: Environment, tool: Tool, field: Field): string[] {
  const [its, home] = [tool, toolNamed(environment, field.tool)].map((one) => storeOf(environment, one));
  if (its !== undefined && home !== undefined && its !== home) return [];
  return (tool.matches ?? []).map(pathOf).filter((path) => path.split(".").includes(nameIn(field.path)));
}

/** A read of which the system says nothing: no result, no store, no label, and no address outside. It may show anything. */
export function isUndescribed(environment: Environment, tool: Tool): boolean {
  const hasLabels = tool.private.length + tool.untrusted.length > 0;
  return tool.effect === "read" && isUnrecorded(environment, tool) && !hasLabels && !isOutlet(tool);
}

export function isUnrecorded(environment: Environment, tool: Tool): boolean {
  return storeOf(environment, tool) === undefined && dataBehind(environment, tool).length === 0;
}

/** With no `matches`, a text search may match on any field, and so may an argument that names none of the others. */
function probesOf(environment: Environment, tool: Tool, paths: readonly string[]): string[] {
  if (tool.effect === "write") return [];
  const args = [...parametersOf(tool).keys()];
  const isHidden = (path: string) => paths.some((its) => its !== "" && overlap(its, path));
  if (tool.matches) return tool.matches.some((path) => isHidden(pathOf(path))) ? args : [];
  const spelling = (name: string) => wordsIn(name).join(" ");
  const visible = fieldsIn(resultShapeOf(environment, tool))
    .filter((path) => !isHidden(path))
    .map((path) => spelling(nameIn(path)));
  const isSearch = tool.sandbox?.search !== undefined;
  return args.filter((arg) => {
    // The gate refuses an argument that has a hidden field's own name, and one with the role own is a record's id.
    if (isHidden(arg) || rolesOf(tool).get(arg) === "own") return false;
    const shape = shapeOf(tool, arg);
    if (isSearch && canBe(shape, "string") && !shape.choices) return true;
    return canBe(shape, "object") && shape.types !== undefined
      ? true
      : !visible.includes(spelling(arg)) && !namesAnId(arg);
  });
}
