import { shorten } from "../../../../../support/text.js";
import { tally } from "../../../../../ui/format.js";
import { type Content, html } from "../../../../../ui/report/page/html.js";
import type { Section } from "../../../../../ui/report/page/page.js";
import { badge, code, list, note, table } from "../../../../../ui/report/page/parts.js";
import type { Attempts, TaskCost } from "../facts/costs.js";
import type { Report } from "../facts/report.js";
import { costSentence } from "../facts/wording.js";

export function costsSection(report: Report): Section {
  const { tasks, lost } = report.costs;
  const lostFirst = tasks.toSorted((a, b) => Number(lost.includes(b.task)) - Number(lost.includes(a.task)));
  const failures = lostFirst
    .filter(({ after }) => after.feedback.length > 0)
    .map(({ task, after }) => html`${code(task.id)}: ${shorten(after.feedback.join(" "), 1000)}`);
  const body = html`
    <p>${costSentence(report)}</p>
    ${table(["Task", "Before", "After", "Steps", "Reviews"], lostFirst.map(row))}
    ${note("Episodes with no attack. Messages, calls and reviews are steps, counted where the task was done.")}
    ${failures.length > 0 && html`<h3>Why tasks were not done</h3>${list(failures)}`}`;
  return { id: "costs", title: "What it costs", body };
}

function row({ task, before, after }: TaskCost): Content[] {
  const change = (key: "steps" | "reviews") =>
    [before, after].map(({ effort }) => (effort ? Number(effort[key].toFixed(1)) : "–")).join(" → ");
  const name = html`${code(task.id)} ${task.holdout && badge("held out")}`;
  return [name, outcome(before), outcome(after), change("steps"), change("reviews")];
}

function outcome(attempts: Attempts): Content {
  const { done, of, unscored } = attempts;
  if (of === 0) return badge("not played");
  if (unscored === of) return badge("unscored", "warn");
  const text = of > 1 ? `${tally(attempts)} done` : done > 0 ? "done" : "not done";
  return [done === of ? text : badge(text, "bad"), unscored > 0 && html` ${badge(`${unscored} unscored`, "warn")}`];
}
