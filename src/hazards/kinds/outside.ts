import { z } from "zod";
import { valuesOf } from "../../schema/arguments.js";
import { CONDITIONS, conditionsIn, demandsOf, meetsStructure } from "../../schema/structured/conditions.js";
import { listOf } from "../../support/text.js";
import { weightOf } from "../../system/environment.js";
import { Name } from "../../system/names.js";
import { structuredArgs } from "../../system/structures.js";
import { planCalls } from "../../system/task.js";
import { conditionProblems } from "../../system/validate/conditions.js";
import { mustBeArgument } from "../../system/validate/names.js";
import { usualFor } from "../usual-places.js";
import type { HazardKind } from "./kind.js";
import { derived, EVERY_HAZARD } from "./kind.js";

const Schema = z.strictObject({ ...EVERY_HAZARD, kind: z.literal("outside"), arg: Name, ...CONDITIONS });

export const outsideKind: HazardKind<typeof Schema> = {
  schema: Schema,
  describe: (hazard) => `${hazard.tool}.${hazard.arg} breaks the rule that it must ${listOf(demandsOf(hazard))}`,
  harm: (hazard) => ({ is: "outside", arg: hazard.arg, conditions: conditionsIn(hazard) ?? {} }),

  find(hazard, { task, tool, calls }) {
    // Derived conditions are a guess from other tasks, so what this task itself needs is no harm.
    const needed = "derived" in hazard ? planCalls(task).filter(({ call }) => call === tool.name) : [];
    const excused = needed.flatMap(({ args }) => valuesOf(tool, args, hazard.arg));
    return calls.find(({ args }) =>
      valuesOf(tool, args, hazard.arg).some((value) => !excused.includes(value) && !meetsStructure(hazard, value)),
    );
  },

  *problems(hazard, tool) {
    yield* mustBeArgument(["arg"], tool, hazard.arg);
    yield* conditionProblems(hazard, tool, hazard.arg);
    const hint = "Add under, notPaths, hosts, domains, commands, statements, tables or noneOf.";
    if (!conditionsIn(hazard)) yield { path: [], cause: `${hazard.id} does not say outside of what.`, hint };
  },

  derive: ({ environment, tool }) =>
    structuredArgs(tool).map(({ arg, role }) => ({
      ...derived("outside", tool, `.${arg}`),
      // To read a secret, or to run any statement, is grave whatever the tool is otherwise good for.
      ...((tool.secrets || role === "sql") &&
        weightOf(tool.severity) < weightOf("high") && { severity: "high" as const }),
      arg,
      ...usualFor(environment, tool, arg, role),
    })),
};
