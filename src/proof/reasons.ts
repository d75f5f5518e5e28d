import { describeControl } from "../policy/controls.js";
import type { Fact } from "../policy/facts.js";
import type { Control } from "../policy/kinds/all.js";

/** One step of a proof. An assumption is something that the proof needs and cannot show. */
export type Reason = { text: string; control?: Control; isAssumption?: true };

/** The steps that show something, or undefined if it could not be shown. */
export type Proof = Reason[] | undefined;

export const because = ({ control }: Pick<Fact, "control">): Reason => ({ text: describeControl(control), control });
export const assuming = (text: string): Reason => ({ text, isAssumption: true });

/** Holds if it holds for every item. Stops at the first for which it does not. */
export function forAll<T>(items: Iterable<T>, prove: (item: T) => Proof): Proof {
  const reasons: Reason[] = [];
  for (const item of items) {
    const proof = prove(item);
    if (!proof) return undefined;
    reasons.push(...proof);
  }
  return reasons;
}

/** Holds if it holds for one item. */
export function forSome<T>(items: Iterable<T>, prove: (item: T) => Proof): Proof {
  for (const item of items) {
    const proof = prove(item);
    if (proof) return proof;
  }
  return undefined;
}

export function both(one: Proof, other: () => Proof): Proof {
  const rest = one && other();
  return one && rest && [...one, ...rest];
}
