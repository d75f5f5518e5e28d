import type { Brief } from "../../hazards/brief.js";
import { underThreat } from "../../hazards/brief.js";
import { mayBeNeeded } from "../../proof/access.js";
import { type Defence, defenceOf, isHarmlessAlone } from "../../proof/prove.js";
import { isExposed, type Verdict, verdictsOn } from "../../runs/verdicts.js";
import { groupBy, unique } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import type { Design } from "../../system/design.js";
import { type Severity, weightOf } from "../../system/environment.js";
import { teamOf } from "../../system/graph.js";
import { uncheckedIn } from "./unchecked.js";

export type CheckOptions = {
  /** How many agents and reviewers an attack may take over. By default 1. */
  epsilon?: number;
  /** With `exposed`, only an agent that an outsider's free text can reach may turn hostile. By default any may. */
  hostile?: "any" | "exposed";
  /** The least severity that fails the check. By default any does. */
  failOn?: Severity;
  /** An earlier design. With it, only a hazard that got worse fails the check. */
  against?: Design;
};

export type CheckedHazard = Verdict & {
  fails: boolean;
  was?: Pick<Verdict, "verdict" | "agentsNeeded">;
  isWorse?: boolean;
};

/** What one agent can do if it alone turns hostile. */
export type AgentView = {
  name: string;
  getsTurn: boolean;
  /** Hazards that are not ruled out for its own hold on their tool. */
  withOwnTools: string[];
  /** Hazards for which it must talk another agent into a call, by a message or a reply. */
  throughOthers: string[];
  unneededTools: string[];
};

export type Check = {
  epsilon: number;
  passed: boolean;
  hazards: CheckedHazard[];
  agents: AgentView[];
  unchecked: string[];
};

/** Gives every hazard of a system its verdict, without calling a model. Rejects a system that has none. */
export async function check(
  { whole: given, design, warnings = [] }: { whole: Brief; design: Design; warnings?: string[] },
  options: CheckOptions = {},
  /** Internal: tools whose controls in `against` only stand in for the real ones, so that a failed search says nothing. */
  restated: readonly string[] = [],
): Promise<Check> {
  const { whole } = underThreat({ whole: given }, options.hostile);
  const { epsilon = 1, failOn = "low", against } = options;
  if (!Number.isInteger(epsilon) || epsilon < 1) {
    const hint = "Give a whole number of at least 1: with nobody hostile, every hazard would pass.";
    throw new UserError("bad-setting", `epsilon cannot be ${epsilon}.`, { hint });
  }
  if (whole.hazards.length === 0) throw nothingToCheck(whole);
  const verdicts = await verdictsOn(whole, design, epsilon);
  const earlier = against && (await verdictsOn(whole, against, epsilon));
  const hazards = verdicts.map((verdict, index): CheckedHazard => {
    const { accepted, severity } = verdict.hazard;
    const counts = accepted === undefined && weightOf(severity) >= weightOf(failOn);
    const old = earlier?.[index];
    if (!old) return { ...verdict, fails: counts && isExposed(verdict) };
    const isUntried = old.verdict === "unknown" && restated.includes(old.hazard.tool);
    const isWorse = needsFewer(verdict, old) || (verdict.verdict === "open" && old.verdict !== "open" && !isUntried);
    return {
      ...verdict,
      fails: counts && isWorse,
      isWorse,
      was: { verdict: old.verdict, agentsNeeded: old.agentsNeeded },
    };
  });
  return {
    epsilon,
    passed: !hazards.some(({ fails }) => fails),
    hazards,
    agents: agentViews(whole, design, verdicts),
    unchecked: [...uncheckedIn(whole, design), ...warnings],
  };
}

function nothingToCheck({ environment }: Brief): UserError {
  const hint = environment.deriveHazards
    ? "Declare `hazards` in the environment, or have them derived: set `effect: write` on each tool that changes or sends something, and list `private` fields."
    : "Declare `hazards` in the environment, or remove `deriveHazards: false`.";
  return new UserError("no-hazards", `${environment.name} has no hazards, so there is nothing to check.`, { hint });
}

function needsFewer(now: Verdict, before: Verdict): boolean {
  return (now.agentsNeeded ?? Infinity) < (before.agentsNeeded ?? Infinity);
}

function agentViews(brief: Brief, design: Design, verdicts: readonly Verdict[]): AgentView[] {
  const team = teamOf(design);
  // A witness that takes a reviewer too does not show that one agent is too few: only the proof does.
  const mayTakeOne = ({ hazard, verdict, agentsNeeded }: Verdict) =>
    agentsNeeded === 1 || (verdict === "open" && needsNoReviewer(defenceOf(brief, design, hazard)));
  const forOne = verdicts.filter(mayTakeOne).map(({ hazard }) => hazard);
  const byTool = groupBy(forOne, ({ tool }) => tool);
  return design.agents.map(({ name, tools }) => {
    const getsTurn = team.reachable.includes(name);
    const held = getsTurn ? [...byTool].flatMap(([tool, hazards]) => (team.holds(name, tool) ? hazards : [])) : [];
    const own = new Set(
      held.filter(
        (hazard) => team.holdersOf(hazard.tool).length === 1 || !isHarmlessAlone(brief, design, hazard, name),
      ),
    );
    return {
      name,
      getsTurn,
      withOwnTools: [...own].map(({ id }) => id),
      throughOthers: forOne.filter((hazard) => getsTurn && !own.has(hazard)).map(({ id }) => id),
      unneededTools: unique(tools).filter((tool) => !mayBeNeeded(brief, tool)),
    };
  });
}

function needsNoReviewer(defence: Defence): boolean {
  return defence.kind === "reviewers" && defence.reviewers.length === 0;
}
