import type { Stored } from "../runs/archive/archive.js";
import type { JobEvent } from "../runs/events.js";
import type { RunCost } from "../runs/records.js";
import type { Design } from "../system/design.js";

/** What the views know of the result of any job. */
export type AnyResult = RunCost & { caveats?: string[]; noResult?: string };

/** An event that every job has, as it is stored. */
export type SharedEvent = Stored<JobEvent<AnyResult, never>>;
export type StartEvent = Extract<SharedEvent, { type: "run-started" }>;
export type EpisodeEntry = Extract<SharedEvent, { type: "episode-played" }>;

/** An event of any job, as it is stored. */
export type AnyEvent = { type: string; at: number };

/** A run so far. The terminal UI, the plain lines and the report all show this, so they cannot disagree. */
export type RunView<Result = AnyResult> = {
  start?: StartEvent;
  lastEventAt?: number;
  /** By id. `readEpisode` gives the transcript at an entry's `span`. */
  episodes: Map<string, EpisodeEntry>;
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

/** The design that an episode was played on, as far as its team goes. Only `harden` has more than one. */
export function designOf(
  view: RunView & { designs?: ReadonlyMap<string, { design: Design }> },
  id?: string,
): Design | undefined {
  return view.designs ? view.designs.get(id ?? "")?.design : view.start?.design;
}

export type Reducer<View, Event> = {
  emptyView(): View;
  /** Changes the view in place, so that a long run costs no more per event than a short one. Use the one returned. */
  advance(view: View, event: Event): View;
};

/** A job's fold, from the part of the view that is its own and what each event does to that part. */
export function reducerOf<View extends RunView, Event extends AnyEvent>(
  emptyPart: () => Omit<View, keyof RunView>,
  advancePart: (view: View, event: Event) => void,
): Reducer<View, Event> {
  const emptyView = () => {
    const spent = { calls: 0, inputTokens: 0, outputTokens: 0, dollars: 0, unpriced: new Set<string>() };
    const shared: RunView = { episodes: new Map(), unscored: 0, spent, retries: 0, notes: [] };
    return { ...shared, ...emptyPart() } as View;
  };
  return {
    emptyView,
    advance(earlier, event) {
      const view = event.type === "run-started" ? emptyView() : earlier;
      advanceShared(view, event as AnyEvent as SharedEvent);
      advancePart(view, event);
      return view;
    },
  };
}

function advanceShared(view: RunView, event: SharedEvent): void {
  view.lastEventAt = event.at;
  switch (event.type) {
    case "run-started":
      view.start = event;
      break;
    case "episode-played":
      view.episodes.set(event.id, event);
      if (event.score.kind === "unscored") view.unscored++;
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
      break;
    case "run-stopped":
      view.stopped = event.cause;
      break;
  }
}
