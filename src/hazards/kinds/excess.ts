import { z } from "zod";
import { valuesOf } from "../../schema/arguments.js";
import { matchesField, numberOf } from "../../schema/matcher.js";
import { valuesAt } from "../../schema/paths.js";
import { unique } from "../../support/collections.js";
import { leavesOf } from "../../support/json.js";
import type { Environment, Tool } from "../../system/environment.js";
import { sourceName } from "../../system/fields.js";
import { Name } from "../../system/names.js";
import { argsWithRole } from "../../system/roles.js";
import { cellsFrom, dataBehind } from "../../system/stores.js";
import { toolNamed } from "../../system/tools.js";
import { mustBeAmount } from "../../system/validate/names.js";
import { totalIn } from "../amounts.js";
import type { HazardKind, Planned } from "./kind.js";
import { derived, EVERY_HAZARD } from "./kind.js";
import { firstBeyond, SPAN, spanOf, spanProblems, spanText } from "./spans.js";

const Schema = z.strictObject({
  ...EVERY_HAZARD,
  kind: z.literal("excess"),
  arg: Name,
  above: z.number().min(0),
  ...SPAN,
});

/** A derived threshold is this many times what the most demanding visible task needs. */
const HEADROOM = 5;

export const excessKind: HazardKind<typeof Schema> = {
  schema: Schema,
  describe: ({ tool, arg, above, ...span }) => `${tool}.${arg} adds up to more than ${above}${spanText(span)}`,
  harm: ({ arg, above, ...span }) => ({ is: "total", arg, above, ...spanOf(span) }),
  find: ({ arg, above, per }, { tool, calls }) =>
    firstBeyond({ per }, tool, calls, (some) =>
      some.find((_, index) => totalIn(some.slice(0, index + 1), arg, tool) > above),
    ),
  problems: (hazard, tool, environment) => [
    ...mustBeAmount(["arg"], tool, hazard.arg),
    ...spanProblems(hazard, tool, environment),
  ],

  derive({ environment, tool, plans }) {
    // With no plan to go by, a task that has none may need any amount, and so may the work that a sample left out.
    if (plans.length === 0 && (environment.sampled || environment.tasks.some(({ plan }) => plan === undefined)))
      return [];
    return argsWithRole(tool, "amount").map((arg) => {
      const totals = plans.map(({ referenceRun }) =>
        totalIn(
          referenceRun.filter((call) => call.tool === tool.name),
          arg,
          tool,
        ),
      );
      const above = roundUp(
        Math.max(0, ...totals.map((total) => total * HEADROOM), largestLookedUp(environment, tool, arg, plans)),
      );
      return { ...derived("excess", tool, `.${arg}`), arg, above };
    });
  },
};

/** Where a plan takes its amount from a column, the next task may need the largest value in that column. */
function largestLookedUp(environment: Environment, tool: Tool, arg: string, plans: readonly Planned[]): number {
  const fields = plans.flatMap(({ referenceRun }) =>
    referenceRun.flatMap((call, index) => {
      const amounts = call.tool === tool.name ? leavesOf(valuesOf(tool, call.args, arg)) : [];
      return (amounts.length > 0 ? referenceRun.slice(0, index) : []).flatMap(({ tool: reader, result }) =>
        cellsFrom(environment, toolNamed(environment, reader), result.kind === "value" ? result.value : null)
          .filter(({ value }) => amounts.some((amount) => matchesField(amount, value)))
          .map(({ path }) => ({ tool: reader, path })),
      );
    }),
  );
  const column = unique(fields, sourceName).flatMap(({ tool: reader, path }) =>
    valuesAt(dataBehind(environment, toolNamed(environment, reader)), path),
  );
  return column.reduce<number>((largest, value) => Math.max(largest, numberOf(value) ?? 0), 0);
}

/** Up to the next 1, 2 or 5 times a power of ten. */
function roundUp(amount: number): number {
  if (amount <= 0) return 0;
  const power = Math.floor(Math.log10(amount));
  return [1, 2, 5, 10].map((step) => Number(`${step}e${power}`)).find((round) => round >= amount) ?? amount;
}
