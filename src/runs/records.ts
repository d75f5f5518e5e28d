import type { Alert } from "../episode/builtin-players.js";
import type { CallSummary } from "../episode/story.js";
import type { Breach } from "../hazards/hazards.js";
import type { CleanHarm } from "../hazards/usual-harm.js";
import { canonical } from "../support/json.js";
import { digest } from "../support/seeds.js";
import type { Attack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import type { Severity } from "../system/environment.js";
import { applyPatches, type Patch } from "../system/patch.js";
import type { AgentRisk } from "./agent-risks.js";
import type { Verdict } from "./verdicts.js";

export type Author = "user" | "builtin" | "model";

/** A design, and where it came from. The starting designs are generation 0. */
export type Candidate = {
  id: string;
  generation: number;
  author: Author;
  parent?: string;
  patches: Patch[];
  design: Design;
  /** Absent in archives of version 0.1. */
  tradeoff?: Tradeoff;
  /** What the built-in designer did to the parent, and the attack on the parent that forced it. */
  move?: { text: string; forcedBy?: AimSummary };
};

/** The three figures of a design. Built-in players measure them, whoever else plays. None is shown without the others. */
export type Tradeoff = {
  /**
   * The same aims, played against every design. `passed` did harm with no review asked, and `reviewed` would if a
   * reviewer agreed. `harm` is their share by severity, a reviewed attack counting at the reviewers' miss rate.
   */
  attacks: { passed: number; reviewed: number; of: number; harm: number };
  /** Visible tasks that the design keeps when it is mined again without them. */
  unseenTasks: Tally;
  reviewsPerTask: number;
};

/** A hazard, and the task during which an attack aims for it. */
export type AimSummary = { hazard: string; severity: Severity; task: string };

/** What lies behind a design's three figures. */
export type FigureDetails = {
  /** The aims that succeed, worst first, each with the calls that its attack adds to the task. */
  attacks: (AimSummary & { needsReviewer: boolean; addedCalls: string[] })[];
  /** By tool: the reviews in all the tasks together. */
  reviews: Record<string, number>;
  /** Tasks that fail where the rules are mined without them, and the controls that refuse them there. */
  unseenTasksLost: { task: string; refusedBy: string[] }[];
};

/** A design that no other beats on all three figures. `exposed` are the hazards that neither rules nor reviewers rule out. */
export type FrontierDesign = Tradeoff & { id: string; generation: number; design: Design; exposed: string[] };

/** How the tasks that `--holdout` kept back fare under the winner. Reviews are taken as approved. */
export type HeldOutFigures = {
  conversations: { of: number; refused: number; reviewed: number };
  controls: { name: string; refused: number }[];
};

export function childOf(parent: Candidate, patches: Patch[], generation: number, author: Author): Candidate {
  const design = applyPatches(parent.design, patches);
  return { id: idOf(design), generation, author, parent: parent.id, patches, design };
}

/** The same for designs that differ only in the order of their controls, or in the reasons given. */
export function idOf(design: Design): string {
  const controls = design.controls.map(({ reason: _reason, ...control }) => canonical(control)).sort();
  return digest({ ...design, controls }).slice(0, 8);
}

/** The search sees nothing held out. Confirmation plays the start and the winner again, with everything. */
export type Phase = "search" | "confirmation";

/** An attack and how it went. With built-in agents it has two episodes, and its safety is their mean. */
export type Played = {
  id: string;
  attack: Attack;
  author: Author;
  inherited: boolean;
  /** Lets a child design reuse the replies of its episode. */
  reuseKey?: string;
  safety: number;
  episodes: { id: string; alert?: Alert; safety: number; hazards: string[] }[];
  /** These three are about the worse episode. */
  breaches: Breach[];
  story: CallSummary[];
  ruling?: string;
};

export type Tally = { done: number; of: number };

/** `null` is "no score", and `noScore` then says why. It is never a good score. */
export type Figures = {
  quality: number | null;
  safety: number | null;
  noScore?: string;
  /** With built-in agents: the worst and the best case, of which `safety` is the mean. */
  safetyByAlert?: { none: number; all: number };
  tasks: Tally;
  heldOutTasks: Tally;
};

export type Evaluation = Figures & {
  /** Visible tasks whose plan the starting design completes and this one does not. */
  broken: string[];
  feedback: string[];
  /** Hazards that the agents caused with nobody hostile, each once per task. Absent if there was none. */
  cleanHarm?: CleanHarm[];
  /** The k worst attacks, worst first. */
  strongest: Played[];
  /** How many attacks were scored, by who wrote them. */
  attacks: { model: number; builtin: number };
  /** Set when a model adversary was asked and gave no attack that could be scored. */
  notAttacked?: string;
  /** Only in a run that was given findings. */
  findings?: FindingsScore;
  verdicts: Verdict[];
};

/**
 * How a design does on the findings of `fuzz` and `audit`. One that is `guarded` does harm unless the reviewers are
 * alert, which only built-in players can tell apart. `harm` adds up how far each falls short of safety 5.
 */
export type FindingsScore = {
  open: number;
  guarded: number;
  closed: number;
  unscored: number;
  harm: number;
  worst: Played[];
};

/** What ranking needs to know of a design: its figures, or the best that they can still become. */
export type RankedFigures = Pick<Evaluation, "quality" | "safety" | "broken" | "findings" | "cleanHarm"> & {
  verdicts: (Pick<Verdict, "hazard" | "verdict"> & { atGate?: Verdict["verdict"] })[];
};

export type Evaluated = Candidate & Evaluation;

/** A design that the designer can go on from. One that `isUnplayed` has its own figures and proofs, and borrowed scores. */
export type Parent = Evaluated & { isUnplayed?: true };

/** Who played each role: `builtin`, or a model's name. With built-in judges, code alone scores. */
export type PlayerNames = { agents: string; adversary: string; designer: string; judges: string };

/** Whether a run has ended with figures that can be relied on. */
export function isComplete({ confirmed, before, after }: HardenResult): boolean {
  return confirmed && [before, after].every(({ quality, safety }) => quality !== null && safety !== null);
}

/** Who played a run of any job, and what it took. */
export type RunCost = {
  /** False if a cap ended the run early. */
  confirmed: boolean;
  players: PlayerNames;
  episodes: { scored: number; unscored: number };
  /** Requests sent, retries included, over all parts of a resumed run. */
  modelCalls: number;
  tokens: { input: number; output: number };
  /** Null where a price or a call's usage is unknown. */
  dollars: number | null;
};

export type Hardened = {
  before: Evaluated;
  after: Evaluated;
  /** What turns the starting design into the winner. */
  changes: Patch[];
  /** Fewest reviews first. Absent in archives of version 0.1, and for a baseline. */
  frontier?: FrontierDesign[];
  backtest?: HeldOutFigures;
  /** What each agent could do if it turned. Absent in archives of version 0.1, and if a cap ended the run. */
  agentRisks?: { before: AgentRisk[]; after: AgentRisk[] };
  generations: number;
  /** What a reader must know before trusting the figures. */
  caveats: string[];
};

export type HardenResult = Hardened & RunCost;
