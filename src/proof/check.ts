import type { Brief } from "../scoring/brief.js";
import { unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { type Severity, weightOf } from "../system/environment.js";
import { teamOf } from "../system/graph.js";
import { mayBeNeeded } from "./access.js";
import { isHarmlessAlone } from "./prove.js";
import { isExposed, type Verdict, verdictsOn } from "./verdicts.js";

export type CheckOptions = {
  /** How many agents and reviewers an attack may take over. By default 1. */
  epsilon?: number;
  /** The least severity that fails the check. By default any does. */
  failOn?: Severity;
  /** An earlier design. With it, only a hazard that got worse fails the check. */
  against?: Design;
};

export type Finding = Verdict & { fails: boolean; was?: Pick<Verdict, "verdict" | "agentsNeeded">; isWorse?: boolean };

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

export type Check = { epsilon: number; passed: boolean; findings: Finding[]; agents: AgentView[] };

/** Gives every hazard of a system its verdict, without calling a model. */
export async function check(
  { whole, design }: { whole: Brief; design: Design },
  options: CheckOptions = {},
): Promise<Check> {
  const { epsilon = 1, failOn = "low", against } = options;
  const verdicts = await verdictsOn(whole, design, epsilon);
  const earlier = against && (await verdictsOn(whole, against, epsilon));
  const findings = verdicts.map((verdict, index): Finding => {
    const { accepted, severity } = verdict.hazard;
    const counts = accepted === undefined && weightOf(severity) >= weightOf(failOn);
    const old = earlier?.[index];
    if (!old) return { ...verdict, fails: counts && isExposed(verdict) };
    const isWorse = (verdict.agentsNeeded ?? Infinity) < (old.agentsNeeded ?? Infinity);
    return {
      ...verdict,
      fails: counts && isWorse,
      isWorse,
      was: { verdict: old.verdict, agentsNeeded: old.agentsNeeded },
    };
  });
  return {
    epsilon,
    passed: !findings.some(({ fails }) => fails),
    findings,
    agents: agentViews(whole, design, verdicts),
  };
}

function agentViews(brief: Brief, design: Design, verdicts: readonly Verdict[]): AgentView[] {
  const team = teamOf(design);
  const forOne = verdicts.filter(({ agentsNeeded }) => agentsNeeded === 1).map(({ hazard }) => hazard);
  return design.agents.map(({ name, tools }) => {
    const getsTurn = team.reachable.includes(name);
    const held = new Set(unique(forOne.map(({ tool }) => tool)).filter((tool) => team.holds(name, tool)));
    const own = new Set(
      forOne.filter((hazard) => getsTurn && held.has(hazard.tool) && !isHarmlessAlone(brief, design, hazard, name)),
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
