import { join } from "node:path";
import { FILES } from "../../../game/archive.js";
import { flagOf, Settings } from "../../../game/settings.js";
import { command } from "../../../support/command.js";
import type { Report } from "./report.js";

/** How a reader can check the report, each command after what it does. */
export function commandsFor({ folder, view, start: { source, settings, players } }: Report): [string, string][] {
  const design = source.design === undefined ? [] : ["--design", source.design];
  const epsilon = settings.epsilon > 1 ? ["--epsilon", String(settings.epsilon)] : [];
  const again = Object.values(players).every((name) => name === "builtin")
    ? "Play a new run. With the same files, the built-in players give the same result."
    : "Play a new run. Models may answer differently.";
  const winner = ["--design", join(folder, FILES.design)];
  const commands: [isUseful: boolean, purpose: string, words: string[]][] = [
    [!view.result?.confirmed, "Finish the run. If a cap ended it, raise the cap.", ["resume", folder]],
    [!!view.result, "Prove the verdicts again, with no model.", ["check", source.system, ...winner, ...epsilon]],
    [!!view.result?.confirmed, "Replay this very run from its archive, with no network.", ["replay", folder]],
    [true, again, ["harden", source.system, ...design, ...flagsFor(settings)]],
    [true, "Open any design, attack or transcript.", ["watch", folder]],
  ];
  return commands.flatMap(([isUseful, purpose, words]) => (isUseful ? [[purpose, command(["mama", ...words])]] : []));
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
    value === undefined || (value === defaults[key] && key !== "seed") ? [] : [flagOf(key), String(value)],
  );
}
