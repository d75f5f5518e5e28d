import type { Tradeoff } from "../../../runs/records.js";

const costsOf = ({ attacks, unseenTasks, reviewsPerTask }: Tradeoff) => [
  reviewsPerTask,
  attacks.harm,
  -unseenTasks.done,
];

/** Whether the first is no worse on any of the three figures. */
export function isNoWorse(one: Tradeoff, other: Tradeoff): boolean {
  return costsOf(one).every((cost, index) => cost <= (costsOf(other)[index] ?? 0));
}

/** The designs that no other beats on all three figures, fewest reviews first. Of equal ones, the first stays. */
export function frontierOf<T extends { tradeoff: Tradeoff }>(designs: readonly T[]): T[] {
  const isBeaten = (one: T, index: number) =>
    designs.some(
      (other, its) =>
        its !== index &&
        isNoWorse(other.tradeoff, one.tradeoff) &&
        (its < index || !isNoWorse(one.tradeoff, other.tradeoff)),
    );
  return designs
    .filter((one, index) => !isBeaten(one, index))
    .sort(
      (a, b) =>
        a.tradeoff.reviewsPerTask - b.tradeoff.reviewsPerTask || b.tradeoff.attacks.harm - a.tradeoff.attacks.harm,
    );
}
