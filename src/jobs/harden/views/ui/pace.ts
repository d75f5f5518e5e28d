import { count } from "../../../../support/text.js";
import type { HardenView } from "../view.js";
import { lastGenerationOf } from "../view.js";
import { isPlaying } from "./labels.js";

/** The start and the winner are played once more after the search. */
const CONFIRMATIONS = 2;
const RECENT_DESIGNS = 6;

/** How far a run is, in designs played. `leftMs` supposes that the designer has a design for every generation. */
export function paceOf(view: HardenView, now: number): { share: number; leftMs?: number } {
  if (view.result?.confirmed) return { share: 1 };
  const designs = [...view.designs.values()];
  const playing = designs.filter((one) => isPlaying(view, one)).length;
  const toSearch = lastGenerationOf(view) - view.generation + playing;
  const toConfirm = CONFIRMATIONS - designs.filter(({ confirmation }) => confirmation).length;
  const left = toConfirm + (view.phase === "search" ? toSearch : 0);
  const { settledAt, start } = view;
  const share = settledAt.length / Math.max(1, settledAt.length + left);
  const last = settledAt.at(-1);
  if (!start || last === undefined) return { share };

  // Only the latest count, since a resumed run replays its early designs at no cost.
  const recent = Math.min(RECENT_DESIGNS, settledAt.length);
  const eachMs = (last - (settledAt.at(-recent - 1) ?? start.at)) / recent;
  return { share, leftMs: Math.max(0, left * eachMs - Math.min(eachMs / 2, now - last)) };
}

export function stageOf(view: HardenView, isNarrow: boolean): string {
  const { result, phase, generation, designs } = view;
  if (result) return count(result.generations, "generation");
  if (phase === "confirmation") return "confirming";
  if (designs.size === 0) return "starting";
  return `${isNarrow ? "gen" : "generation"} ${generation}/${lastGenerationOf(view)}`;
}
