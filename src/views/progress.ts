import { shorten } from "../support/text.js";
import type { RunView, SharedEvent } from "./run-view.js";

/** With agents that take their time, every step gets a line. */
export function isSlow({ start }: RunView): boolean {
  return start?.players.agents !== "builtin";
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
