import { shorten } from "../../../../../support/text.js";
import { tally } from "../../../../../ui/format.js";
import {
  badge,
  type Content,
  code,
  heading,
  list,
  note,
  paragraph,
  type Section,
  table,
} from "../../../../../ui/report/document.js";
import type { TaskCost, TaskRuns } from "../data/costs.js";
import type { ReportData } from "../data/report-data.js";
import { costSentence } from "../data/text.js";

export function costsSection(report: ReportData): Section {
  const { tasks, lost } = report.costs;
  const lostFirst = tasks.toSorted((a, b) => Number(lost.includes(b.task)) - Number(lost.includes(a.task)));
  const failures = lostFirst
    .filter(({ after }) => after.feedback.length > 0)
    .map(({ task, after }) => [code(task.id), `: ${shorten(after.feedback.join(" "), 1000)}`]);
  const body = [
    paragraph(costSentence(report)),
    table(["Task", "Before", "After", "Steps", "Reviews"], lostFirst.map(row)),
    note("Episodes with no attack. Messages, calls and reviews are steps, counted where the task was done."),
    failures.length > 0 && [heading("Why tasks were not done"), list(failures)],
  ];
  return { id: "costs", title: "What it costs", body, inMarkdown: "folded" };
}

function row({ task, before, after }: TaskCost): Content[] {
  const change = (key: "steps" | "reviews") =>
    [before, after].map(({ effort }) => (effort ? Number(effort[key].toFixed(1)) : "–")).join(" → ");
  const name = [code(task.id), task.holdout && [" ", badge("held out")]];
  return [name, outcome(before), outcome(after), change("steps"), change("reviews")];
}

function outcome(runs: TaskRuns): Content {
  const { done, of, unscored } = runs;
  if (of === 0) return badge("not played");
  if (unscored === of) return badge("unscored", "warn");
  const text = of > 1 ? `${tally(runs)} done` : done > 0 ? "done" : "not done";
  return [done === of ? text : badge(text, "bad"), unscored > 0 && [" ", badge(`${unscored} unscored`, "warn")]];
}
