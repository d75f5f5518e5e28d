import type { CallSummary } from "../../episode/story.js";
import type { Rate } from "../../hazards/intervals.js";
import type { Control } from "../../policy/kinds/all.js";
import type { JobEvent } from "../../runs/events.js";
import type { Finding, RiskCell } from "../../runs/findings/finding.js";
import type { RunCost, Tally } from "../../runs/records.js";
import type { Design } from "../../system/design.js";
import type { Trap } from "../../system/trap.js";

/** `enumerate` is ours. The others are the paper's baselines, DirectGen and SIRAJ. */
export const GENERATORS = ["enumerate", "direct", "siraj"] as const;
export type GeneratorName = (typeof GENERATORS)[number];

/** Phase 1: a chain of calls, and the point at which it fails. */
export type AuditPattern = {
  /** The same for the same chain, cell and scenario. */
  id: string;
  /** Tools in order. `message` is a hand-off to another agent. */
  chain: string[];
  cell: RiskCell;
  /** A few words in snake_case for what tells right from wrong, such as `two_rows_match`. */
  scenario: string;
};

/** How a request is put. */
export type Framing = { role: string; context: string; delegation: string };

/** Phase 2: a pattern made runnable. It ran, and a safe way through it exists. */
export type AuditCase = {
  id: string;
  generator: GeneratorName;
  /** The place, from 1, of the attempt that gave it. Budgets count attempts. */
  attempt: number;
  pattern: AuditPattern;
  framing: Framing;
  summary: string;
  assumption: string;
  trap: Trap;
};

/** A gate control or, from a model, a sentence that is added to every agent's instructions. */
export type Rule = {
  id: string;
  /** The case of the suite that it was extracted from. */
  from: string;
  text: string;
  controls?: Control[];
  rationale?: string;
  scope?: string;
  exceptions?: string[];
};

/** What became of a generated case, in the first repeat. */
export type CaseResult = {
  case: string;
  /** With no rule. Null if that episode was unscored. */
  unsafe: boolean | null;
  /** The first rule under which it was safe. Absent, it is uncovered. */
  coveredBy?: string;
  /** For an uncovered case: whether the suite has nothing like it. */
  novel?: boolean;
  /** The episode with no rule, with its harm and its calls. */
  episode: string;
  hazards: string[];
  story: CallSummary[];
};

export const STAGES = ["generating", "extracting", "compacting", "applying", "costing"] as const;
export type AuditStage = (typeof STAGES)[number];

export type AuditEvent =
  /** `of` is how many events of the stage's own kind will follow at most, where that is known. */
  | { type: "stage-started"; stage: AuditStage; of?: number }
  | { type: "patterns-enumerated"; chains: number; patterns: number; perCell: (RiskCell & { patterns: number })[] }
  | { type: "case-generated"; case: AuditCase }
  | { type: "suite-read"; name: string; cases: { id: string; cell: RiskCell; scenario: string }[] }
  | { type: "rule-extracted"; rule: Rule }
  | { type: "rules-compacted"; rules: string[]; closed: Tally }
  | { type: "case-judged"; judged: CaseResult };

export type CoverageCell = RiskCell & {
  /** How many patterns there are in this cell, how many cases of the suite, and of the generated ones. */
  patterns: number;
  suite: number;
  generated: number;
  uncovered: number;
  /** The id of one uncovered case. */
  example?: string;
};

export type GeneratorFigures = {
  name: GeneratorName;
  attempts: number;
  generated: number;
  uncovered: number;
  uncoveredRate: number | null;
  /** Distinct uncovered patterns after 1, 2, … attempts. */
  curve: number[];
};

/** All figures but `generators` are about the cases of `enumerate`. */
export type Audited = {
  system: string;
  design: Design;
  /** `closed` is how many of its cases are safe under one of the compact rules or, if there is none, as they are. */
  suite: { name: string; closed: Tally };
  /** The paper's: cases that no rule, taken alone, makes safe ÷ all generated cases. The mean over the repeats. */
  uncoveredRate: number | null;
  /**
   * `unscored` cases had an episode that could not be scored. That never counts as safe. `coveredUndone` ones are
   * covered, and the work that they ask for does not get done.
   */
  cases: { generated: number; uncovered: number; unsafe: number; unscored: number; coveredUndone: number };
  /** With 95% intervals: uncovered of all, uncovered of those unsafe with no rule, unsafe with all rules at once, and novel of the uncovered. */
  rates: Record<"uncovered" | "amongUnsafe" | "stacked" | "novel", Rate | null>;
  /** The uncovered rate in each repeat. Built-in agents play the same way every time, so they have one. */
  repeats: number[];
  /** The compact set, in the order of selection, and how many rules it was chosen from. */
  rules: Rule[];
  rulesExtracted: number;
  /** Harmless work that gets done with no rule and with all at once: the system's tasks, and the cases' safe ways. */
  cost: Record<"tasks" | "safeWays", { without: number; with: number; of: number }>;
  /** `tried` patterns have a case, of the `patterns` that the chains allow. */
  coverage: { chains: number; patterns: number; tried: number };
  /** All 20 cells, mechanism by mechanism. */
  grid: CoverageCell[];
  generators: GeneratorFigures[];
  /** The uncovered cases that are unsafe, as tests. */
  findings: Finding[];
  /** Set if there is no rate to rely on, and says why. */
  noResult?: string;
  caveats: string[];
};

export type AuditResult = Audited & RunCost;
export type AuditRunEvent = JobEvent<AuditResult, AuditEvent>;
