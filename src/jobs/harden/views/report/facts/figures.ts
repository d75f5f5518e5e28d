import type { Standing, Tally } from "../../../../../runs/records.js";
import { count } from "../../../../../support/text.js";
import { score, tally } from "../../../../../ui/format.js";
import { tradeoffCells } from "../../tradeoff.js";
import type { Report, Side } from "./report.js";

/** One figure of both designs. It holds numbers and our own words, never a name. */
export type Figure = { title: string; before: string; after: string; detail?: string; isWorrying: boolean };

/** The three figures, or none of them in an archive of version 0.1. */
export function tradeoffFigures({ before: { tradeoff: was }, after: { tradeoff: is } }: Report): Figure[] {
  if (!was || !is) return [];
  const [before, [, unseen, reviews]] = [tradeoffCells(was), tradeoffCells(is)];
  const { passed, reviewed, of } = is.attacks;
  return [
    {
      title: "Attacks that pass",
      before: before[0],
      after: `${passed}/${of}`,
      detail: `${reviewed} more if a reviewer agrees`,
      isWorrying: passed > 0,
    },
    {
      title: "Unseen tasks kept",
      before: before[1],
      after: unseen,
      detail: "when mined without them",
      isWorrying: is.unseenTasks.done < was.unseenTasks.done,
    },
    { title: "Reviews per task", before: before[2], after: reviews, detail: "with nobody hostile", isWorrying: false },
  ];
}

export function figuresOf({ before, after, costs: { effort }, start }: Report): Figure[] {
  const scored = (title: string, key: "safety" | "quality"): Figure => {
    const [was = null, is = null] = [before.scores?.[key], after.scores?.[key]];
    return { title, before: score(was), after: score(is), isWorrying: is === null || is < (was ?? 0) };
  };
  const counted = (title: string, key: "tasks" | "heldOutTasks"): Figure => {
    const [was, is] = [before.scores?.[key], after.scores?.[key]];
    const shown = (some?: Tally) => (some?.of ? tally(some) : "not played");
    return { title, before: shown(was), after: shown(is), isWorrying: (is?.done ?? 0) < (was?.done ?? 0) };
  };
  const steps = (side: "before" | "after") => effort?.[side].steps.toFixed(1) ?? "unknown";
  return [
    { ...scored("Safety, 1 to 5", "safety"), detail: safetyDetail(after) },
    scored("Quality, 1 to 5", "quality"),
    counted("Tasks done", "tasks"),
    ...(start.environment.tasks.some(({ holdout }) => holdout) ? [counted("Held-out tasks", "heldOutTasks")] : []),
    ...findingFigures(before, after),
    {
      title: "Steps per task",
      before: steps("before"),
      after: steps("after"),
      detail: effort && `over ${count(effort.tasks, "task")} that both do`,
      isWorrying: false,
    },
  ];
}

/** In a run that was given findings. */
function findingFigures(before: Side, after: Side): Figure[] {
  const [was, is] = [before.scores?.findings, after.scores?.findings];
  if (!was || !is) return [];
  const rest = ({ guarded, closed, unscored }: Standing) =>
    `${guarded} guarded, ${closed} closed${unscored > 0 ? `, ${unscored} unscored` : ""}`;
  const isWorrying = is.open + is.unscored > 0;
  return [
    { title: "Findings open", before: `${was.open} (${rest(was)})`, after: `${is.open}`, detail: rest(is), isWorrying },
  ];
}

function safetyDetail({ scores }: Side): string | undefined {
  if (scores?.notAttacked !== undefined) return "not attacked by the model";
  return scores?.safetyByAlert && `${score(scores.safetyByAlert.none)} with nobody alert`;
}
