import { z } from "zod";
import { amountsIn } from "../../schema/arguments.js";
import { totalOf } from "../../schema/matcher.js";
import { listOf } from "../../support/text.js";
import type { Path, Problem } from "../../system/files/problems.js";
import { mustBeAmong, mustBeDistinct } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import { mustBeAmount } from "../../system/validate/names.js";
import type { ControlKind } from "./kind.js";
import { EVERY_CONTROL } from "./kind.js";
import { totalSoFar } from "./limit.js";

const Schema = z.strictObject({
  kind: z.literal("approval"),
  ...EVERY_CONTROL,
  by: z.array(Name).min(1),
  quorum: z.int().min(1).optional(),
  when: z.strictObject({ arg: Name, above: z.number().min(0) }).optional(),
});

export const approvalKind: ControlKind<typeof Schema> = {
  schema: Schema,

  describe({ tool, by, quorum = by.length, when }) {
    const who = quorum < by.length ? `${quorum} of ${by.join(", ")}` : listOf(by);
    return `${tool} needs approval by ${who}${when ? ` once ${when.arg} adds up to more than ${when.above}` : ""}`;
  },

  guarantees: ({ by, quorum = by.length, when }) => [{ is: "reviewed", by, quorum, when }],
  permits: ({ when }, { call, tool }) => when === undefined || amountsIn(call.args, when.arg, tool) !== undefined,

  needsReview({ when }, context) {
    const amounts = when && amountsIn(context.call.args, when.arg, context.tool);
    if (!when || !amounts || amounts.some((amount) => amount < 0)) return true;
    return totalOf([totalSoFar(when, context), ...amounts]) > when.above;
  },

  *problems({ by, quorum = 0, when }, { tool, reviewers }) {
    yield* panelProblems(["by"], by, reviewers);
    if (quorum > by.length) {
      yield {
        path: ["quorum"],
        cause: `A quorum of ${quorum} cannot be met by ${by.length}.`,
        hint: "Lower it, or add reviewers to `by`.",
      };
    }
    if (when) yield* mustBeAmount(["when", "arg"], tool, when.arg);
  },
};

export function* panelProblems(at: Path, by: readonly string[], reviewers: readonly string[]): Generator<Problem> {
  for (const [index, name] of by.entries()) yield* mustBeAmong([...at, index], "reviewer", name, reviewers);
  yield* mustBeDistinct(
    "reviewer",
    by.map((name, index) => [[...at, index], name]),
  );
}
