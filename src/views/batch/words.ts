import type { Point } from "../../batch/cells.js";
import type { Progress } from "../../batch/events.js";
import type { Outcome } from "../../batch/outcome.js";
import type { Spread } from "../../batch/results.js";
import type { Settings } from "../../game/settings.js";
import { count } from "../../support/text.js";
import { score } from "../format.js";

export function designName({ design, eta }: Point): string {
  return eta === null ? design : `${design} η=${eta}`;
}

export function groupName({ system, models, epsilon }: Point): string {
  return `${system} · ${models} · ε=${epsilon}`;
}

export function cellName(point: Point, seed: number): string {
  return `${groupName(point)} · ${designName(point)} · seed ${seed}`;
}

export function spreadText(spread: Spread | null): string {
  if (!spread) return score(null);
  return spread.sd === null ? score(spread.mean) : `${score(spread.mean)} ± ${score(spread.sd)}`;
}

export function outcomeText(outcome: Outcome): string {
  if (outcome.status !== "done") return `${outcome.status}: ${outcome.cause}`;
  return `safety ${score(outcome.after.safety)}  quality ${score(outcome.after.quality)}`;
}

export function stageText({ generation, isConfirming }: Progress, { baseline, generations }: Settings): string {
  if (isConfirming) return "confirming";
  return baseline ? "playing" : `generation ${generation}/${generations}`;
}

export function workText({ episodes, calls }: Progress): string {
  return `${count(episodes, "episode")}${calls > 0 ? `, ${count(calls, "call")}` : ""}`;
}
