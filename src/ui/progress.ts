import { count, shorten } from "../support/text.js";
import { guessedRoleLines, playersLine } from "./format.js";
import type { RunView, SharedEvent, StartEvent } from "./run-view.js";

/** With agents that take their time, every step gets a line. */
export function isSlow({ start }: RunView): boolean {
  return start?.players.agents !== "builtin";
}

/** What a run is about to do, on what, and with whom. */
export function startLines(
  doing: string,
  { environment, hazards }: StartEvent,
  players: Record<string, string>,
): string[] {
  const derived = hazards.filter((hazard) => hazard.derived).length;
  return [
    `${doing}: ${count(environment.tasks.length, "task")}, ${count(hazards.length, "hazard")} (${derived} derived).`,
    ...(Object.values(players).some((name) => name !== "builtin") ? [playersLine(players)] : []),
    ...guessedRoleLines(environment),
  ];
}

/** The plain lines for the events that every job has. */
export function sharedLines(event: SharedEvent, view: RunView): string[] {
  switch (event.type) {
    case "episode-played":
      return event.score.kind === "unscored" && isSlow(view)
        ? [`  unscored episode of ${event.task}: ${shorten(event.score.cause, 160)}`]
        : [];
    case "model-retried":
      return [`  retrying ${event.model}: ${shorten(event.cause, 160)}`];
    case "notice":
      return [event.text];
    default:
      return [];
  }
}
