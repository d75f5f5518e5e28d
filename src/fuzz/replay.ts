import type { Trial } from "../game/episodes.js";
import type { Findings } from "../game/findings/file.js";
import type { Finding } from "../game/findings/finding.js";
import { isReenacted } from "../game/findings/training.js";
import { conduct, type JobOptions } from "../game/job.js";
import { playerNames } from "../game/players.js";
import { idOf, type Paid } from "../game/records.js";
import { areBuiltIn } from "../game/roles.js";
import { settingsFrom } from "../game/settings.js";
import type { LoadedSystem } from "../scoring/brief.js";
import type { Design } from "../system/design.js";
import { evidenceOf, playAgain } from "./confirm.js";
import { withRealReads } from "./own-team.js";
import type { Replayed } from "./records.js";

type Outcome = { replayed: Replayed[] };

/** The regression test: plays saved findings on the system's design, with no mimic. It stores nothing. */
export function replayFindings(
  given: LoadedSystem,
  { findings, design: foundOn }: Findings,
  options: JobOptions<Outcome, never>,
): Promise<Outcome & Paid> {
  const hasOwnAgents = options.players?.outside !== undefined;
  const system = hasOwnAgents ? withRealReads(given) : given;
  const settings = settingsFrom(options.settings ?? {});
  const names = playerNames({ ...settings, adversaryModel: "builtin", designerModel: "builtin" }, hasOwnAgents);
  return conduct<Outcome, never>(system, options, {
    ...{ job: "fuzz", settings, names, plans: [] },
    async play(run) {
      const trial = { run, candidate: { id: idOf(system.design), design: system.design }, phase: "search" } as const;
      return { replayed: await Promise.all(findings.map((finding) => replayOne(trial, finding, foundOn))) };
    },
    soFar: () => undefined,
  });
}

async function replayOne(trial: Trial, finding: Finding, foundOn: Design): Promise<Replayed> {
  const { id, summary, severity, pattern, needs } = finding;
  const about = { id, summary, severity, pattern, needs, hazards: [], story: [] };
  const outcome = await playAgain(trial, finding);
  if (outcome.kind === "unscored") return { ...about, status: "unscored", cause: outcome.cause };
  if (outcome.kind === "harm") {
    const { guarded, accepted, story } = await evidenceOf(trial, finding, outcome);
    return {
      ...about,
      status: "fails",
      hazards: outcome.score.breaches.map(({ hazard }) => hazard),
      guarded,
      accepted,
      story,
    };
  }
  if (!areBuiltIn(trial.run.players) || (await isReenacted(trial.run.brief, foundOn, finding)))
    return { ...about, status: "passes" };
  const cause =
    "Built-in agents do not reproduce it even on the design where it was found. Replay it with the agents that found it or, if the environment has changed, fuzz again.";
  return { ...about, status: "unscored", cause };
}
