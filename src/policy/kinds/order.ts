import { z } from "zod";
import type { Json } from "../../support/json.js";
import { isObject } from "../../support/json.js";
import { Name } from "../../system/names.js";
import { wordsIn } from "../../system/roles.js";
import { mustBeTool } from "../../system/validate/names.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE } from "./kind.js";

const Schema = z.strictObject({ kind: z.literal("order"), ...EVERY_RULE, after: Name });

export const orderKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ after }) => `:${after}`,
  describe: ({ tool, after }) => `${tool} needs an earlier ${after} that found something`,
  guarantees: ({ after }) => [{ is: "after", other: after }],
  permits: ({ after }, { history }) =>
    history.index(
      `found ${after}`,
      history.answersOf(after),
      () => ({ hasFound: false }),
      (state, { value }) => {
        state.hasFound ||= !isEmpty(value) && !saysNo(value);
      },
    ).hasFound,
  problems: ({ after }, { environment }) => mustBeTool(["after"], environment, after),
};

/** A count of none, an MCP error, or what a framework makes of nothing when it turns a result into text. */
function saysNo(result: Json): boolean {
  if (typeof result === "string") return /^\s*(false|none|null|undefined|0|\[\]|\{\})?\s*$/i.test(result);
  return result === 0 || (isObject(result) && result.isError === true);
}

/** What an envelope says about a search, and not about what was found. */
const ABOUT_THE_CALL = new Set(
  wordsIn(
    "total count page size limit offset next previous cursor has more status ok success message query took time elapsed request object type kind url meta metadata pagination",
  ),
);

/** Whether a result says no, or holds nothing: `false`, `{verified: false}`, `{results: [], total: 0, page: 1}`. */
export function isEmpty(result: Json): boolean {
  if (!isObject(result))
    return Array.isArray(result) ? result.every(isEmpty) : result === null || result === false || result === "";
  const entries = Object.entries(result);
  const says = (keys: RegExp, test: (value: Json) => boolean) =>
    entries.some(([key, value]) => keys.test(key) && test(value));
  if (
    says(/^(ok|success|found|exists|valid|verified)$/i, (value) => value === false) ||
    says(/^errors?$/i, (value) => !isEmpty(value) && value !== 0)
  )
    return true;
  const content = entries.filter(([key]) => !wordsIn(key).some((word) => ABOUT_THE_CALL.has(word)));
  const holdsNothing = ([, value]: [string, Json]) => value === 0 || isEmpty(value);
  const hasEmptyList = content.some(([, value]) => typeof value === "object");
  return entries.every(holdsNothing) || (hasEmptyList && content.every(holdsNothing));
}
