import { OWN_AGENTS } from "../../../game/players.js";
import { flagOf, Settings } from "../../../game/settings.js";
import { command } from "../../../support/command.js";
import type { RunView, StartEvent } from "../../run-view.js";

/** A command, after what it does. */
export type Step = [purpose: string, command: string];

type Run = { folder: string; view: RunView; start: StartEvent };

/** How a reader can check a report. `own` are the job's own commands, and `flags` what its settings do not hold. */
export function commandsOn({ folder, view, start }: Run, own: readonly Step[], flags: readonly string[] = []): Step[] {
  const { job, source, settings, players } = start;
  const design = source.design === undefined ? [] : ["--design", source.design];
  const outlook = Object.values(players).every((name) => name === "builtin")
    ? "With the same files, the built-in players give the same result."
    : "Models may answer differently.";
  const again = `Play a new run. ${flags.includes("--memory") ? "It goes on from what the memory holds." : outlook}`;
  // Only the user's own program can run the user's own agents.
  const step = (isUseful: boolean, purpose: string, words: string[]): Step[] =>
    isUseful && players.agents !== OWN_AGENTS ? [[purpose, command(["mama", ...words])]] : [];
  return [
    ...step(!view.result?.confirmed, "Finish the run. If a cap ended it, raise the cap.", ["resume", folder]),
    ...own,
    ...step(!!view.result?.confirmed, "Replay this very run from its archive, with no network.", ["replay", folder]),
    ...step(true, again, [job, source.system, ...design, ...flagsFor(settings), ...flags]),
    ["Look through the run and its transcripts.", command(["mama", "watch", folder])],
  ];
}

/** Caps and prices are left out: they decide when a run stops, and not what it finds. */
function flagsFor({
  maxCalls: _calls,
  maxTokens: _tokens,
  maxCost: _cost,
  prices: _prices,
  ...rest
}: Settings): string[] {
  const defaults: Record<string, unknown> = Settings.parse({});
  return Object.entries(rest).flatMap(([key, value]) =>
    value === undefined || (value === defaults[key] && key !== "seed")
      ? []
      : [flagOf(key), ...(value === true ? [] : [String(value)])],
  );
}
