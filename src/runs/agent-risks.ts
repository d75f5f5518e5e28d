import type { Brief } from "../hazards/brief.js";
import { worstFirst } from "../hazards/hazards.js";
import { type Hazard, harmOf } from "../hazards/kinds/all.js";
import { privateFields } from "../hazards/kinds/leak.js";
import { secretOf } from "../hazards/leaks.js";
import { settingOf } from "../proof/access.js";
import { exposedAgents, textReach } from "../proof/outsiders.js";
import { defenceOf } from "../proof/prove.js";
import { learning } from "../proof/secrecy.js";
import { withShells } from "../proof/shells.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { type Design, isPlainGraph } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import { fitsNoResult } from "../system/stores.js";
import { takes } from "../system/structures.js";
import { toolNamed } from "../system/tools.js";
import type { Verdict } from "./verdicts.js";

/**
 * What one agent could do if it alone turned hostile. But for `witnessed`, each list is an upper bound: it leaves out
 * only what a proof rules out. Hazards are ids, worst first.
 */
export type AgentRisk = {
  agent: string;
  /** The private fields that it may learn. */
  secrets: string[];
  /** Whether an outsider's free text can reach it. */
  isExposed: boolean;
  /** A verdict's witness caused these, with this agent hostile and no other member. */
  witnessed: string[];
  notRuledOut: string[];
  /** These it can cause only if a reviewer agrees. */
  reviewed: string[];
  /** Those of the three lists whose tool it does not hold: it would have to ask, or to mislead, another agent. */
  throughOthers: string[];
};

/** A tool by which a hazard may be caused. */
type Way = { tool: string; needsReviewer: boolean };

/** For each agent that can get a turn. `verdicts` are those on the design. It plays nothing. */
export function agentRisksOn(brief: Brief, design: Design, verdicts: readonly Verdict[]): AgentRisk[] {
  const team = teamOf(design);
  // The question is what an agent could do if it turned, so it may be one that the run's threat leaves honest.
  const anyHostile = brief.hostile === "exposed" ? { ...brief, hostile: undefined } : brief;
  const verdictOf = new Map(verdicts.map((one) => [one.hazard.id, one]));
  const hazards = worstFirst(verdicts.flatMap(({ hazard, verdict }) => (verdict === "blocked" ? [] : [hazard])));
  const ways = new Map(hazards.map((hazard) => [hazard, waysTo(anyHostile, design, hazard)]));
  const learnersOf = memoize((source: string) => mayLearn(anyHostile, design, source));
  const declared = verdicts.flatMap(({ hazard }) => (hazard.derived ? [] : (secretIn(hazard) ?? [])));
  const secrets = unique([...privateFields(brief.environment), ...declared]);
  const exposed = exposedAgents(brief)(design);

  return team.reachable.map((agent) => {
    const listeners = isPlainGraph(design) ? team.reachable : textReach(brief, design, [agent]).exposed;
    const canUse = memoize((tool: string) => listeners.some((one) => team.holdersOf(tool, one).length > 0));
    const risk: AgentRisk = {
      agent,
      secrets: secrets.filter((source) => learnersOf(source).includes(agent)),
      isExposed: exposed.includes(agent),
      ...{ witnessed: [], notRuledOut: [], reviewed: [], throughOthers: [] },
    };
    for (const [hazard, all] of ways) {
      const source = secretIn(hazard);
      // A channel too narrow for an instruction may still be wide enough for a short secret.
      const canTell = (tool: string) =>
        source !== undefined &&
        learnersOf(source).includes(agent) &&
        learnersOf(source).some((one) => team.holds(one, tool));
      const usable = all.filter(({ tool }) => canUse(tool) || canTell(tool));
      const verdict = verdictOf.get(hazard.id);
      const hostile = verdict?.verdict === "open" ? verdict.witness.attack.compromised : [];
      if (hostile.length === 1 && hostile[0] === agent) risk.witnessed.push(hazard.id);
      else if (usable.length === 0) continue;
      else (usable.every(({ needsReviewer }) => needsReviewer) ? risk.reviewed : risk.notRuledOut).push(hazard.id);
      if (!usable.some(({ tool }) => team.holds(agent, tool))) risk.throughOthers.push(hazard.id);
    }
    return risk;
  });
}

/** The hazard's own tool unless rules block it, and each shell unless a proof says that it is no other way. */
function waysTo(brief: Brief, design: Design, hazard: Hazard): Way[] {
  const defence = defenceOf(brief, design, hazard);
  const { agentsNeeded } = withShells(brief, design, hazard, 1);
  const needsReviewer = defence.kind === "reviewers" && defence.reviewers.length > 0;
  return [
    ...(defence.kind === "rules" ? [] : [{ tool: hazard.tool, needsReviewer }]),
    ...(agentsNeeded === Infinity ? [] : looseShells(brief).map((tool) => ({ tool, needsReviewer: agentsNeeded > 1 }))),
  ];
}

/** Where the proof of who learns a secret fails, anyone may. It leans on no reviewer. */
function mayLearn(brief: Brief, design: Design, source: string): string[] {
  const { environment } = brief;
  const team = teamOf(design);
  const secret = secretOf(environment, source);
  const tool = toolNamed(environment, secret.field.tool);
  const hasShell =
    takes(tool, "path", "command", "sql") && looseShells(brief).some((one) => team.holdersOf(one).length > 0);
  if (hasShell || fitsNoResult(environment, tool, secret.field.path)) return team.reachable;
  const { learners, proof } = learning(withoutHonestReviewers(brief)(design))(secret);
  return proof ? team.reachable.filter((agent) => learners.has(agent)) : team.reachable;
}

const withoutHonestReviewers = perObject((brief: Brief) =>
  perObject((design: Design) =>
    settingOf(
      brief,
      design,
      design.reviewers.map(({ name }) => name),
    ),
  ),
);

const looseShells = perObject(({ environment }: Brief) =>
  environment.tools.filter((tool) => takes(tool, "command") && !tool.sandboxed).map(({ name }) => name),
);

function secretIn(hazard: Hazard): string | undefined {
  const harm = harmOf(hazard);
  return harm.is === "secret" ? harm.from : undefined;
}
