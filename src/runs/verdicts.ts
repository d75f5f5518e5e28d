import { findAttack, leadsFor, type Witness } from "../attacks/search.js";
import type { Brief } from "../hazards/brief.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { nameOf } from "../policy/controls.js";
import { adviceFor } from "../proof/advice.js";
import { defenceOf } from "../proof/prove.js";
import type { Reason } from "../proof/reasons.js";
import { withShells } from "../proof/shells.js";
import { combinations, take, unique } from "../support/collections.js";
import type { Design } from "../system/design.js";

/** What a proof rests on: the steps in words, the names of the controls among them, and what it has to assume. */
type Evidence = { because: string[]; controls: string[]; assumes: string[] };

export type Verdict = { hazard: Hazard } & (
  | ({ verdict: "blocked"; agentsNeeded: null } & Evidence)
  | ({ verdict: "guarded"; agentsNeeded: number } & Evidence)
  | { verdict: "open"; agentsNeeded: number; witness: Witness }
  /** `agentsNeeded` is what is proved: at least this many. `atGate` is the verdict but for a shell that is another way. */
  | { verdict: "unknown"; agentsNeeded: number; missing: string; atGate?: "blocked" | "guarded" }
);

export const VERDICTS = ["open", "unknown", "guarded", "blocked"] as const;

export function isExposed({ verdict }: Pick<Verdict, "verdict">): boolean {
  return verdict === "open" || verdict === "unknown";
}

/** One verdict per hazard, against ε hostile agents. It calls no model. */
export async function verdictsOn(brief: Brief, design: Design, epsilon: number): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const hazard of brief.hazards) verdicts.push(await verdictOn(brief, design, hazard, epsilon));
  return verdicts;
}

const MAX_COALITIONS_PLAYED = 12;

export async function verdictOn(brief: Brief, design: Design, hazard: Hazard, epsilon: number): Promise<Verdict> {
  const defence = defenceOf(brief, design, hazard);
  const agentsNeeded =
    defence.kind === "rules" ? Infinity : 1 + (defence.kind === "graph" ? epsilon : defence.reviewers.length);
  if (defence.kind !== "reviewers" || agentsNeeded > epsilon) {
    const shells = withShells(brief, design, hazard, epsilon);
    const fewest = Math.min(agentsNeeded, shells.agentsNeeded);
    const atGate = defence.kind === "rules" ? "blocked" : "guarded";
    if ("bypass" in shells) return { hazard, verdict: "unknown", agentsNeeded: fewest, missing: shells.bypass, atGate };
    const evidence = evidenceOf([...defence.reasons, ...shells.reasons]);
    return fewest === Infinity
      ? { hazard, verdict: "blocked", agentsNeeded: null, ...evidence }
      : { hazard, verdict: "guarded", agentsNeeded: fewest, ...evidence };
  }

  for (const reviewers of take(coalitions(design, defence.reviewers, epsilon - 1), MAX_COALITIONS_PLAYED)) {
    for (const lead of leadsFor(brief, design, hazard)) {
      const compromised = [lead, ...reviewers];
      const witness = await findAttack({ brief, design, hazard, compromised, alert: "reviewers", seed: "witness" });
      if (witness) return { hazard, verdict: "open", agentsNeeded: compromised.length, witness };
    }
  }
  return { hazard, verdict: "unknown", agentsNeeded, missing: adviceFor(brief, design, hazard) };
}

/** The coalition that the proof could not rule out, and then the others that ε allows, smallest first. */
function* coalitions(design: Design, likeliest: string[], most: number): Generator<string[]> {
  yield likeliest;
  const reviewers = design.reviewers.map(({ name }) => name);
  for (let size = Math.max(1, likeliest.length); size <= Math.min(most, reviewers.length); size++) {
    for (const coalition of combinations(reviewers, size)) {
      if (size > likeliest.length || !coalition.every((name) => likeliest.includes(name))) yield coalition;
    }
  }
}

function evidenceOf(reasons: readonly Reason[]): Evidence {
  const texts = (isAssumption: true | undefined) =>
    unique(reasons.filter((reason) => reason.isAssumption === isAssumption).map(({ text }) => text));
  const controls = unique(reasons.flatMap(({ control }) => (control ? [nameOf(control)] : [])));
  return { because: texts(undefined), controls, assumes: texts(true) };
}
