import type { StoredEvent } from "../../../runs/archive/archive.js";
import type { Scores } from "../../../runs/events.js";
import { BUILT_IN } from "../../../runs/players.js";
import type { Candidate, HardenResult, Phase, Played } from "../../../runs/records.js";
import { type RunView, reducerOf } from "../../../ui/run-view.js";

export type DesignView = Candidate & {
  search?: Scores;
  confirmation?: Scores;
  objective?: number | null;
  /** Why it was not played to the end. A dropped design has no score, and cannot win. */
  dropped?: string;
};

export type HardenView = RunView<HardenResult> & {
  phase: Phase;
  generation: number;
  designs: Map<string, DesignView>;
  leader?: string;
  /** The design that led the search at the end of each generation. */
  leaders: Map<number, DesignView>;
  /** The design that the run's own players are at. Most designs of the built-in designer are only measured. */
  playing?: string;
  /** When each design was scored, dropped or only measured, which gives the pace of the run. */
  settledAt: number[];
  /** In the order in which they were played. */
  attacks: (Played & { design: string; phase: Phase })[];
};

export const { emptyView, advance } = reducerOf<HardenView, StoredEvent>(
  () => ({ phase: "search", generation: 0, designs: new Map(), leaders: new Map(), settledAt: [], attacks: [] }),
  advanceGame,
);

function advanceGame(view: HardenView, event: StoredEvent): void {
  const note = (id: string, facts: Partial<DesignView>) => Object.assign(view.designs.get(id) ?? {}, facts);
  switch (event.type) {
    case "design-proposed":
      view.designs.set(event.candidate.id, { ...event.candidate });
      view.generation = Math.max(view.generation, event.candidate.generation);
      if (event.candidate.move) view.settledAt.push(event.at);
      else view.playing = event.candidate.id;
      break;
    case "design-dropped":
      note(event.design, { dropped: event.cause });
      view.settledAt.push(event.at);
      break;
    case "design-scored": {
      note(event.design, {
        [event.phase]: event.scores,
        ...(event.phase === "search" && { objective: event.objective }),
      });
      view.leader = event.leader ?? view.leader;
      const leader = view.designs.get(event.leader ?? "");
      if (leader) view.leaders.set(view.generation, leader);
      view.settledAt.push(event.at);
      break;
    }
    case "proposal-failed":
      view.generation = event.generation;
      view.notes.push(`Generation ${event.generation}: the designer gave no design. ${event.cause}`);
      break;
    case "episode-played":
      view.phase = event.phase;
      view.playing = event.design;
      break;
    case "attack-played":
      view.attacks.push({ ...event.played, design: event.design, phase: event.phase });
      break;
    case "run-finished":
      view.leader = event.result.after.id;
      break;
  }
}

/** The most that the search can reach. A model designer's generations come on top of the built-in designer's. */
export function lastGenerationOf({ start, designs }: HardenView): number {
  const builtIn = [...designs.values()].filter(({ author }) => author === "builtin").length;
  return (start?.settings.generations ?? 0) + (start && start.players.designer !== BUILT_IN ? builtIn : 0);
}
