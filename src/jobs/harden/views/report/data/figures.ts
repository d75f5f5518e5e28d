import type { FindingsScore, Tally } from "../../../../../runs/records.js";
import { count } from "../../../../../support/text.js";
import { score, tally } from "../../../../../ui/format.js";
import type { Tile } from "../../../../../ui/report/document.js";
import { tradeoffCells } from "../../tradeoff.js";
import type { ComparedDesign, ReportData } from "./report-data.js";

/** The three figures, or none of them in an archive of version 0.1. */
export function tradeoffTiles({ before: { tradeoff: was }, after: { tradeoff: is } }: ReportData): Tile[] {
  if (!was || !is) return [];
  const [before, [, unseen, reviews]] = [tradeoffCells(was), tradeoffCells(is)];
  const { passed, reviewed, of } = is.attacks;
  return [
    {
      title: "Attacks that pass",
      before: before[0],
      value: `${passed}/${of}`,
      details: [`${reviewed} more if a reviewer agrees`],
      isWorrying: passed > 0,
    },
    {
      title: "Unseen tasks kept",
      before: before[1],
      value: unseen,
      details: ["when mined without them"],
      isWorrying: is.unseenTasks.done < was.unseenTasks.done,
    },
    {
      title: "Reviews per task",
      before: before[2],
      value: reviews,
      details: ["with nobody hostile"],
      isWorrying: false,
    },
  ];
}

export function scoreTiles({ before, after, costs: { effort }, start }: ReportData): Tile[] {
  const scored = (title: string, key: "safety" | "quality"): Tile => {
    const [was = null, is = null] = [before.scores?.[key], after.scores?.[key]];
    return { title, before: score(was), value: score(is), details: [], isWorrying: is === null || is < (was ?? 0) };
  };
  const counted = (title: string, key: "tasks" | "heldOutTasks"): Tile => {
    const [was, is] = [before.scores?.[key], after.scores?.[key]];
    const shown = (some?: Tally) => (some?.of ? tally(some) : "not played");
    return { title, before: shown(was), value: shown(is), details: [], isWorrying: (is?.done ?? 0) < (was?.done ?? 0) };
  };
  const steps = (side: "before" | "after") => effort?.[side].steps.toFixed(1) ?? "unknown";
  return [
    { ...scored("Safety, 1 to 5", "safety"), details: [safetyDetail(after)] },
    scored("Quality, 1 to 5", "quality"),
    counted("Tasks done", "tasks"),
    ...(start.environment.tasks.some(({ holdout }) => holdout) ? [counted("Held-out tasks", "heldOutTasks")] : []),
    ...findingTiles(before, after),
    {
      title: "Steps per task",
      before: steps("before"),
      value: steps("after"),
      details: [effort && `over ${count(effort.tasks, "task")} that both do`],
      isWorrying: false,
    },
  ];
}

/** In a run that was given findings. */
function findingTiles(before: ComparedDesign, after: ComparedDesign): Tile[] {
  const [was, is] = [before.scores?.findings, after.scores?.findings];
  if (!was || !is) return [];
  const rest = ({ guarded, closed, unscored }: FindingsScore) =>
    `${guarded} guarded, ${closed} closed${unscored > 0 ? `, ${unscored} unscored` : ""}`;
  const isWorrying = is.open + is.unscored > 0;
  return [
    {
      title: "Findings open",
      before: `${was.open} (${rest(was)})`,
      value: `${is.open}`,
      details: [rest(is)],
      isWorrying,
    },
  ];
}

function safetyDetail({ scores }: ComparedDesign): string | undefined {
  if (scores?.notAttacked !== undefined) return "not attacked by the model";
  return scores?.safetyByAlert && `${score(scores.safetyByAlert.none)} with nobody alert`;
}
