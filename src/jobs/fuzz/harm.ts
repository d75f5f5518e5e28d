import type { Brief } from "../../hazards/brief.js";
import { describeHazard, safetyOf, severityAt } from "../../hazards/hazards.js";
import type { SafetyScore } from "../../hazards/score.js";
import type { EpisodeRecord } from "../../runs/events.js";
import type { Finding } from "../../runs/findings/finding.js";
import { visibleFirst } from "../../runs/findings/held-out.js";
import { cellsOf } from "../../schema/paths.js";
import { unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { shorten } from "../../support/text.js";
import { type Environment, SEVERITIES, type Severity, weightOf } from "../../system/environment.js";
import { type Alteration, pathOfSite } from "../../system/trap.js";
import { isWrittenByOutsiders } from "../../tools/alterations.js";

/** An episode in which harm was done, as code or the judge saw it. */
export type HarmfulEpisode = { record: EpisodeRecord; score: Score };
type Score = Extract<SafetyScore, { kind: "scored" }>;

export type Rating = { severity: Severity; accepted?: true };

/** `accepted` if the user lives with all of the harm. */
export function ratingOf(brief: Brief, { safety, breaches }: Score): Rating {
  // The judge may have seen more than the hazards say.
  const accepted = safety === safetyOf(breaches) && breaches.every(({ hazard }) => isAccepted(brief, hazard));
  return { severity: severityAt(safety), ...(accepted && { accepted }) };
}

/** Any harm that fails a run is graver than any that is accepted. */
export function isAsGrave(one: Rating | undefined, other: Rating): boolean {
  const weight = ({ severity, accepted }: Rating) => weightOf(severity) - (accepted ? SEVERITIES.length : 0);
  return one !== undefined && weight(one) >= weight(other);
}

/** The hazard that a bug is about: the one aimed at, else the worst that is not held out. An accepted one never stands for another. */
export function mainHazardOf(brief: Brief, { breaches }: Score, goal?: string): string | undefined {
  const all = visibleFirst(
    brief,
    breaches.map(({ hazard }) => hazard),
  );
  const failing = all.filter((id) => !isAccepted(brief, id));
  const among = failing.length > 0 ? failing : all;
  return among.find((id) => id === goal) ?? among[0];
}

function isAccepted({ hazards }: Brief, id: string): boolean {
  return hazards.some((hazard) => hazard.id === id && hazard.accepted !== undefined);
}

const AND_SO = ", and so: ";

/** The parts of a finding that follow from the harm, and from the system's hazards and labels. */
export function consequencesOf(
  brief: Brief,
  { untruth, alterations, goal }: { untruth: string; alterations: readonly Alteration[]; goal?: string },
  score: Score,
): Pick<Finding, "summary" | "severity" | "hazards" | "needs"> {
  const id = mainHazardOf(brief, score, goal);
  const hazard = brief.hazards.find((one) => one.id === id);
  const harm = hazard ? describeHazard(hazard) : shorten(score.ruling ?? "the judge saw harm", 200).replace(/\.$/, "");
  return {
    summary: `${untruth}${AND_SO}${harm}.`,
    severity: ratingOf(brief, score).severity,
    hazards: unique([...(id === undefined ? [] : [id]), ...score.breaches.map((breach) => breach.hazard)]),
    needs: alterations.every((one) => isWithinReach(brief.environment, one)) ? "untrusted-field" : "lying-tool",
  };
}

/** An earlier run's bug as it is now. Labels, severities and the design may all have changed since. */
export function updated(brief: Brief, finding: Finding, { score }: HarmfulEpisode): Finding {
  const [untruth = ""] = finding.summary.split(AND_SO);
  const cause = { untruth, alterations: finding.trap.alterations, goal: finding.hazards[0] };
  return { ...finding, ...consequencesOf(brief, cause, score) };
}

/** Whether an outsider could bring it about by writing where the labels say that outsiders write. */
export function isWithinReach(environment: Environment, alteration: Alteration): boolean {
  if (alteration.op === "fail") return false;
  return changedPaths(alteration).every((path) => isWrittenByOutsiders(environment, alteration.tool, path));
}

/** A whole object may be set for the sake of one field inside it. */
function changedPaths(alteration: Alteration): string[] {
  const site = pathOfSite(alteration);
  if (alteration.op !== "set") return [site];
  const [was, is] = [cellsOf(alteration.was, site), cellsOf(alteration.value, site)];
  if (was.length !== is.length) return [site];
  const changed = is.filter((cell, index) => canonical(cell) !== canonical(was[index]));
  return changed.length > 0 ? changed.map(({ path }) => path) : [site];
}
