import { join } from "node:path";
import { FILES } from "../runs/archive/archive.js";
import { OWN_AGENTS } from "../runs/players.js";
import { command } from "../support/command.js";
import type { FinishedRun } from "./job-views.js";
import type { SuggestedCommand } from "./report/document.js";
import type { RunView } from "./run-view.js";

/** The commands that take the findings of a run of `fuzz` or `audit`. */

function hardenCommand(folder: string, { start }: RunView): string {
  const { system, design } = start?.source ?? {};
  return command([
    "mama",
    "harden",
    system,
    ...(design === undefined ? [] : ["--design", design]),
    "--findings",
    folder,
  ]);
}

export function replayCommand(folder: string, finding?: string): string {
  return command(["mama", "fuzz", "--replay", folder, ...(finding === undefined ? [] : ["--finding", finding])]);
}

/** An archive does not say where the user's own agent is. */
export function agentHint({ start }: RunView): string {
  return start?.players.agents === OWN_AGENTS ? ", adding your --agent (or through `mama gateway --fuzz`)" : "";
}

/** The paths that end the JSON. */
export function pathsOf({ folder, report }: FinishedRun<RunView>): object {
  return { archive: folder, findings: join(folder, FILES.findings), report };
}

/** The lines that end the summary. `noun` is what the job calls its findings. */
export function nextSteps({ folder, view, report }: FinishedRun<RunView>, noun: string, hasAny: boolean): string[] {
  return [
    ...(hasAny
      ? [
          `The ${noun}, saved as tests: ${join(folder, FILES.findings)}`,
          `Harden against them: ${hardenCommand(folder, view)}`,
          `Play them again${agentHint(view)}: ${replayCommand(folder)}`,
        ]
      : []),
    ...(report ? [`The report: ${report}`] : []),
    `The transcripts: ${command(["mama", "watch", folder])}`,
  ];
}

/** For a report. */
export function findingCommands(folder: string, view: RunView): SuggestedCommand[] {
  return [
    ["Harden the design against what was found.", hardenCommand(folder, view)],
    [`Play the findings again as a regression test${agentHint(view)}.`, replayCommand(folder)],
  ];
}
