import { stemmer } from "stemmer";
import { z } from "zod";
import { memoize, unique } from "../../support/collections.js";
import { own } from "../../support/json.js";
import { mustBeAmong } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import { wordsIn } from "../../system/roles.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE, incomplete } from "./kind.js";

const Schema = z.strictObject({
  kind: z.literal("scope"),
  ...EVERY_RULE,
  by: Name.optional().describe("The reviewer whose model plans. With no model, `words` decide."),
  words: z.array(Name).optional().describe("A turn that has one of these words, in any form, calls for the tool"),
  calls: z.int().min(1).optional().describe("The calls that such a turn allows; by default 1"),
});

export const scopeKind: ControlKind<typeof Schema> = {
  schema: Schema,
  describe: ({ tool }) => `${tool} must be called for by the user's own words`,
  guarantees: () => [{ is: "inScope" }],

  permits(control, { call, history }) {
    const { by, words = [], calls = 1 } = control;
    const planned = by === undefined ? undefined : history.scopeBy(by);
    const learned = history.index(
      control,
      history.turns,
      () => ({ calls: 0 }),
      (allowed, { text }) => {
        const stems = stemsIn(text);
        if (words.some((word) => stemsIn(word).every((stem) => stems.includes(stem)))) allowed.calls += calls;
      },
    );
    return history.callsOf(call.tool).length < (planned ? (own(planned, call.tool) ?? 0) : learned.calls);
  },

  *problems(control, { reviewers }) {
    const { by, words } = control;
    if (by !== undefined) yield* mustBeAmong(["by"], "reviewer", by, reviewers);
    else if (!words) yield incomplete(control, "Give `words`, or name a planner in `by`.");
    for (const [index, word] of (words ?? []).entries())
      if (stemsIn(word).length === 0)
        yield { path: ["words", index], cause: `"${word}" is no word.`, hint: "Remove it." };
  },
};

/** The words of a text without their endings, so that "cancelled" calls for what "cancel" does. */
export const stemsIn = memoize((text: string): string[] => unique(wordsIn(text).map(stemmer)), 5000);
