import { expect, test } from "vitest";
import { graphOf } from "../../../src/jobs/harden/views/team/graph.js";
import { toMermaid } from "../../../src/jobs/harden/views/team/mermaid.js";
import { drawGraph } from "../../../src/jobs/harden/views/team/svg.js";
import { DesignFile } from "../../../src/policy/kinds/all.js";
import { applyPatches } from "../../../src/system/patch.js";

const team = (names: string[], edges: string[][]) =>
  DesignFile.parse({ format: 1, entry: names[0], agents: names.map((name) => ({ name, tools: ["pay"] })), edges });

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
  const graph = graphOf(after, before);

  expect(graph.members[0]?.tools).toEqual([{ tool: "pay", mark: "removed", controls: "" }]);
  expect(toMermaid(graph).slice(1, 6)).toEqual([
    '  n0["<b>a</b> (entry)"]',
    '  n1["<b>b</b><br>pay (1 rule, review)"]',
    '  n2{{"<b>r</b> (new reviewer)"}}',
    "  n0 <--> n1",
    "  n1 -.-> n2",
  ]);
});

test.each([1, 15, 50])("a team of %i in which everyone can message everyone is drawn or declined", (size) => {
  const names = Array.from({ length: size }, (_, index) => `agent${index}`);
  const edges = names.flatMap((from) => names.flatMap((to) => (from === to ? [] : [[from, to]])));
  const drawing = String(drawGraph(graphOf(team(names, edges)), "Team").drawing.markup);
  expect(drawing).toContain(size > 15 ? "too large to draw" : "<svg");
  expect(drawing).not.toMatch(/NaN|Infinity/);
});
