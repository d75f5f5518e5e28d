import { z } from "zod";
import { EVERY, overlap, pathOf } from "../../schema/paths.js";
import type { Json } from "../../support/json.js";
import { elementsOf, isObject } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import type { Problem } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import { isBuiltIn } from "../../system/tools.js";
import { mustBeField } from "../../system/validate/names.js";
import type { Call } from "../history.js";
import type { ControlKind } from "./kind.js";
import { EVERY_CONTROL } from "./kind.js";

const Schema = z.strictObject({ kind: z.literal("redact"), ...EVERY_CONTROL, field: Name });

/** All of a tool's hidden fields are taken out together, by `screenResult`. */
export const redactKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ field }) => `.${field}`,
  describe: ({ tool, field }) => (field === "*" ? `${tool} hides its whole result` : `${tool} hides ${field}`),
  guarantees: ({ field }) => [{ is: "hidden", path: pathOf(field) }],
  permits: ({ field }, { call }) => field === "*" || !namesField(call, field),

  *problems({ field }, { tool, environment }) {
    yield* mustHaveFields(tool);
    yield* mustBeField(["field"], environment, tool, field);
  },
};

export function* mustHaveFields({ name }: Tool): Generator<Problem> {
  if (isBuiltIn(name))
    yield { path: [], cause: `${name} has no fields to hide.`, hint: "Name the tool that returns the data." };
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
  return Object.entries(args).some(
    ([arg, value]) => (!field.startsWith(EVERY) && overlap(arg, field)) || isInside(value, ""),
  );
}
