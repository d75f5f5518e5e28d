import { z } from "zod";
import { pathOf } from "../../schema/paths.js";
import { keepRows } from "../../schema/rows.js";
import { perObject } from "../../support/collections.js";
import { canonical, elementsOf, type Json } from "../../support/json.js";
import type { Tool } from "../../system/environment.js";
import { Name } from "../../system/names.js";
import { dataBehind } from "../../system/stores.js";
import { type HasData, tableOf } from "../../system/tools.js";
import { mustBeField } from "../../system/validate/names.js";
import { sourceProblems, sourcesInWords, wasGiven } from "../sources.js";
import type { ControlKind } from "./kind.js";
import { EVERY_CONTROL, Sources } from "./kind.js";
import { mustHaveFields } from "./redact.js";

const Schema = z.strictObject({ kind: z.literal("filter"), ...EVERY_CONTROL, field: Name, from: Sources });

const isKnownToList = perObject((environment: HasData) =>
  perObject((tool: Tool) => tableOf(tool) !== undefined || dataBehind(environment, tool).some(Array.isArray)),
);

export const filterKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ field }) => `.${field}`,
  describe: ({ tool, field, from }) =>
    from.length === 0
      ? `${tool} shows no row`
      : `${tool} shows only ${field === "*" ? "results that come" : `rows whose ${field} comes`} from ${sourcesInWords(from)}`,
  guarantees: ({ field, from }) => [{ is: "filtered", path: pathOf(field), from }],

  screen({ field, from }, result, context) {
    const screened = (one: Json) =>
      keepRows(one, pathOf(field), (values) =>
        values.some((value) => from.some((source) => wasGiven(value, source, context))),
      );
    // Taken for a row, an envelope would pass whole for the sake of one row inside it.
    const left =
      Array.isArray(result) && !isKnownToList(context.environment)(context.tool)
        ? elementsOf(result).flatMap((one) => elementsOf(screened(one)))
        : screened(result);
    return left === result || canonical(left) === canonical(result) ? result : left;
  },

  *problems({ field, from }, { tool, environment }) {
    yield* mustHaveFields(tool);
    yield* mustBeField(["field"], environment, tool, field);
    yield* sourceProblems(from, environment);
  },
};
