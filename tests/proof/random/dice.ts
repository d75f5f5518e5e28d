import fc from "fast-check";

const ROLLS_PER_CASE = 2000;

/** All the randomness of one case, drawn by fast-check so that a seed replays it. */
export const anyRolls = fc
  .uint16Array({ minLength: ROLLS_PER_CASE, maxLength: ROLLS_PER_CASE })
  .map((rolls) => ({ rolls, [fc.toStringMethod]: () => "(the case is in the error below)" }));

export type Dice = ReturnType<typeof diceFrom>;

export function diceFrom(rolls: Uint16Array) {
  let used = 0;
  const below = (bound: number) => (rolls[used++ % rolls.length] ?? 0) % bound;
  const chance = (share: number) => below(100) < share * 100;
  return {
    chance,
    pick: <T>(items: readonly T[]): T => items[below(Math.max(1, items.length))] as T,
    some: <T>(items: readonly T[], share: number): T[] => items.filter(() => chance(share)),
    times: <T>(least: number, most: number, make: (index: number) => T): T[] =>
      Array.from({ length: least + below(most - least + 1) }, (_, index) => make(index)),
    /** To be spread into an object. */
    maybe: <T extends object>(share: number, make: () => T): T | undefined => (chance(share) ? make() : undefined),
  };
}
