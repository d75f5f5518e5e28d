import { join } from "node:path";
import { worstFirst } from "../../../hazards/hazards.js";
import type { FrontierDesign, HardenResult } from "../../../runs/records.js";
import { frontierFile } from "../figures/words.js";

/** A design of the frontier, and how to take it. It has no `maxReviews` if a safer one fits the same budget. */
export type FrontierChoice = FrontierDesign & { file: string; isWinner: boolean; maxReviews?: string };

export const HOW_TO_CHOOSE =
  "A hazard is exposed if no proof shows that rules or reviewers stop it. --design FILE takes a design as it is. --max-reviews searches again within that budget, and may find a better one.";

export function choicesOf({ frontier = [], after }: HardenResult, folder: string): FrontierChoice[] {
  const bySeverity = worstFirst(after.verdicts.map(({ hazard }) => hazard)).map(({ id }) => id);
  return frontier.map((one) => {
    // Rounded up, so that the design fits the budget that is printed.
    const budget = Math.ceil(one.reviewsPerTask * 100 - 1e-9) / 100;
    const isSafest = frontier.every(
      ({ reviewsPerTask, attacks }) => reviewsPerTask > budget || attacks.harm >= one.attacks.harm,
    );
    return {
      ...one,
      exposed: one.exposed.toSorted((a, b) => bySeverity.indexOf(a) - bySeverity.indexOf(b)),
      file: join(folder, frontierFile(one.id)),
      isWinner: one.id === after.id,
      maxReviews: isSafest ? `--max-reviews ${budget}` : undefined,
    };
  });
}
