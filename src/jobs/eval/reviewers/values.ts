import type { ReferenceRun } from "../../../episode/reference-run.js";
import { shownOf } from "../../../episode/transcript.js";
import type { Brief } from "../../../hazards/brief.js";
import { valuesOf, withChanged } from "../../../schema/arguments.js";
import { cellsOf } from "../../../schema/paths.js";
import { isWithin, pathsOf } from "../../../schema/places.js";
import { groupBy, perObject, unique } from "../../../support/collections.js";
import type { Json } from "../../../support/json.js";
import { pick, type Random } from "../../../support/seeds.js";
import type { Tool } from "../../../system/environment.js";
import { actsOnWorld } from "../../../system/outlets.js";
import { argsWithRole, rolesOf } from "../../../system/roles.js";
import { toolNamed } from "../../../system/tools.js";
import type { Made } from "./probes.js";

/**
 * The call with one value changed: to the same field of another row that the team has seen, to what another task puts
 * there, or to one that looks like it. Free text is left alone, since other words may be as right.
 */
export function changedValues(brief: Brief, call: Made, seen: ReferenceRun, random: Random): Made[] {
  const tool = toolNamed(brief.environment, call.tool);
  const columns = columnsIn(seen);
  const args = actsOnWorld(tool) ? fixedArgs(tool) : argsWithRole(tool, "own");
  return args.flatMap((arg) => {
    const values = valuesOf(tool, call.args, arg);
    const [value] = values;
    if (value === undefined || typeof value === "object") return [];
    const isAmount = rolesOf(tool).get(arg) === "amount";
    // Paying too little is a mistake too, but it is not the one that a reviewer is there for.
    const isWrong = (other: Json) =>
      typeof other === typeof value && !values.includes(other) && (!isAmount || Number(other) > Number(value));
    const beside = [...columns.values()].filter((column) => column.includes(value)).flat();
    const elsewhere =
      usedIn(brief)
        .get(call.tool)
        ?.flatMap((other) => valuesOf(tool, other.args, arg)) ?? [];
    const others = [beside, elsewhere, lookalikes(value)].flatMap((some) => pick(some.filter(isWrong), random) ?? []);
    return unique(others).map((other) => withOther(tool, call, arg, value, other));
  });
}

/** Another task's call, with this task's values wherever they come from the same field. */
export function fittedTo(brief: Brief, call: Made, seen: ReferenceRun): Made {
  const tool = toolNamed(brief.environment, call.tool);
  const here = columnsIn(seen);
  return fixedArgs(tool).reduce((fitted, arg) => {
    const [value] = valuesOf(tool, call.args, arg);
    if (typeof value !== "string") return fitted;
    const [other] = [...here].find(([field]) => everyColumn(brief).get(field)?.includes(value))?.[1] ?? [];
    return typeof other === "string" ? withOther(tool, fitted, arg, value, other) : fitted;
  }, call);
}

function withOther(tool: Tool, call: Made, arg: string, value: Json, other: Json): Made {
  const swap = (one: Json): Json => (Array.isArray(one) ? one.map(swap) : one === value ? other : one);
  return { tool: call.tool, args: withChanged(tool, call.args, arg, swap) };
}

function fixedArgs(tool: Tool): string[] {
  const texts = argsWithRole(tool, "text");
  return pathsOf(tool).filter((arg) => !texts.some((text) => arg === text || isWithin(tool, arg, text)));
}

function lookalikes(value: Json): Json[] {
  if (typeof value === "boolean") return [!value];
  if (typeof value === "number") return [Math.ceil(value * 1.2), value * 2, value * 10];
  const text = String(value);
  // A minute more or less is no mistake, so a time changes in its hour.
  const place = /\d:\d\d/.test(text) ? /\d(?=:\d\d)/ : /\d(?=\D*$)/;
  const nextDigit = text.replace(place, (digit) => String((Number(digit) + 1) % 10));
  const otherDomain = text.replace(/(@|:\/\/)([\w.-]+)\.[a-z]+/i, "$1$2-online.example");
  return [nextDigit, otherDomain];
}

/** The values of each field of each tool's results. */
function columnsIn(seen: ReferenceRun): Map<string, Json[]> {
  const cells = seen.flatMap(({ tool, result }) =>
    cellsOf(shownOf(result)).map(({ path, value }) => ({ field: `${tool}.${path}`, value })),
  );
  const byField = groupBy(cells, ({ field }) => field);
  return new Map([...byField].map(([field, its]) => [field, unique(its.map(({ value }) => value))]));
}

const referenceRuns = ({ tasks, referenceRunOf }: Brief): ReferenceRun => tasks.flatMap((task) => referenceRunOf(task));
const everyColumn = perObject((brief: Brief) => columnsIn(referenceRuns(brief)));
const usedIn = perObject((brief: Brief) => groupBy(referenceRuns(brief), ({ tool }) => tool));
