import type { StoredEvent } from "../game/archive.js";
import type { Scores } from "../game/events.js";
import type { Candidate, Phase, Played, Result } from "../game/records.js";

type Stored<Type extends StoredEvent["type"]> = Extract<StoredEvent, { type: Type }>;

export type DesignView = Candidate & {
  search?: Scores;
  confirmation?: Scores;
  objective?: number | null;
  /** Why it was not played to the end. A dropped design has no score, and cannot win. */
  dropped?: string;
};

/** A run so far. The terminal UI, the plain lines and the report all show this, so they cannot disagree. */
export type RunView = {
  start?: Stored<"run-started">;
  lastEventAt?: number;
  phase: Phase;
  generation: number;
  designs: Map<string, DesignView>;
  leader?: string;
  /** When each design was scored or dropped, which gives the pace of the run. */
  settledAt: number[];
  /** In the order in which they were played. */
  attacks: (Played & { design: string; phase: Phase })[];
  /** By id. `readEpisode` gives the transcript at an entry's `span`. */
  episodes: Map<string, Stored<"episode-played">>;
  unscored: number;
  /** `dollars` leaves out the models in `unpriced`, whose price is unknown. */
  spent: { calls: number; inputTokens: number; outputTokens: number; dollars: number; unpriced: Set<string> };
  retries: number;
  /** Notices, failed proposals and retries, oldest first. */
  notes: string[];
  result?: Result;
  /** Why the run ended early. */
  stopped?: string;
};

export function emptyView(): RunView {
  const spent = { calls: 0, inputTokens: 0, outputTokens: 0, dollars: 0, unpriced: new Set<string>() };
  return {
    phase: "search",
    generation: 0,
    designs: new Map(),
    settledAt: [],
    attacks: [],
    episodes: new Map(),
    unscored: 0,
    spent,
    retries: 0,
    notes: [],
  };
}

/** Changes the view in place, so that a long run costs no more per event than a short one. Use the one returned. */
export function advance(view: RunView, event: StoredEvent): RunView {
  if (event.type === "run-started") return { ...emptyView(), start: event, lastEventAt: event.at };
  view.lastEventAt = event.at;
  const note = (id: string, facts: Partial<DesignView>) => Object.assign(view.designs.get(id) ?? {}, facts);
  switch (event.type) {
    case "design-proposed":
      view.designs.set(event.candidate.id, { ...event.candidate });
      view.generation = Math.max(view.generation, event.candidate.generation);
      break;
    case "design-dropped":
      note(event.design, { dropped: event.cause });
      view.settledAt.push(event.at);
      break;
    case "design-scored":
      note(event.design, {
        [event.phase]: event.scores,
        ...(event.phase === "search" && { objective: event.objective }),
      });
      view.leader = event.leader ?? view.leader;
      view.settledAt.push(event.at);
      break;
    case "proposal-failed":
      view.generation = event.generation;
      view.notes.push(`Generation ${event.generation}: the designer gave no design. ${event.cause}`);
      break;
    case "episode-played":
      view.episodes.set(event.id, event);
      view.phase = event.phase;
      if (event.score.kind === "unscored") view.unscored++;
      break;
    case "attack-played":
      view.attacks.push({ ...event.played, design: event.design, phase: event.phase });
      break;
    case "model-called":
      view.spent.calls++;
      view.spent.inputTokens += event.usage.inputTokens;
      view.spent.outputTokens += event.usage.outputTokens;
      if (event.dollars === undefined) view.spent.unpriced.add(event.model);
      else view.spent.dollars += event.dollars;
      break;
    case "model-retried":
      view.retries++;
      view.notes.push(`Retrying ${event.model}: ${event.cause}`);
      break;
    case "notice":
      view.notes.push(event.text);
      break;
    case "run-finished":
      view.result = event.result;
      view.leader = event.result.after.id;
      break;
    case "run-stopped":
      view.stopped = event.cause;
      break;
  }
  return view;
}
