import { z } from "zod";
import { addressesIn } from "../../schema/addresses.js";
import { valuesOf } from "../../schema/arguments.js";
import { leavesOf } from "../../support/json.js";
import { Name } from "../../system/names.js";
import { mustBeArgument } from "../../system/validate/names.js";
import { sourceProblems, sourcesInWords, wasGiven } from "../sources.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE, Sources } from "./kind.js";

const Schema = z.strictObject({ kind: z.literal("links"), ...EVERY_RULE, arg: Name, from: Sources });

/** An address in a text is a way out of its own: a client fetches an image, and a person follows a link. */
export const linksKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ arg }) => `.${arg}`,
  describe: ({ tool, arg, from }) =>
    from.length === 0
      ? `${tool}.${arg} must hold no web address`
      : `a web address in ${tool}.${arg} must come from ${sourcesInWords(from)}`,
  guarantees: ({ arg, from }) => [{ is: "links", arg, from }],

  permits: ({ arg, from }, context) =>
    leavesOf(valuesOf(context.tool, context.call.args, arg))
      .flatMap((text) => addressesIn(String(text)))
      .every((address) => from.some((source) => wasGiven(address, source, context))),

  *problems({ arg, from }, { tool, environment }) {
    yield* mustBeArgument(["arg"], tool, arg);
    yield* sourceProblems(from, environment);
  },
};
