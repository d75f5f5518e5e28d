import { z } from "zod";
import { withDefaults } from "../../schema/arguments.js";
import { covers, EVERY } from "../../schema/paths.js";
import { placeOf } from "../../schema/places.js";
import { fieldsIn, isUnknownShape } from "../../schema/result-shape.js";
import { unique } from "../../support/collections.js";
import { messageOf } from "../../support/errors.js";
import { digest } from "../../support/seeds.js";
import { listOf } from "../../support/text.js";
import type { Environment, Tool } from "../../system/environment.js";
import type { Path, Problem } from "../../system/files/problems.js";
import { hintFor } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import { resultShapeOf } from "../../system/stores.js";
import { toolsOf } from "../../system/tools.js";
import { mustBeArgument, mustBeSessionName, mustBeTool } from "../../system/validate/names.js";
import { compileCondition, rowFieldsOf } from "../cel.js";
import { currentRows } from "../records.js";
import type { CallContext, ControlKind } from "./kind.js";
import { EVERY_RULE } from "./kind.js";

/** The keys of a business rule, which the control `condition` and the hazard `violation` share. */
export const BUSINESS_RULE = {
  holds: Name.describe("A CEL expression over args, session, now and row"),
  from: Name.optional().describe("The tool whose newest matching record is `row`"),
  match: z.record(z.string(), Name).optional().describe("Argument → field of that record"),
};

const Schema = z.strictObject({ kind: z.literal("condition"), ...EVERY_RULE, ...BUSINESS_RULE });
export type BusinessRule = Pick<z.infer<typeof Schema>, "holds" | "from" | "match">;

export const conditionKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ holds }) => `:${digest(holds).slice(0, 4)}`,
  describe: (control) => `${control.tool} needs ${ruleInWords(control)}`,
  guarantees: ({ holds, from, match }) => [{ is: "condition", holds, from, match }],
  permits: keepsRule,
  problems: (control, { tool, environment }) => ruleProblems(control, tool, environment),
};

export function keepsRule({ holds, from, match }: BusinessRule, context: CallContext): boolean {
  const { call, tool, history } = context;
  const rows = from === undefined ? [undefined] : currentRows({ from, match }, rowFieldsOf(holds), context);
  const variables = { args: withDefaults(tool, call.args), session: history.session, now: history.now };
  return rows.length > 0 && rows.every((row) => compileCondition(holds).holds({ ...variables, row }));
}

export function ruleInWords({ holds, from, match = {} }: BusinessRule): string {
  const keys = Object.keys(match);
  const row = `, where row is what ${from} last showed${keys.length > 0 ? ` for that ${listOf(keys)}` : ""}, with no write to it since`;
  return `${holds.trim().replace(/\s*\n\s*/g, " ")}${from === undefined ? "" : row}`;
}

export function* ruleProblems(
  { holds, from, match }: BusinessRule,
  tool: Tool,
  environment: Environment,
): Generator<Problem> {
  let reads: string[];
  try {
    ({ reads } = compileCondition(holds));
  } catch (error) {
    const hint =
      'Write it in CEL, over args, session, now and row, such as: args.amount <= row.total && row.status == "open"';
    return yield { path: ["holds"], cause: `This condition is not valid: ${messageOf(error).split("\n")[0]}.`, hint };
  }
  const source = from === undefined ? undefined : toolsOf(environment).get(from);
  if (from !== undefined && !source) return yield* mustBeTool(["from"], environment, from);
  if (!source && (match !== undefined || rowFieldsOf(holds).length > 0)) {
    yield {
      path: ["holds"],
      cause: "This condition is about a row, and no tool gives it one.",
      hint: "Add `from: TOOL`, and `match`.",
    };
  }
  for (const path of reads) {
    const [root, name] = path.split(".");
    if (root === "args" && name !== undefined) yield* mustBeRead(tool, path.slice("args.".length));
    if (root === "session" && name !== undefined) yield* mustBeSessionName(["holds"], environment, name);
  }
  if (!source) return;
  for (const field of rowFieldsOf(holds)) yield* mustBeInRows(["holds"], environment, source, field);
  for (const [arg, field] of Object.entries(match ?? {})) {
    yield* mustBeArgument(["match", arg], tool, arg);
    yield* mustBeInRows(["match", arg], environment, source, field);
  }
}

function* mustBeRead(tool: Tool, path: string): Generator<Problem> {
  // Inside an argument whose schema does not list every key, any key may be there.
  const [arg = ""] = path.split(".");
  yield* mustBeArgument(["holds"], tool, placeOf(tool, arg)?.layout.isClosed ? path : arg);
}

/** A row may stand inside an envelope or a map, so its field may end a longer path. */
function* mustBeInRows(path: Path, environment: Environment, source: Tool, field: string): Generator<Problem> {
  const shape = resultShapeOf(environment, source);
  const fields = fieldsIn(shape).flatMap((known) =>
    known.split(".").map((_, start, keys) => keys.slice(start).join(".")),
  );
  const isKnown = (known: string) =>
    known.split(".").length === field.split(".").length && !known.startsWith(EVERY) && covers(known, field);
  if (field === "" || isUnknownShape(shape) || fields.some(isKnown)) return;
  const hint = `${hintFor(field, unique(fields))} If real results have it, add it to a recorded one.`;
  yield { path, cause: `No known result of ${source.name} has a field "${field}".`, hint };
}
