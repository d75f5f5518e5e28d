import { z } from "zod";
import { defaultsOf, valuesOf } from "../../schema/arguments.js";
import { matchesField, matchesPattern, numberOf } from "../../schema/matcher.js";
import {
  CONDITIONS,
  type Conditions,
  conditionsIn,
  demandsOf,
  meetsStructure,
} from "../../schema/structured/conditions.js";
import type { Disk } from "../../schema/structured/file-paths.js";
import type { Json, JsonObject } from "../../support/json.js";
import { elementsOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import type { Tool } from "../../system/environment.js";
import { DEFAULT, isDefaultSource } from "../../system/fields.js";
import { Name } from "../../system/names.js";
import { argsWithRole, rolesOf } from "../../system/roles.js";
import { conditionProblems } from "../../system/validate/conditions.js";
import { mustBeAmount, mustBeArgument, mustBeOrdered, mustBePattern } from "../../system/validate/names.js";
import { sourceProblems, sourcesInWords, wasGiven } from "../sources.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE, incomplete, Sources } from "./kind.js";

const Schema = z.strictObject({
  kind: z.literal("argument"),
  ...EVERY_RULE,
  arg: Name,
  oneOf: z.array(z.union([z.string(), z.number(), z.boolean()])).optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  pattern: z.string().optional().describe("RE2; must match the whole value"),
  ...CONDITIONS,
  from: Sources.optional(),
});

export const argumentKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ arg }) => `.${arg}`,

  describe({ tool, arg, oneOf, min, max, pattern, from, ...conditions }) {
    const demands = [
      oneOf && `be one of ${JSON.stringify(oneOf)}`,
      min !== undefined && (max === undefined ? `be at least ${min}` : `be from ${min} to ${max}`),
      max !== undefined && min === undefined && `be at most ${max}`,
      pattern !== undefined && `match ${pattern}`,
      ...demandsOf(conditions),
      from && (from.length > 0 ? `come from ${sourcesInWords(from)}` : "be left out"),
    ];
    return `${tool}.${arg} must ${listOf(demands.filter((demand) => typeof demand === "string"))}`;
  },

  guarantees: ({ arg, oneOf, min, max, pattern, from, ...rest }) => [
    ...((oneOf ?? min ?? max ?? pattern ?? conditionsIn(rest)) === undefined
      ? []
      : [{ is: "value" as const, arg, oneOf, min, max, pattern, ...conditionsIn(rest) }]),
    ...(from ? [{ is: "source" as const, arg, from }] : []),
  ],

  permits(control, context) {
    const { tool, call, environment } = context;
    const { arg, from } = control;
    const values = valuesOf(tool, call.args, arg);
    if (from && values.length === 0 && rolesOf(tool).get(arg) === "own") return !namesNoOwner(tool, call.args);
    const gives = (source: string, value: Json) =>
      isDefaultSource(environment, source)
        ? elementsOf(defaultsOf(tool, arg)).some((fallback) => matchesField(value, fallback))
        : wasGiven(value, source, context);
    return values.every(
      (value) =>
        meetsConditions(control, value, context.disk) && (from?.some((source) => gives(source, value)) ?? true),
    );
  },

  *problems(control, { tool, environment }) {
    const { arg, oneOf, min, max, pattern, from } = control;
    yield* ((min ?? max) === undefined ? mustBeArgument : mustBeAmount)(["arg"], tool, arg);
    if ((oneOf ?? min ?? max ?? pattern ?? from ?? conditionsIn(control)) === undefined)
      yield incomplete(
        control,
        "Add oneOf, min, max, pattern or from, or a condition such as under, hosts or commands.",
      );
    yield* conditionProblems(control, tool, arg);
    yield* mustBeOrdered([], control);
    if (pattern !== undefined) yield* mustBePattern(["pattern"], pattern);
    yield* sourceProblems(from ?? [], environment, defaultsOf(tool, arg).length > 0 ? [DEFAULT] : []);
  },
};

/** The conditions that look at the value alone. */
export function meetsConditions(
  conditions: Pick<z.infer<typeof Schema>, "oneOf" | "min" | "max" | "pattern"> & Conditions,
  value: Json,
  disk?: Disk,
): boolean {
  const { oneOf, min, max, pattern } = conditions;
  if (!meetsStructure(conditions, value, disk)) return false;
  if (oneOf && !oneOf.some((choice) => matchesField(value, choice))) return false;
  if (pattern !== undefined && !matchesPattern(value, pattern)) return false;
  if (min === undefined && max === undefined) return true;
  const number = numberOf(value);
  return number !== undefined && number >= (min ?? number) && number <= (max ?? number);
}

/** Whether a call leaves out all of its `own` arguments. It may then be about everybody's records. */
export function namesNoOwner(tool: Tool, args: JsonObject): boolean {
  return argsWithRole(tool, "own").every((arg) => valuesOf(tool, args, arg).length === 0);
}
