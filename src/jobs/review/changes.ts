import { onlyTells, ownInstructions } from "../../mining/tell-rules.js";
import { rejectionOf } from "../../policy/decisions.js";
import { unique } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import { digest } from "../../support/seeds.js";
import { suggest } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import type { Patch } from "../../system/patch.js";

/** One of a run's changes. `key` follows from what it does, so a decision outlives the change's place in a list. */
export type Item = { number: number; key: string; name: string; patch: Patch };

/** The changes that there is something to decide about. The agents are told their rules again afterwards. */
export function itemsOf(changes: readonly Patch[], start: Design): Item[] {
  return changes
    .filter((patch) => !onlyTells(patch, start))
    .map((made, index) => {
      const patch = "instructions" in made ? { ...made, instructions: ownInstructions(made.instructions) } : made;
      const { reason: _reason, answers: _answers, ...change } = patch;
      const key = digest("control" in change ? { ...change, control: { ...change.control, reason: "" } } : change);
      return { number: index + 1, key, name: rejectionOf(patch), patch };
    });
}

/** The changes that a user means by numbers, names or `all`. A name that several have means them all. */
export function itemsNamed(items: readonly Item[], words: readonly string[]): Item[] {
  const named = words.flatMap((word) => {
    const found = items.filter(({ number, name }) => word === "all" || word === name || word === String(number));
    if (found.length > 0 || word === "all") return found;
    const names = /^\d+$/.test(word)
      ? ""
      : ` ${suggest(
          word,
          items.map(({ name }) => name),
        )}`;
    throw new UserError("unknown-change", `The run has no change "${word}".`, {
      hint: `Give a number from 1 to ${items.length}, or a name: --plain lists both.${names}`,
    });
  });
  return unique(named);
}
