import type { StoredEvent } from "../../../runs/archive/archive.js";
import { count, shorten } from "../../../support/text.js";
import { figuresLine, score } from "../../../ui/format.js";
import { isSlow, sharedLines, startLines } from "../../../ui/progress.js";
import { tradeoffLine } from "../figures/words.js";
import { listedChanges, moveOf } from "./tradeoff.js";
import type { HardenView } from "./view.js";
import { lastGenerationOf } from "./view.js";

export function progressLines(event: StoredEvent, view: HardenView): string[] {
  const generations = lastGenerationOf(view);
  const nameOf = (id: string) => {
    const { generation, parent } = view.designs.get(id) ?? {};
    if (generation) return `generation ${generation}/${generations}`;
    return parent === undefined ? "start" : "least privilege";
  };

  switch (event.type) {
    case "run-started": {
      const { environment, settings, players } = event;
      const doing = settings.baseline ? `Measuring the baseline ${settings.baseline} of` : "Hardening";
      return startLines(
        `${doing} ${environment.name} against ${count(settings.epsilon, "hostile agent")}`,
        event,
        players,
      );
    }
    case "design-proposed": {
      const { id, tradeoff, parent } = event.candidate;
      const move = parent !== undefined && moveOf(event.candidate, view.designs.get(parent)?.design);
      return [
        `${nameOf(id).padEnd(18)} ${id}${tradeoff ? `  ${tradeoffLine(tradeoff)}` : ""}`,
        ...(move ? [`  ${move.forcedBy ? `${shorten(move.forcedBy, 80)} → ` : ""}${shorten(move.text, 160)}`] : []),
      ];
    }
    case "design-scored": {
      const { design, phase, scores, leader } = event;
      const { parent, patches = [] } = view.designs.get(design) ?? {};
      const { listed } = listedChanges(patches, view.designs.get(parent ?? "")?.design);
      const notes = [
        phase === "search" && parent !== undefined && `${count(listed.length, "change")} to ${parent}`,
        scores.broken.length > 0 && `breaks ${scores.broken.join(", ")}`,
        scores.notAttacked !== undefined && "not attacked by the model",
        leader === design && parent !== undefined && "leads",
      ].filter(Boolean);
      const confirming = view.start?.settings.baseline
        ? "baseline"
        : `confirming ${parent === undefined ? "start" : "winner"}`;
      const name = phase === "search" ? nameOf(design) : confirming;
      const line = `${name.padEnd(18)} ${design}  ${figuresLine(scores)}${notes.length > 0 ? `  (${notes.join("; ")})` : ""}`;
      return scores.noScore === undefined ? [line] : [line, `  ${scores.noScore}`];
    }
    case "attack-played": {
      const { author, safety, attack } = event.played;
      return isSlow(view) && author === "model"
        ? [`  attack "${shorten(attack.name, 60)}": safety ${score(safety)}`]
        : [];
    }
    case "design-dropped":
      return [`${nameOf(event.design).padEnd(18)} ${event.design}  dropped: ${event.cause}`];
    case "proposal-failed":
      return [`generation ${event.generation}/${generations}: the designer gave no design. ${event.cause}`];
    default:
      return sharedLines(event, view);
  }
}
