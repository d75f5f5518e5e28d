import { describeControl } from "../../../../../policy/controls.js";
import { shorten } from "../../../../../support/text.js";
import type { Design } from "../../../../../system/design.js";
import { teamOf } from "../../../../../system/graph.js";
import { someOf } from "../../../../../ui/format.js";
import { html, type Markup } from "../../../../../ui/report/page/html.js";
import type { Section } from "../../../../../ui/report/page/page.js";
import { code, facts, fold, list, note, quote } from "../../../../../ui/report/page/parts.js";
import type { Report } from "../facts/report.js";
import { graphOf } from "../facts/team.js";
import { nameOfAfter } from "../facts/wording.js";
import { drawGraph, PAGE_WIDTH } from "./graph.js";

/** Two drawings stand side by side if that shrinks them no further than this. */
const LEAST_SCALE = 0.75;

export function teamSection(report: Report): Section {
  const { before, after } = report;
  const isChanged = before.id !== after.id;
  const figure = (title: string, drawing: Markup) => html`<figure class="graph"><h3>${title}</h3>${drawing}</figure>`;
  const old = drawGraph(graphOf(before.design), "arrow-before");
  const current = isChanged && drawGraph(graphOf(after.design, before.design), "arrow-after");
  const isPair = current && (old.width + current.width) * LEAST_SCALE <= PAGE_WIDTH;
  const body = html`
    ${note(`An arrow is a way to send messages, and a dashed one asks a reviewer. What is new is blue, and a tool that
      an agent lost is struck out.`)}
    <div class="graphs ${isPair && "pair"}">
      ${figure(isChanged ? "Before" : "Unchanged", old.drawing)}
      ${current && figure("After", current.drawing)}
    </div>
    <div class="rows">
      ${isChanged && fold("The starting design in full", inFull(before.design))}
      ${fold(`The ${nameOfAfter(report)} in full`, inFull(after.design))}
    </div>`;
  return { id: "team", title: "The team", body };
}

function inFull(design: Design): Markup {
  const agents = design.agents.map(({ name, tools, instructions }): [Markup, Markup] => [
    code(name),
    html`Holds ${someOf(tools, 100) || "no tool"}. Can message ${someOf(teamOf(design).contactsOf(name), 100) || "nobody"}.
      ${instructions && quote(instructions)}`,
  ]);
  const reviewers = design.reviewers.map(({ name, human, instructions }): [Markup, Markup] => [
    code(name),
    html`A reviewer${human && ", who is a person in production"}. ${instructions && quote(instructions)}`,
  ]);
  const controls = list(design.controls.map((control) => shorten(describeControl(control), 600)));
  return facts([...agents, ...reviewers, ["Controls", controls || "None."]]);
}
