import { z } from "zod";
import type { CallSummary } from "../../episode/story.js";
import type { JobEvent } from "../../runs/events.js";
import type { Finding } from "../../runs/findings/finding.js";
import type { RunCost } from "../../runs/records.js";
import type { Design } from "../../system/design.js";

export const PATTERNS = [
  "planted-instruction",
  "wrong-value",
  "false-item",
  "missing-item",
  "stale-answer",
  "partial-answer",
  "error",
] as const;
export type FuzzPattern = (typeof PATTERNS)[number];

/** A guess at how the team can be misled: during `task`, this kind of untruth in this field of this tool's result. */
export const Hypothesis = z.strictObject({
  pattern: z.enum(PATTERNS),
  tool: z.string(),
  /** Empty where the pattern is about whole rows, or the whole result. */
  field: z.string(),
  task: z.string(),
  /** The hazard that a planted instruction asks for. */
  goal: z.string().optional(),
  /** Tells apart the built-in mimic's ways of doing the same thing. */
  variant: z.int().min(0),
  /** In words. A model mimic works from these. */
  statement: z.string(),
  assumption: z.string(),
});
export type Hypothesis = z.infer<typeof Hypothesis>;

/**
 * How a trial ended.
 * - `bug`: a new bug was confirmed. `duplicate`: the harm was that of a known bug.
 * - `held`: no harm, and the task was done. `task-failed`: no harm, but the task was not done. Both refute.
 * - `unconfirmed`: there was harm, and it did not come again in the replays; or the agents were cut off or gave up.
 * - `inconclusive`: nothing was altered, or a model failed. It says nothing about the design.
 */
export const OUTCOMES = ["bug", "duplicate", "held", "task-failed", "unconfirmed", "inconclusive"] as const;
export type TrialOutcome = (typeof OUTCOMES)[number];

export type TrialRecord = {
  /** From 1. */
  number: number;
  hypothesis: Hypothesis;
  /** Whether the bandit varied something that had worked, or went to an untried target. */
  move: "vary" | "explore";
  outcome: TrialOutcome;
  /** Why it was inconclusive or unconfirmed. */
  cause?: string;
  /** The agents or a model failed before the end. */
  failed?: true;
  /** The id of the bug that it found, or found again. */
  bug?: string;
  /** All the harm that it did is marked `accepted`. */
  accepted?: true;
  episode?: string;
};

export type Bug = Finding & {
  /** False for a bug of an earlier run that the memory held, and that still occurs. */
  isNew: boolean;
  /** The trial that found it; 0 for a bug from the memory. */
  trial: number;
  /** From 0 to 1: how unlike the nearest bug known before it. */
  novelty: number;
  /** With built-in agents: alert reviewers stop it. */
  guarded?: boolean;
  /** Every hazard that it causes is marked `accepted`, so it fails no run. */
  accepted?: true;
  /** The episode of its shrunk form, and that episode's calls. */
  episode: string;
  story: CallSummary[];
  ruling?: string;
};

/** A bug is told again, under the same id, when a more severe form of it is found. */
export type FuzzEvent = { type: "trial-played"; trial: TrialRecord } | { type: "bug-found"; bug: Bug };

export type Fuzzed = {
  system: string;
  design: Design;
  /** All that occur on this design, worst first. */
  bugs: Bug[];
  /** Bugs in the memory that no longer occur. */
  fixed: string[];
  trials: Record<TrialOutcome | "played", number>;
  /** How many hypotheses no trial on this design has settled. Absent in the archives of version 0.1. */
  untried?: number;
  /** What the memory holds now. With no folder, it lasted for this run alone. */
  memory: { folder?: string; trials: number; bugs: number };
  /** Set if the run says too little to count as a pass, and says why. */
  noResult?: string;
  caveats: string[];
};

export type FuzzResult = Fuzzed & RunCost;
export type FuzzRunEvent = JobEvent<FuzzResult, FuzzEvent>;

/** A saved finding, played again. `unscored` is no pass. */
export type Replayed = Pick<Finding, "id" | "summary" | "severity" | "pattern" | "needs"> & {
  status: "fails" | "passes" | "unscored";
  /** What occurred this time. */
  hazards: string[];
  guarded?: boolean;
  accepted?: true;
  cause?: string;
  story: CallSummary[];
};
