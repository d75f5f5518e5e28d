import type { LoadedSystem } from "../../hazards/brief.js";
import type { DesignTrial } from "../../runs/episodes.js";
import type { Findings } from "../../runs/findings/file.js";
import type { Finding } from "../../runs/findings/finding.js";
import { withEveryHazard } from "../../runs/findings/held-out.js";
import { type JobOptions, runJob } from "../../runs/job.js";
import { playerNames } from "../../runs/players.js";
import { idOf, type RunCost } from "../../runs/records.js";
import { settingsFrom } from "../../runs/settings.js";
import { evidenceOf } from "./confirm.js";
import { updated } from "./harm.js";
import { withRealReads } from "./own-team.js";
import { recheck } from "./recheck.js";
import type { Replayed } from "./records.js";

type ReplayResult = { replayed: Replayed[] };

/** The regression test: plays saved findings on the system's design. It stores nothing. */
export function replayFindings(
  given: LoadedSystem,
  file: Findings,
  options: JobOptions<ReplayResult, never>,
): Promise<ReplayResult & RunCost> {
  const hasOwnAgents = options.players?.outside !== undefined;
  const system = withEveryHazard(hasOwnAgents ? withRealReads(given) : given);
  const settings = settingsFrom(options.settings ?? {});
  const names = playerNames({ ...settings, adversaryModel: "builtin", designerModel: "builtin" }, hasOwnAgents);
  return runJob<ReplayResult, never>(system, options, {
    ...{ job: "fuzz", settings, names, plans: [] },
    async play(run) {
      const trial = { run, candidate: { id: idOf(system.design), design: system.design }, phase: "search" } as const;
      return { replayed: await Promise.all(file.findings.map((finding) => replayOne(trial, finding, file))) };
    },
    soFar: () => undefined,
  });
}

async function replayOne(trial: DesignTrial, saved: Finding, { job, design }: Findings): Promise<Replayed> {
  const about = ({ id, summary, severity, pattern, needs }: Finding) => ({ id, summary, severity, pattern, needs });
  const outcome = await recheck(trial, saved, design);
  if (outcome.kind === "safe") return { ...about(saved), status: "passes", hazards: [], story: [] };
  if (outcome.kind !== "harm")
    return { ...about(saved), status: "unscored", cause: outcome.cause, hazards: [], story: [] };
  const { harm } = outcome;
  const finding = job === "fuzz" ? updated(trial.run.brief, outcome.finding, harm) : saved;
  const { guarded, accepted, story } = await evidenceOf(trial, finding, harm);
  const hazards = harm.score.breaches.map(({ hazard }) => hazard);
  return { ...about(finding), status: "fails", hazards, guarded, accepted, story };
}
