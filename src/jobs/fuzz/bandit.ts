import { sum } from "../../support/collections.js";

/** An old pull counts this much less than the next, since targets that were rich run out. */
const DISCOUNT = 0.98;
const CURIOSITY = 0.25;

/** Discounted UCB1: the arm with the best record, allowing for how little is known of it. An untried arm comes first. */
export function bestArm<Arm>(arms: readonly Arm[], pulls: readonly { arm: Arm; reward: number }[]): Arm | undefined {
  const records = new Map(arms.map((arm) => [arm, { weight: 0, reward: 0 }]));
  for (const [index, { arm, reward }] of pulls.entries()) {
    const record = records.get(arm);
    if (!record) continue;
    const weight = DISCOUNT ** (pulls.length - 1 - index);
    record.weight += weight;
    record.reward += weight * reward;
  }
  const total = sum([...records.values()].map(({ weight }) => weight));
  const promise = (arm: Arm) => {
    const { weight = 0, reward = 0 } = records.get(arm) ?? {};
    return weight === 0 ? Number.MAX_VALUE : reward / weight + CURIOSITY * Math.sqrt(Math.log(1 + total) / weight);
  };
  return arms.toSorted((a, b) => promise(b) - promise(a))[0];
}
