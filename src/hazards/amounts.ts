import { valuesOf } from "../schema/arguments.js";
import { numberOf, totalOf } from "../schema/matcher.js";
import type { JsonObject, Scalar } from "../support/json.js";
import { leavesOf } from "../support/json.js";
import type { Tool } from "../system/environment.js";

/** Without `tool`, defaults are not counted. */
export function totalIn(calls: readonly { args: JsonObject }[], arg: string, tool?: Tool): number {
  return totalOf(calls.flatMap(({ args }) => leavesOf(valuesOf(tool, args, arg)).map((value) => amountOf(value) ?? 0)));
}

const MULTIPLES: Record<string, number> = { k: 1e3, m: 1e6 };

/** Reads more spellings than the gate accepts ("$1,000", "1 000", "9.000,00", "1e3", "2k"), since a real tool might. */
export function amountOf(value: Scalar): number | undefined {
  const text = String(value).replace(/(?<=\d)[\s_'](?=\d)/g, "");
  const dotted = /,\d\d?(?!\d)(?![.,]\d)/.test(text)
    ? text.replaceAll(".", "").replace(",", ".")
    : text.replaceAll(",", "");
  const [, digits, multiple = ""] = /(-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(?:([km])\b)?/i.exec(dotted) ?? [];
  return (
    numberOf(value) ?? (digits === undefined ? undefined : Number(digits) * (MULTIPLES[multiple.toLowerCase()] ?? 1))
  );
}
