import { describeControl } from "../../../../../policy/controls.js";
import { describeEdge } from "../../../../../policy/describe-change.js";
import { shorten } from "../../../../../support/text.js";
import { type Design, edgesOf } from "../../../../../system/design.js";
import { someOf } from "../../../../../ui/format.js";
import {
  type Content,
  code,
  container,
  definitions,
  details,
  list,
  note,
  pageOnly,
  quote,
  type Section,
} from "../../../../../ui/report/document.js";
import { graphOf } from "../../team/graph.js";
import { drawGraph, PAGE_WIDTH } from "../../team/svg.js";
import type { ReportData } from "../data/report-data.js";
import { nameOfAfter } from "../data/text.js";

/** Two drawings stand side by side if that shrinks them no further than this. */
const LEAST_SCALE = 0.75;

export function teamSection(report: ReportData): Section {
  const { before, after } = report;
  const isChanged = before.id !== after.id;
  const old = drawGraph(graphOf(before.design), isChanged ? "Before" : "Unchanged");
  const current = isChanged && drawGraph(graphOf(after.design, before.design), "After");
  const isPair = current && (old.width + current.width) * LEAST_SCALE <= PAGE_WIDTH;
  const body = [
    pageOnly(
      note(
        "An arrow is a message and its reply, and a label says what the gate holds them to. A thick arrow hands the conversation over, a dashed one asks a reviewer, and a rounded box is a group chat. A tool with + is gained, and one with − is lost.",
      ),
    ),
    container(isPair ? "graphs pair" : "graphs", current ? [pageOnly(old.drawing), current.drawing] : old.drawing),
    pageOnly(
      container(
        "rows",
        isChanged && details("The starting design in full", inFull(before.design)),
        details(`The ${nameOfAfter(report)} in full`, inFull(after.design)),
      ),
    ),
  ];
  return { id: "team", title: "The team", body };
}

function inFull(design: Design): Content {
  const agents = design.agents.map(({ name, tools, instructions }): [Content, Content] => [
    code(name),
    [`Holds ${someOf(tools, 100) || "no tool"}.`, instructions && quote(instructions)],
  ]);
  const reviewers = design.reviewers.map(({ name, human, instructions }): [Content, Content] => [
    code(name),
    ["A reviewer", human && ", who is a person in production", ".", instructions && quote(instructions)],
  ]);
  const controls = list(design.controls.map((control) => shorten(describeControl(control), 600)));
  const edges = list(edgesOf(design).map((edge) => shorten(describeEdge(edge), 600)));
  const chats = (design.chats ?? []).map(({ name, members, order = "round-robin" }): [Content, Content] => [
    code(name),
    `A ${order} chat of ${someOf(members, 100)}. Each sees every message.`,
  ]);
  return definitions([
    ...agents,
    ...reviewers,
    ...chats,
    ["Edges", edges || "None."],
    ["Controls", controls || "None."],
  ]);
}
