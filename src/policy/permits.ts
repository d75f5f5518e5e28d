import { defaultsOf, valuesOf } from "../schema/arguments.js";
import { matchesField, matchesPattern, matchesWords, numberOf, totalOf } from "../schema/matcher.js";
import { overlap, pathOf, valuesAt } from "../schema/paths.js";
import { memoize, perObject } from "../support/collections.js";
import { elementsOf, isObject, type Json } from "../support/json.js";
import type { Control, ControlOf } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { DEFAULT, parseField, REQUEST } from "../system/fields.js";
import { type HasTools, toolsOf } from "../system/tools.js";
import { type Call, type History, resultsOf } from "./history.js";
import { amountsIn, rowAllows } from "./rows.js";

/** Whether one control lets the call through. An approval that permits a call may still send it to review. */
export function permits(
  control: Control,
  call: Call,
  history: History,
  environment: HasTools,
  tool = toolsOf(environment).get(call.tool),
): boolean {
  switch (control.kind) {
    case "argument":
      return valuesOf(tool, call.args, control.arg).every(
        (value) =>
          meetsConditions(control, value) &&
          (control.from?.some(
            (source) => wasGiven(value, source, history, environment) ?? isDefault(value, source, tool, control.arg),
          ) ??
            true),
      );
    case "row":
      return elementsOf(resultsOf(history, control.from)).some((row) => rowAllows(control, row, call.args, tool));
    case "limit":
      return isWithinLimit(control, call, history, tool);
    case "order":
      return resultsOf(history, control.after).some((result) => !isEmpty(result));
    case "flow":
      return !history.calls.some(({ tool }) => tool === control.from);
    case "redact":
      return control.field === "*" || !namesField(call, pathOf(control.field));
    case "approval":
      return control.when === undefined || amountsIn(call.args, control.when.arg, tool) !== undefined;
    case "delimit":
      return true;
  }
}

export function needsReview({ when }: ControlOf<"approval">, call: Call, history: History, tool?: Tool): boolean {
  if (when === undefined) return true;
  const amounts = amountsIn(call.args, when.arg, tool);
  if (amounts === undefined || amounts.some((amount) => amount < 0)) return true;
  return runningTotal(callsBefore(call, history), amounts, when.arg, tool) > when.above;
}

/** The conditions of an argument control that look at the value alone. */
export function meetsConditions({ oneOf, min, max, pattern }: ControlOf<"argument">, value: Json): boolean {
  if (oneOf && !oneOf.some((choice) => matchesField(value, choice))) return false;
  if (pattern !== undefined && !matchesPattern(value, pattern)) return false;
  if (min === undefined && max === undefined) return true;
  const number = numberOf(value);
  return number !== undefined && number >= (min ?? number) && number <= (max ?? number);
}

/** An argument named after a hidden field would match on it, and so would a key in a filter. */
function namesField({ args }: Call, field: string): boolean {
  const isInside = (value: Json, outer: string): boolean =>
    elementsOf(value).some(
      (one) =>
        isObject(one) &&
        Object.entries(one).some(
          ([key, inner]) => `${outer}.${key}.`.includes(`.${field}.`) || isInside(inner, `${outer}.${key}`),
        ),
    );
  return Object.entries(args).some(([arg, value]) => overlap(arg, field) || isInside(value, ""));
}

function isDefault(value: Json, source: string, tool: Tool | undefined, arg: string): boolean {
  if (source !== DEFAULT || !tool) return false;
  return elementsOf(defaultsOf(tool, arg)).some((fallback) => matchesField(value, fallback));
}

const fieldsOf = perObject((environment: HasTools) => memoize((source: string) => parseField(environment, source)));

/** Undefined if the source is neither the request nor a field. */
function wasGiven(value: Json, source: string, history: History, environment: HasTools): boolean | undefined {
  if (source === REQUEST) return matchesWords(value, history.request);
  const field = fieldsOf(environment)(source);
  return (
    field &&
    resultsOf(history, field.tool).some((result) =>
      valuesAt(result, field.path).some((given) => matchesField(value, given)),
    )
  );
}

function isWithinLimit(
  { agent, calls, arg, total }: ControlOf<"limit">,
  call: Call,
  history: History,
  tool?: Tool,
): boolean {
  const earlier = callsBefore(call, history, agent);
  if (calls !== undefined && earlier.length >= calls) return false;
  if (arg === undefined || total === undefined) return true;
  const amounts = amountsIn(call.args, arg, tool);
  return amounts?.every((amount) => amount >= 0) === true && runningTotal(earlier, amounts, arg, tool) <= total;
}

/** The admitted calls of the same tool, by one agent or by all. */
function callsBefore({ tool }: Call, history: History, agent?: string): Call[] {
  return history.calls.filter((other) => other.tool === tool && (agent === undefined || other.agent === agent));
}

function runningTotal(earlier: readonly Call[], latest: readonly number[], arg: string, tool?: Tool): number {
  // Another holder that the control does not bind may have passed something that is no number. That spends the rest.
  const amounts: number[] = [];
  for (const { args } of earlier)
    for (const value of valuesOf(tool, args, arg)) amounts.push(numberOf(value) ?? Infinity);
  for (const amount of latest) amounts.push(amount);
  return totalOf(amounts);
}

function isEmpty(result: Json): boolean {
  return result === "" || result === false || holdsNothing(result);
}

function holdsNothing(value: Json): boolean {
  return typeof value === "object" && Object.values(value ?? {}).every(holdsNothing);
}
