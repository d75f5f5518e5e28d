import type { Episode } from "../../../../../episode/transcript.js";
import { followEvents } from "../../../../../runs/archive/read-archive.js";
import type { Scores } from "../../../../../runs/events.js";
import type { Candidate } from "../../../../../runs/records.js";
import { memoize } from "../../../../../support/collections.js";
import type { Patch } from "../../../../../system/patch.js";
import { nothingToReport } from "../../../../../ui/report/common/header.js";
import { episodeIn } from "../../../../../ui/report/common/transcripts.js";
import { ancestryOf } from "../../../lineage.js";
import { listedChanges } from "../../tradeoff.js";
import type { HardenView } from "../../view.js";
import { advance, emptyView } from "../../view.js";
import { type Costs, costsOf } from "./costs.js";
import { type HazardRow, hazardRows } from "./hazards.js";

/** One of the two designs that a report compares. It has no scores until it has been played to the end. */
export type ComparedDesign = Candidate & { scores?: Omit<Scores, "verdicts"> };

/** What a report of `harden` is written from. */
export type ReportData = {
  folder: string;
  view: HardenView;
  start: NonNullable<HardenView["start"]>;
  before: ComparedDesign;
  /** The winner; in a run with no result, the leader; with no leader, the starting design. */
  after: ComparedDesign;
  /** Without those that only tell agents their rules, for which `told` stands. */
  changes: Patch[];
  told?: string;
  hazards: HazardRow[];
  costs: Costs;
  /** Gives nothing if the archive's file of episodes is missing or damaged. */
  episode(id: string): Episode | undefined;
};

export function readReportData(folder: string, view = followEvents(folder)().reduce(advance, emptyView())): ReportData {
  const { start, result, designs } = view;
  const [first] = designs.values();
  if (!start || !first) throw nothingToReport(folder, view);
  const leader = designs.get(view.leader ?? first.id) ?? first;
  const before: ComparedDesign = result
    ? { ...result.before, scores: result.before }
    : { ...first, scores: first.search };
  const after: ComparedDesign = result
    ? { ...result.after, scores: result.after }
    : { ...leader, scores: leader.search };
  const episode = memoize((id: string) => episodeIn(folder, view, id));
  const made = result?.changes ?? ancestryOf(leader, [...designs.values()]).flatMap(({ patches }) => patches);
  const { listed: changes, told } = listedChanges(made, before.design);
  return {
    ...{ folder, view, start, before, after, episode, changes, told },
    hazards: result
      ? hazardRows(start.hazards, result.before.verdicts, result.after.verdicts)
      : hazardRows(start.hazards, first.search?.verdicts ?? [], leader.search?.verdicts ?? []),
    costs: costsOf(view, before.id, after.id, episode),
  };
}
