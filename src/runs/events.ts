import type { Alert } from "../episode/builtin-players.js";
import type { Episode } from "../episode/transcript.js";
import type { Hazard } from "../hazards/kinds/all.js";
import type { QualityScore, SafetyScore } from "../hazards/score.js";
import type { Usage } from "../models/model.js";
import type { Attack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import type { Candidate, Evaluation, HardenResult, Phase, Played, PlayerNames } from "./records.js";
import type { Settings } from "./settings.js";
import type { Verdict } from "./verdicts.js";

export const ARCHIVE_FORMAT = 1;

export type VerdictLine = Pick<Verdict, "verdict" | "agentsNeeded"> & { id: string };
export type Scores = Omit<Evaluation, "verdicts"> & { verdicts: VerdictLine[] };

export type EpisodeRecord = {
  id: string;
  design: string;
  phase: Phase;
  alert?: Alert;
  attack?: Attack;
  episode: Episode;
};

/** What happens in every job. */
export type CommonEvent =
  | {
      type: "run-started";
      format: typeof ARCHIVE_FORMAT;
      job: string;
      /** The system and the design file as the user named them. */
      source: { system: string; design?: string };
      settings: Settings;
      players: PlayerNames;
      environment: Environment;
      design: Design;
      hazards: readonly Hazard[];
    }
  | { type: "episode-played"; record: EpisodeRecord; score: QualityScore | SafetyScore }
  | { type: "model-called"; model: string; usage: Usage /** Absent where the price is unknown. */; dollars?: number }
  | { type: "model-retried"; model: string; cause: string }
  | { type: "notice"; text: string }
  | { type: "run-stopped"; cause: string };

/** Everything that happens in a run of one job. The archive stores these, and every display folds them. */
export type JobEvent<HardenResult, Own> = CommonEvent | Own | { type: "run-finished"; result: HardenResult };

export type GameEvent =
  | { type: "design-proposed"; candidate: Candidate }
  | { type: "design-dropped"; design: string; cause: string }
  | { type: "proposal-failed"; generation: number; parent: string; cause: string }
  | { type: "attack-played"; design: string; phase: Phase; played: Played }
  | { type: "design-scored"; design: string; phase: Phase; scores: Scores; objective: number | null; leader?: string };

export type RunEvent = JobEvent<HardenResult, GameEvent>;

export type Emit = (event: RunEvent) => void;

export function scoresOf({ verdicts, ...figures }: Evaluation): Scores {
  return {
    ...figures,
    verdicts: verdicts.map(({ hazard, verdict, agentsNeeded }) => ({ id: hazard.id, verdict, agentsNeeded })),
  };
}
