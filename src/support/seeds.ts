import { createHash } from "node:crypto";
import { canonical } from "./json.js";

/** An id made from content: the same content has the same id in every run. */
export function digest(content: unknown): string {
  return createHash("sha256").update(canonical(content)).digest("hex").slice(0, 12);
}

/** Gives numbers from 0 up to, but not including, 1. */
export type Random = () => number;

/** A stream that depends on `content` alone, so the order in which work happens cannot reshuffle it. */
export function seededRandom(content: unknown): Random {
  const seed = canonical(content);
  let drawn = 0;
  return () => createHash("sha256").update(`${drawn++}:${seed}`).digest().readUIntBE(0, 6) / 2 ** 48;
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

export function pick<T>(items: readonly T[], random: Random): T | undefined {
  return items[Math.floor(random() * items.length)];
}
