import { describeControl } from "../../../../policy/controls.js";
import type { Scores } from "../../../../runs/events.js";
import { groupBy, unique } from "../../../../support/collections.js";
import { canonical } from "../../../../support/json.js";
import { count } from "../../../../support/text.js";
import { compromisedBy } from "../../../../system/attack.js";
import type { Design } from "../../../../system/design.js";
import { score, tally } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { block, dim, flow, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { PageContext, TextPage } from "../../../../ui/terminal/page.js";
import { treeLines } from "../team/tree.js";
import { listedChanges, MEASURED_BY, moveOf } from "../tradeoff.js";
import type { DesignView, HardenView } from "../view.js";
import { agentRiskLines } from "./agents.js";
import { diffLines } from "./diff.js";
import { findingCounts, labelOf, latestScores, scoreLabel, tradeoffItems, verdictCounts } from "./labels.js";

const AUTHORS = { user: "as given", builtin: "by the built-in designer", model: "by the model designer" };

export function designPage({ view, columns }: PageContext<HardenView>, one: DesignView): TextPage {
  const { id, design, patches, search, confirmation, dropped } = one;
  const parent = view.designs.get(one.parent ?? "");
  const scores = latestScores(one);
  const hostile = hostileIn(scores);
  const { listed, told } = listedChanges(patches, parent?.design);
  const title = `${labelOf(view, one)} ${id}`;
  const about: Line[] = [
    [span(title, "strong")],
    ...(id === view.leader ? [[icon("leader", view.result ? "winner" : "leads")]] : []),
    [dim(AUTHORS[one.author])],
  ];
  const figures = (phase: string, its?: Scores) =>
    flow(its ? figureItems(its) : [], columns - 11).map((line, index) => [
      dim((index ? "" : phase).padEnd(11)),
      ...line,
    ]);
  const lines = [
    ...flow(about, columns),
    ...(one.tradeoff ? [...flow(tradeoffItems(one.tradeoff), columns), ...paragraph(MEASURED_BY, columns, "dim")] : []),
    ...(one.tradeoff && parent ? moveFields(moveOf(one, parent.design), columns) : []),
    ...figures("search", search),
    ...figures("confirmed", confirmation),
    ...(scores ? flow(verdictCounts(scores), columns - 11) : []).map((line, index) => [
      dim((index ? "" : "hazards").padEnd(11)),
      ...line,
    ]),
    ...(scores ? flow(findingCounts(scores), columns) : []),
    ...(dropped === undefined ? [] : paragraph(dropped, columns, "warn", [span("Dropped: ", "warn")])),
    ...warningsOf(scores).flatMap((text) => paragraph(text, columns, "warn")),
    ...block(
      parent ? "Team, beside the start" : "Team",
      treeLines(design, { columns, hostile, earlier: parent && view.start?.design }),
      columns,
    ),
    ...(hostile.length > 0
      ? paragraph("taken over by a top attack that did harm", columns, "dim", [icon("hostile", "")])
      : []),
    ...agentRiskLines(view, id, columns),
    ...(parent
      ? block(
          `${count(listed.length, "change")} to ${labelOf(view, parent)} ${parent.id}`,
          [...diffLines(listed, parent.design, columns), ...(told ? paragraph(told, columns, "dim") : [])],
          columns,
        )
      : []),
    ...block(count(design.controls.length, "control"), controlLines(design, parent?.design, columns), columns),
    ...block(
      "What went wrong in clean episodes",
      (scores?.feedback ?? []).flatMap((text) => paragraph(text, columns, "plain", [dim("· ")])),
      columns,
    ),
    ...block("Instructions", instructionLines(design, columns), columns),
  ];
  return { kind: "text", title, design: id, lines };
}

function moveFields({ text, forcedBy, task }: ReturnType<typeof moveOf>, columns: number): Line[] {
  const attack = `${forcedBy}${task === undefined ? "" : `, during the task ${task}`}`;
  return [
    ...(forcedBy === undefined ? [] : paragraph(attack, columns, "bad", [dim("forced by".padEnd(11))])),
    ...paragraph(text, columns, "plain", [dim("move".padEnd(11))]),
  ];
}

export function figureItems({ safety, safetyByAlert, quality, tasks, heldOutTasks }: Scores): Line[] {
  const range = safetyByAlert && safetyByAlert.none !== safetyByAlert.all ? safetyByAlert : undefined;
  return [
    [span("safety "), scoreLabel(safety), dim(range ? ` (${score(range.none)} to ${score(range.all)})` : "")],
    [span("quality "), scoreLabel(quality)],
    [span(`tasks ${tally(tasks)}`)],
    ...(heldOutTasks.of > 0 ? [[span(`held out ${tally(heldOutTasks)}`)]] : []),
  ];
}

export function hostileIn(scores: Scores | undefined): string[] {
  return unique((scores?.strongest ?? []).flatMap(({ attack, safety }) => (safety < 5 ? compromisedBy(attack) : [])));
}

export function warningsOf(scores: Scores | undefined): string[] {
  const { noScore, notAttacked, broken = [] } = scores ?? {};
  return [
    noScore !== undefined && `No score: ${noScore}`,
    notAttacked !== undefined && `Not attacked by the model: ${notAttacked}`,
    broken.length > 0 && `It breaks ${broken.join(", ")}.`,
  ].filter((text) => typeof text === "string");
}

function controlLines({ controls }: Design, parent: Design | undefined, columns: number): Line[] {
  const inherited = new Set((parent?.controls ?? controls).map((control) => canonical(control)));
  return [...groupBy(controls, ({ tool }) => tool).values()]
    .flat()
    .flatMap((control) =>
      paragraph(describeControl(control), columns, "plain", [
        inherited.has(canonical(control)) ? span("  ") : span("+ ", "good"),
        dim(control.kind.padEnd(9)),
      ]),
    );
}

function instructionLines({ agents, reviewers }: Design, columns: number): Line[] {
  return [...agents, ...reviewers].flatMap(({ name, instructions }) => [
    [span(name, "accent")],
    ...paragraph(instructions.trim() || "None.", columns, "plain", [span("  ")]),
  ]);
}
