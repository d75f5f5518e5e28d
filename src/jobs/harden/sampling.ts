import type { Settings } from "../../runs/settings.js";
import { sum } from "../../support/collections.js";

type Mix = Pick<Settings, "lambda" | "gamma">;

/** P(i) = λ/n + (1 − λ) · exp(γ(rᵢ − r_max)) / Σⱼ exp(γ(rⱼ − r_max)) */
export function parentOdds(scores: readonly number[], { lambda, gamma }: Mix): number[] {
  const best = Math.max(...scores);
  const weights = scores.map((score) => Math.exp(gamma * (score - best)));
  const total = sum(weights);
  return weights.map((weight) => lambda / scores.length + ((1 - lambda) * weight) / total);
}

/** Picks by `parentOdds`, given a draw from 0 up to 1. */
export function sampleParent<T>(
  designs: readonly T[],
  scoreOf: (design: T) => number,
  mix: Mix,
  draw: number,
): T | undefined {
  let reached = 0;
  const index = parentOdds(designs.map(scoreOf), mix).findIndex((odds) => {
    reached += odds;
    return draw < reached;
  });
  return designs.at(index);
}
