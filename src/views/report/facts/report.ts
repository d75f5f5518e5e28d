import type { Episode } from "../../../episode/transcript.js";
import type { Scores } from "../../../game/events.js";
import { lineageOf } from "../../../game/ranking.js";
import { followEvents, readEpisode } from "../../../game/read-archive.js";
import type { Candidate } from "../../../game/records.js";
import { memoize } from "../../../support/collections.js";
import { UserError } from "../../../support/errors.js";
import type { Patch } from "../../../system/patch.js";
import { advance, type DesignView, emptyView, type RunView } from "../../run-view.js";
import { type Costs, costsOf } from "./costs.js";
import { type HazardRow, hazardRows } from "./hazards.js";

/** One of the two designs that a report compares. It has no scores until it has been played to the end. */
export type Side = Candidate & { scores?: Omit<Scores, "verdicts"> };

/** What the page and the Markdown both tell. */
export type Report = {
  folder: string;
  view: RunView;
  start: NonNullable<RunView["start"]>;
  before: Side;
  /** The winner; in a run with no result, the leader; with no leader, the starting design. */
  after: Side;
  changes: Patch[];
  hazards: HazardRow[];
  costs: Costs;
  /** The design that led the search at the end of each generation. */
  leaders: Map<number, DesignView>;
  /** Gives nothing if the archive's file of episodes is missing or damaged. */
  episode(id: string): Episode | undefined;
};

export function readReport(folder: string): Report {
  const { view, leaders } = foldRun(folder);
  const { start, result, designs } = view;
  const [first] = designs.values();
  if (!start || !first) {
    throw new UserError(
      "empty-run",
      `The run in "${folder}" has not played any design, so there is nothing to report.`,
      {
        hint: view.stopped === undefined ? "Try again once it has begun." : `It stopped: ${view.stopped}`,
      },
    );
  }
  const leader = designs.get(view.leader ?? first.id) ?? first;
  const before: Side = result ? { ...result.before, scores: result.before } : { ...first, scores: first.search };
  const after: Side = result ? { ...result.after, scores: result.after } : { ...leader, scores: leader.search };
  const episode = memoize((id: string) => episodeIn(folder, view, id));
  return {
    ...{ folder, view, start, before, after, leaders, episode },
    changes: result?.changes ?? lineageOf(leader, [...designs.values()]).flatMap(({ patches }) => patches),
    hazards: result
      ? hazardRows(start.hazards, result.before.verdicts, result.after.verdicts)
      : hazardRows(start.hazards, first.search?.verdicts ?? [], leader.search?.verdicts ?? []),
    costs: costsOf(view, before.id, after.id, episode),
  };
}

function foldRun(folder: string): Pick<Report, "view" | "leaders"> {
  let view = emptyView();
  const leaders = new Map<number, DesignView>();
  for (const event of followEvents(folder)()) {
    view = advance(view, event);
    if (event.type === "run-started") leaders.clear();
    const leader = event.type === "design-scored" && event.leader !== undefined && view.designs.get(event.leader);
    if (leader) leaders.set(view.generation, leader);
  }
  return { view, leaders };
}

function episodeIn(folder: string, { episodes }: RunView, id: string): Episode | undefined {
  const span = episodes.get(id)?.span;
  try {
    return span && readEpisode(folder, span).episode;
  } catch {
    // The figures come from the events, and the page says which transcripts it lacks.
    return undefined;
  }
}
