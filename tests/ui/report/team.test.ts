import { expect, test } from "vitest";
import { graphOf } from "../../../src/jobs/harden/views/team/graph.js";
import { toMermaid } from "../../../src/jobs/harden/views/team/mermaid.js";
import { drawGraph } from "../../../src/jobs/harden/views/team/svg.js";
import { treeLines } from "../../../src/jobs/harden/views/team/tree.js";
import { DesignFile } from "../../../src/policy/kinds/all.js";
import { applyPatches } from "../../../src/system/patch.js";
import { textOf, widthOf } from "../../../src/ui/terminal/kit/line.js";
import { mama, writeSystem } from "../../helpers/systems.js";
import { CHAT, DONE, edge, VAULT } from "../../helpers/vault.js";
import { AFTER, BEFORE } from "./teams.js";

const team = (names: string[], edges: string[][]) =>
  DesignFile.parse({ format: 1, entry: names[0], agents: names.map((name) => ({ name, tools: ["pay"] })), edges });
const decoded = (text: string) => text.replace(/&?#(\d+);/g, (_, code) => String.fromCodePoint(code));

test("the graph marks what was added and lost, and who asks which reviewer", () => {
  const before = team(
    ["a", "b"],
    [
      ["a", "b"],
      ["b", "a"],
    ],
  );
  const after = applyPatches(before, [
    { op: "revoke-tool", agent: "a", tool: "pay" },
    { op: "add-reviewer", name: "r", instructions: "" },
    { op: "add-control", control: { kind: "approval", tool: "pay", by: ["r"] } },
    { op: "add-control", control: { kind: "limit", tool: "pay", calls: 1 } },
    { op: "add-control", control: { kind: "delimit", tool: "pay" } },
  ]);
  expect(toMermaid(graphOf(after, before)).slice(1, 6).map(decoded)).toEqual([
    '  n0["<b>a</b> (entry, changed)<br>−pay"]',
    '  n1["<b>b</b><br>pay (1 rule, review)"]',
    '  n2{{"<b>r</b> (new reviewer)"}}',
    "  n0 <--> n1",
    "  n1 -.-> n2",
  ]);
});

test("the terminal's tree tells every kind of edge and of change apart without colour", () => {
  expect(treeLines(AFTER, { columns: 110, earlier: BEFORE }).map((line) => textOf(line).trimEnd())).toEqual([
    "~ front              −get_key (to keeper), search",
    "├⇒ billing           [handoff, changed] refund",
    "│  ├─ + chat office  in turn: billing, legal and audit",
    "│  │  ├─ legal       sign",
    "│  │  │  └→ audit",
    "│  │  └─ audit       no tools",
    "│  └→ keeper [new edge, sends typed, but unbounded]",
    "├→ + keeper          [new edge, reply only done / failed] +get_key (from front)",
    "├× legal [removed edge]",
    "└× chat lobby",
    "◆ + boss             reviews refund",
    "− intern             removed; −print",
    "− chat lobby         removed",
  ]);
  for (const columns of [38, 78])
    for (const line of treeLines(AFTER, { columns, earlier: BEFORE }))
      expect(widthOf(line)).toBeLessThanOrEqual(columns);
});

test("the page and Mermaid have the same words, and a shape for each kind", () => {
  const { markup, source } = drawGraph(graphOf(AFTER, BEFORE), "After").drawing;
  const mermaid = decoded(source?.lines.join("\n") ?? "");
  for (const drawn of [decoded(String(markup)), mermaid])
    for (const words of [
      ...[
        "handoff, changed",
        "reply only done / failed",
        "sends typed, but unbounded",
        "in turn: billing, legal and audit",
      ],
      ...["+get_key", "from front", "−get_key", "to keeper", "removed chat", "new chat"],
    ])
      expect(drawn).toContain(words);
  for (const arrow of ["==>", " --- ", "-.-x", '(["']) expect(mermaid).toContain(arrow);
  expect(String(markup)).not.toMatch(/NaN|undefined/);
});

test.each([1, 15, 50])("a team of %i in which everyone can message everyone is drawn or declined", (size) => {
  const names = Array.from({ length: size }, (_, index) => `agent${index}`);
  const edges = names.flatMap((from) => names.flatMap((to) => (from === to ? [] : [[from, to]])));
  const drawing = String(drawGraph(graphOf(team(names, edges)), "Team").drawing.markup);
  expect(drawing).toContain(size > 15 ? "too large to draw" : "<svg");
  expect(drawing).not.toMatch(/NaN|Infinity/);
});

test.each([
  ["a handoff", edge({ kind: "handoff" }), /front hands the conversation to keeper, for get_patient.*\nkeeper calls/],
  ["a chat", CHAT, /front asks the chat room for get_patient\n.*\n.*\nkeeper reports to the chat room: \[\{"id":"P-1"/],
  [
    "a typed reply, after the calls that led to it",
    edge({ returns: DONE }),
    /front asks keeper for get_patient\nkeeper calls get_patient.*\n.*\nThe typed reply from keeper to front: "done"/,
  ],
])("a transcript shows %s", async (_name, design, expected) => {
  expect((await mama("play", writeSystem(VAULT, design), "--task", "discharge")).stdout).toMatch(expected);
});
