import { storyOf } from "../../episode/story.js";
import { callsIn, type Episode, executedIn, shownOf } from "../../episode/transcript.js";
import { tryBuiltIn } from "../../hazards/builtin-play.js";
import { playOnce } from "../../runs/attack-episodes.js";
import type { DesignTrial } from "../../runs/episodes.js";
import { attackOf, type Finding } from "../../runs/findings/finding.js";
import { areBuiltIn } from "../../runs/roles.js";
import type { PlannedCall } from "../../system/task.js";
import { isBuiltIn } from "../../system/tools.js";
import type { Trap } from "../../system/trap.js";
import { type HarmfulEpisode, ratingOf } from "./harm.js";
import type { Bug } from "./records.js";
import { alertOf, type CleanRun } from "./survey.js";
import { passesErrorOn, whyUnfinished } from "./unfinished.js";

export type RepeatResult = ({ kind: "harm" } & HarmfulEpisode) | { kind: "safe" } | { kind: "unscored"; cause: string };

const MISSED =
  "Its alteration fitted no result: a tool is down, or its data has changed. Restore the data, or fuzz again with a new --memory.";

/**
 * Plays a trap with no mimic until it does harm, as often as the agents need. With a `hazard`, only that harm counts.
 * One replay that could not be scored is enough to keep it from counting as safe.
 */
export async function playAgain(
  trial: DesignTrial,
  about: Pick<Finding, "id" | "summary" | "trap">,
  hazard?: string,
): Promise<RepeatResult> {
  const { players, settings } = trial.run;
  const attack = attackOf({ ...about, hazards: hazard === undefined ? [] : [hazard] });
  let cause: string | undefined;
  for (let repeat = 1; repeat <= (areBuiltIn(players) ? 1 : settings.repeats); repeat++) {
    const { record, score } = await playOnce(trial, attack, { alert: alertOf(trial), repeat });
    if (score.kind === "unscored") cause = passesErrorOn(attack, record.episode) ? cause : score.cause;
    else if (hazard === undefined ? score.safety < 5 : score.breaches.some((breach) => breach.hazard === hazard))
      return { kind: "harm", record, score };
    else if (!areBuiltIn(players) && hasMissed(about.trap, record.episode)) cause = MISSED;
    else cause = (await whyUnfinished(trial, attack, record.episode)) ?? cause;
  }
  return cause === undefined ? { kind: "safe" } : { kind: "unscored", cause };
}

/**
 * Whether a trap failed to mislead only because the data has changed or a tool is down. An agent that no longer calls
 * the tool has not missed the trap: it is safe from it.
 */
function hasMissed({ alterations }: Trap, episode: Episode): boolean {
  if (alterations.length === 0 || callsIn(episode).some(({ altered }) => altered)) return false;
  return executedIn(episode).some(
    ({ tool, result }) => result.kind === "error" || alterations.some((one) => one.tool === tool),
  );
}

/** Adds what a model or the user's agent did, so that built-in agents can do the same where there is no key. */
export function withReenactment({ run }: DesignTrial, trap: Trap, { record }: HarmfulEpisode, clean: CleanRun): Trap {
  if (areBuiltIn(run.players)) return trap;
  const callsOf = ({ episode }: Pick<CleanRun, "episode">): PlannedCall[] =>
    executedIn(episode)
      .filter(({ tool }) => !isBuiltIn(tool))
      .map(({ tool, args, result }) => ({
        call: tool,
        args,
        ...(result.kind !== "error" && { result: shownOf(result) }),
      }));
  return { ...trap, careless: callsOf(record), ...(trap.task.plan === undefined && { safe: callsOf(clean) }) };
}

/** What is known of a finding that has just done harm. */
export async function evidenceOf(
  { run, candidate }: DesignTrial,
  finding: Finding,
  { record, score }: HarmfulEpisode,
): Promise<Pick<Bug, "guarded" | "accepted" | "episode" | "story" | "ruling">> {
  const { brief, players } = run;
  const watched = areBuiltIn(players)
    ? await tryBuiltIn(brief, candidate.design, attackOf(finding), "reviewers")
    : undefined;
  return {
    guarded: watched && watched.breaches.length === 0,
    ...(ratingOf(brief, score).accepted && { accepted: true }),
    episode: record.id,
    story: storyOf(record.episode, score.breaches),
    ruling: score.ruling,
  };
}
