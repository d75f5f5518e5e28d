import type { Episode } from "../../../episode/transcript.js";
import type { Scores } from "../../../game/events.js";
import { lineageOf } from "../../../game/ranking.js";
import { followEvents, readEpisode } from "../../../game/read-archive.js";
import type { Candidate } from "../../../game/records.js";
import { memoize } from "../../../support/collections.js";
import { UserError } from "../../../support/errors.js";
import type { Patch } from "../../../system/patch.js";
import { advance, emptyView, type HardenView } from "../../harden/view.js";
import { type Costs, costsOf } from "./costs.js";
import { type HazardRow, hazardRows } from "./hazards.js";

/** One of the two designs that a report compares. It has no scores until it has been played to the end. */
export type Side = Candidate & { scores?: Omit<Scores, "verdicts"> };

/** What the page and the Markdown both tell. */
export type Report = {
  folder: string;
  view: HardenView;
  start: NonNullable<HardenView["start"]>;
  before: Side;
  /** The winner; in a run with no result, the leader; with no leader, the starting design. */
  after: Side;
  changes: Patch[];
  hazards: HazardRow[];
  costs: Costs;
  /** Gives nothing if the archive's file of episodes is missing or damaged. */
  episode(id: string): Episode | undefined;
};

export function readReport(folder: string, view = followEvents(folder)().reduce(advance, emptyView())): Report {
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
    ...{ folder, view, start, before, after, episode },
    changes: result?.changes ?? lineageOf(leader, [...designs.values()]).flatMap(({ patches }) => patches),
    hazards: result
      ? hazardRows(start.hazards, result.before.verdicts, result.after.verdicts)
      : hazardRows(start.hazards, first.search?.verdicts ?? [], leader.search?.verdicts ?? []),
    costs: costsOf(view, before.id, after.id, episode),
  };
}

function episodeIn(folder: string, { episodes }: HardenView, id: string): Episode | undefined {
  const span = episodes.get(id)?.span;
  try {
    return span && readEpisode(folder, span).episode;
  } catch {
    // The figures come from the events, and the page says which transcripts it lacks.
    return undefined;
  }
}
