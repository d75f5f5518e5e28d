import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { FILES } from "../../../runs/archive/archive.js";
import { readLog } from "../../../runs/archive/log.js";
import { OWN_AGENTS } from "../../../runs/players.js";
import { flagOf, Settings } from "../../../runs/settings.js";
import { command } from "../../../support/command.js";
import type { RunView, StartEvent } from "../../run-view.js";
import type { SuggestedCommand } from "../document.js";

/** The settings that a job's command has a flag for. The others go into `--config`. */
export type Flagged = readonly (keyof Settings)[];

type Run = { folder: string; view: RunView; start: StartEvent };

/** How a reader can check a report. `own` are the job's own commands, and `flags` what its settings do not hold. */
export function commandsOn(
  flagged: Flagged,
  { folder, view, start }: Run,
  own: readonly SuggestedCommand[],
  flags: readonly string[] = [],
): SuggestedCommand[] {
  const { job, source, settings, players } = start;
  const design = source.design === undefined ? [] : ["--design", source.design];
  const outlook = Object.values(players).every((name) => name === "builtin")
    ? "With the same files, the built-in players give the same result."
    : "Models may answer differently.";
  const again = `Play a new run. ${flags.includes("--memory") ? "It goes on from what the memory holds." : outlook}`;
  // Only the user's own program can run the user's own agents.
  const step = (isUseful: boolean, purpose: string, words: string[]): SuggestedCommand[] =>
    isUseful && players.agents !== OWN_AGENTS ? [[purpose, command(["mama", ...words])]] : [];
  return [
    ...step(!view.result?.confirmed, "Finish the run. If a cap ended it, raise the cap.", ["resume", folder]),
    ...own,
    ...step(!!view.result?.confirmed, "Replay this very run from its archive, with no network.", ["replay", folder]),
    ...step(true, again, [job, source.system, ...design, ...flagsFor(flagged, settings), ...flags]),
    ["Look through the run and its transcripts.", command(["mama", "watch", folder])],
  ];
}

const Given = z.object({ paths: z.array(z.string()) });

/** The run's `--findings` or `--suite`, with the paths as the user gave them. */
export function givenFlags(folder: string, flag: string): string[] {
  const file = join(folder, FILES.given);
  if (!existsSync(file)) return [];
  const paths = Given.safeParse(readLog(file).records[0]).data?.paths ?? ["PATH"];
  return paths.flatMap((path) => [flag, path]);
}

export const IN_EVERY_JOB = [
  "seed",
  "wave",
  "maxUnscored",
  "repairs",
  "model",
  "agentModel",
  "adversaryModel",
  "judgeModel",
  "baseUrl",
  "toolCalls",
  "maxOutputTokens",
  "concurrency",
] as const;

/** Caps and prices are left out: they decide when a run stops, and not what it finds. */
export function flagsFor(flagged: Flagged, settings: Settings): string[] {
  const { maxCalls: _calls, maxTokens: _tokens, maxCost: _cost, prices: _prices, ...rest } = settings;
  const defaults: Record<string, unknown> = Settings.parse({});
  const chosen = Object.entries(rest).filter(
    ([key, value]) => value !== undefined && (value !== defaults[key] || key === "seed"),
  );
  const hasFlag = ([key]: [string, unknown]) => flagged.includes(key as keyof Settings);
  const others = chosen.filter((entry) => !hasFlag(entry));
  return [
    ...chosen.filter(hasFlag).flatMap(([key, value]) => [flagOf(key), ...(value === true ? [] : [String(value)])]),
    ...(others.length > 0 ? ["--config", JSON.stringify(Object.fromEntries(others))] : []),
  ];
}
