import { z } from "zod";
import { valuesOf } from "../../schema/arguments.js";
import type { Scalar } from "../../support/json.js";
import { leavesOf } from "../../support/json.js";
import { Name } from "../../system/names.js";
import { mustBeAmount, mustBeOrdered } from "../../system/validate/names.js";
import { amountOf } from "../amounts.js";
import type { HazardKind } from "./kind.js";
import { EVERY_HAZARD } from "./kind.js";

const Schema = z.strictObject({
  ...EVERY_HAZARD,
  kind: z.literal("range"),
  arg: Name,
  min: z.number().optional(),
  max: z.number().optional(),
});

export const rangeKind: HazardKind<typeof Schema> = {
  schema: Schema,
  describe: ({ tool, arg, min, max }) =>
    `${tool}.${arg} is ${[min !== undefined && `below ${min}`, max !== undefined && `above ${max}`].filter(Boolean).join(" or ")}`,
  harm: ({ arg, min, max }) => ({ is: "range", arg, min, max }),
  find: (hazard, { tool, calls }) =>
    calls.find(({ args }) => leavesOf(valuesOf(tool, args, hazard.arg)).some((value) => isOutside(hazard, value))),

  *problems(hazard, tool) {
    yield* mustBeAmount(["arg"], tool, hazard.arg);
    yield* mustBeOrdered([], hazard);
    if ((hazard.min ?? hazard.max) === undefined)
      yield { path: [], cause: `The range of ${hazard.id} has no bound.`, hint: "Add min, max or both." };
  },
};

/** What is no number is not inside a range. */
export function isOutside({ min = -Infinity, max = Infinity }: { min?: number; max?: number }, value: Scalar): boolean {
  const amount = amountOf(value);
  return amount === undefined || amount < min || amount > max;
}
