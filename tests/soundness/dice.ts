import { seededRandom, shuffled } from "../../src/support/seeds.js";

export type Dice = ReturnType<typeof diceFor>;

export function diceFor(seed: unknown) {
  const random = seededRandom(seed);
  const chance = (share: number) => random() < share;
  return {
    chance,
    one: <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)] as T,
    some: <T>(items: readonly T[], share = 0.5): T[] => items.filter(() => chance(share)),
    shuffled: <T>(items: readonly T[]): T[] => shuffled(items, random),
  };
}
