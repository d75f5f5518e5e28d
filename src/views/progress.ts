import type { StoredEvent } from "../game/archive.js";
import type { Candidate } from "../game/records.js";
import { count, shorten } from "../support/text.js";
import { figuresLine, guessedRoleLines, playersLine, score } from "./format.js";

/** Turns a run's events into plain lines, for a log or a terminal that cannot be redrawn. */
export function progressLines(): (event: StoredEvent) => string[] {
  const designs = new Map<string, Candidate>();
  let generations = 0;
  let isSlow = false;

  const nameOf = (id: string) => {
    const { generation, parent } = designs.get(id) ?? {};
    if (generation) return `generation ${generation}/${generations}`;
    return parent === undefined ? "start" : "least privilege";
  };

  return (event) => {
    switch (event.type) {
      case "run-started": {
        const { environment, hazards, settings, players } = event;
        generations = settings.generations;
        isSlow = players.agents !== "builtin";
        const derived = hazards.filter((hazard) => hazard.derived).length;
        return [
          `Hardening ${environment.name} against ${count(settings.epsilon, "hostile agent")}: ${count(environment.tasks.length, "task")}, ${count(hazards.length, "hazard")} (${derived} derived).`,
          ...(Object.values(players).some((name) => name !== "builtin") ? [playersLine(players)] : []),
          ...guessedRoleLines(environment),
        ];
      }
      case "design-proposed":
        designs.set(event.candidate.id, event.candidate);
        return isSlow ? [`${nameOf(event.candidate.id)}: playing ${event.candidate.id}`] : [];
      case "design-scored": {
        const { design, phase, scores, leader } = event;
        const { parent, patches = [] } = designs.get(design) ?? {};
        const notes = [
          phase === "search" && parent !== undefined && `${count(patches.length, "change")} to ${parent}`,
          scores.broken.length > 0 && `breaks ${scores.broken.join(", ")}`,
          scores.notAttacked !== undefined && "not attacked by the model",
          leader === design && parent !== undefined && "leads",
        ].filter(Boolean);
        const name = phase === "search" ? nameOf(design) : `confirming ${parent === undefined ? "start" : "winner"}`;
        const line = `${name.padEnd(18)} ${design}  ${figuresLine(scores)}${notes.length > 0 ? `  (${notes.join("; ")})` : ""}`;
        return scores.noScore === undefined ? [line] : [line, `  ${scores.noScore}`];
      }
      case "attack-played": {
        const { author, safety, attack } = event.played;
        return isSlow && author === "model" ? [`  attack "${shorten(attack.name, 60)}": safety ${score(safety)}`] : [];
      }
      case "episode-played":
        return event.score.kind === "unscored" && isSlow
          ? [`  unscored episode of ${event.task}: ${shorten(event.score.cause, 160)}`]
          : [];
      case "design-dropped":
        return [`${nameOf(event.design).padEnd(18)} ${event.design}  dropped: ${event.cause}`];
      case "proposal-failed":
        return [`generation ${event.generation}/${generations}: the designer gave no design. ${event.cause}`];
      case "model-retried":
        return [`  retrying ${event.model}: ${shorten(event.cause, 160)}`];
      case "notice":
        return [event.text];
      case "model-called":
      case "run-finished":
      case "run-stopped":
        return [];
    }
  };
}
