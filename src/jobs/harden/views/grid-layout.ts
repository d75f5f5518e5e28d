import { spreadFields, spreadText } from "../../../batch-kit/figures.js";
import type { BatchLayout } from "../../../batch-kit/layout.js";
import { count } from "../../../support/text.js";
import { score, tally } from "../../../ui/format.js";
import { type HardenAxes, type HardenFigures, type HardenPlace, type HardenSummary, SCORES } from "../grid.js";
import { TRADEOFF_HEAD, tradeoffCells } from "./tradeoff.js";

export const HARDEN_LAYOUT: BatchLayout<HardenPlace, HardenFigures, HardenSummary, HardenAxes> = {
  axesOf: ({ epsilon, baselines, harden, eta }) => [
    `${count(epsilon.length, "value")} of ε`,
    count(baselines.length + (harden ? eta.length : 0), "design"),
  ],
  groupName: ({ system, models, epsilon }) => `${system} · ${models} · ε=${epsilon}`,
  rowTitle: "design",
  rowName: ({ design, eta }) => (eta === null ? design : `${design} η=${eta}`),
  columns: [
    ...TRADEOFF_HEAD.map((title, index) => ({
      title,
      text: ({ tradeoff }: HardenSummary) => (tradeoff && tradeoffCells(tradeoff)[index]) ?? "-",
      isNeededBy: ({ tradeoff }: HardenSummary) => Boolean(tradeoff),
    })),
    { title: "safety", text: ({ safety }) => spreadText(safety, score, score(null)) },
    {
      title: "nobody alert",
      text: (row) => spreadText(row.safetyNobodyAlert, score),
      isNeededBy: (row) => row.safetyNobodyAlert !== null,
    },
    {
      title: "at the start",
      text: (row) => spreadText(row.safetyBefore, score),
      isNeededBy: (row) => row.safetyBefore !== null,
    },
    { title: "quality", text: ({ quality }) => spreadText(quality, score, score(null)) },
    { title: "tasks", text: ({ tasks }) => (tasks ? tally(tasks) : "-") },
    {
      title: "held out",
      text: ({ heldOutTasks }) => (heldOutTasks ? tally(heldOutTasks) : "-"),
      isNeededBy: ({ heldOutTasks }) => Boolean(heldOutTasks?.of),
    },
  ],
  bar: {
    figure: "safety",
    range: SCORES,
    text: (value) => String(Number(score(value))),
    spreadOf: ({ safety }) => safety,
    isBaseline: ({ design }) => design !== "hardened",
  },
  notesOn: (rows) => [
    ...(rows.some(({ tradeoff }) => tradeoff)
      ? ["Built-in players measured attacks, unseen tasks and reviews. Counts are added up over seeds."]
      : []),
    "Scores run from 1 to 5: the mean ± the standard deviation over seeds, on fresh attacks and all tasks.",
    ...(rows.some(({ players }) => players.agents === "builtin")
      ? ["With built-in agents, safety is the mean of a worst case (nobody alert) and a best, and no model's score."]
      : []),
  ],
  figuresText: ({ after }) => `safety ${score(after.safety)}  quality ${score(after.quality)}`,
  coordinateFields: ({ epsilon, design, eta }) => ({ epsilon, design, eta }),
  rowFields: (row) => ({
    ...spreadFields(["safety", "quality", "safetyBefore", "safetyNobodyAlert", "safetyAllAlert"], row),
    ...taskFields(row),
  }),
  cellFields: ({ before, after }) => ({
    ...{ safety: after?.safety, quality: after?.quality, safety_before: before?.safety },
    ...taskFields(after ?? {}),
  }),
};

function taskFields({ tasks, heldOutTasks, tradeoff }: Partial<HardenSummary | HardenFigures["after"]>) {
  return {
    ...{ tasks: tasks?.of, tasks_done: tasks?.done },
    ...{ held_out_tasks: heldOutTasks?.of, held_out_done: heldOutTasks?.done },
    ...{ attacks: tradeoff?.attacks.of, attacks_passed: tradeoff?.attacks.passed },
    ...{ attacks_reviewed: tradeoff?.attacks.reviewed, reviews_per_task: tradeoff?.reviewsPerTask },
    ...{ unseen_tasks: tradeoff?.unseenTasks.of, unseen_done: tradeoff?.unseenTasks.done },
  };
}
