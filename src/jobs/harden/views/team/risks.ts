import type { AgentRisk } from "../../../../runs/agent-risks.js";
import type { HardenResult } from "../../../../runs/records.js";
import { unique } from "../../../../support/collections.js";
import { canonical } from "../../../../support/json.js";
import type { Design } from "../../../../system/design.js";

/** What each agent could do if it turned, in the words that every view uses. */

export const RISKS_TITLE = "If one agent turned hostile";

export const RISKS_NOTE =
  "Only a hazard that an attack caused is known to be possible. The other hazards, the secrets and an outsider's text are all that the proofs do not rule out. Each rests on what the proofs assume, and on a typed reply misleading nobody.";

export const NO_RISKS = "It is worked out when a run is confirmed, and an archive of version 0.1 does not have it.";

/** An agent in one design. With no `risk`, it never gets a turn there. */
export type AgentProfile = { tools: readonly string[]; risk?: AgentRisk };
export type When = "before" | "after" | "unchanged";
export type AgentComparison = { agent: string; tag?: "new" | "removed"; profiles: (AgentProfile & { when: When })[] };

export function profileOf(agent: string, { agents }: Design, risks: readonly AgentRisk[]): AgentProfile | undefined {
  const tools = agents.find(({ name }) => name === agent)?.tools;
  return tools && { tools, risk: risks.find((risk) => risk.agent === agent) };
}

/** The winner's agents, and then those that only the start has. Nothing if the result does not record their risks. */
export function agentComparisons({ before, after, agentRisks }: HardenResult): AgentComparison[] {
  if (!agentRisks) return [];
  return unique([after, before].flatMap(({ design }) => design.agents.map(({ name }) => name))).map((agent) => {
    const old = profileOf(agent, before.design, agentRisks.before);
    const current = profileOf(agent, after.design, agentRisks.after);
    const at = (when: When, profile?: AgentProfile) => (profile ? [{ ...profile, when }] : []);
    const isSame = old && current && canonical(old) === canonical(current);
    return {
      agent,
      tag: old ? (current ? undefined : "removed") : "new",
      profiles: isSame ? at("unchanged", current) : [...at("before", old), ...at("after", current)],
    };
  });
}

export type HazardGroup = { title: string; tone: "bad" | "warn"; hazards: { id: string; isThroughOthers: boolean }[] };

/** The groups that have any, the most certain first. */
export function hazardGroups({ witnessed, notRuledOut, reviewed, throughOthers }: AgentRisk): HazardGroup[] {
  const indirect = new Set(throughOthers);
  const group = (words: string, tone: HazardGroup["tone"], ids: readonly string[]) =>
    ids.length === 0
      ? []
      : [
          {
            title: `${ids.length} ${words}`,
            tone,
            hazards: ids.map((id) => ({ id, isThroughOthers: indirect.has(id) })),
          },
        ];
  return [
    ...group("caused in an attack", "bad", witnessed),
    ...group("not ruled out", "bad", notRuledOut),
    ...group("only if a reviewer agrees", "warn", reviewed),
  ];
}

export const NO_TURN = "never gets a turn";
export const NO_HAZARD = "no listed hazard";
export const NO_SECRET = "no listed secret";

export function outsiderText({ isExposed }: AgentRisk): string {
  return isExposed ? "can reach it" : "cannot reach it";
}
