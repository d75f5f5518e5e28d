import { factsOf } from "../../../../policy/controls.js";
import { panelOf } from "../../../../policy/facts.js";
import { groupBy, unique } from "../../../../support/collections.js";
import type { Design } from "../../../../system/design.js";
import { isBuiltIn } from "../../../../system/tools.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { crop, dim, type Line, pad, paragraph, span, type Tone, widthOf } from "../../../../ui/terminal/kit/line.js";
import { type Difference, graphOf, isPlainMessage, type TeamEdge, type TeamGraph, type TeamNode } from "./graph.js";
import { edgeLabel, movedText, orderLines, SIGNS, toolName } from "./labels.js";

/** `trunk` continues the tree beside the lines that `about` wraps to. */
type TreeRow = { lead: Line; trunk: string; about: string; isEdges?: boolean };

export type TreeOptions = {
  columns: number;
  /** The design to show the differences to. */
  earlier?: Design;
  hostile?: readonly string[];
  /** Where the tree would take more, nothing is wrapped. */
  mostRows?: number;
  mostTools?: number;
};

export const TREE_KEY =
  "In a team, → is a message and its reply, ⇒ a handoff, and ─ a seat in a chat. Brackets say what the gate holds an edge to. Since the start, + is new, − and × are removed, and ~ is changed.";

const MIN_ABOUT_COLUMNS = 28;
const ARROWS: Record<TeamEdge["kind"], string> = { message: "→", handoff: "⇒", chat: "─", review: "" };
const TONES: Record<Difference, Tone> = { same: "strong", new: "good", removed: "bad", changed: "warn" };

/**
 * The team as a tree of shortest routes from the entry, each agent beside its tools. An agent's other plain edges share
 * one leaf that names their ends, and any other edge gets a leaf of its own.
 */
export function treeLines(design: Design, options: TreeOptions): Line[] {
  const { columns, mostRows = Infinity } = options;
  const rows = rowsOf(design, options);
  const width = Math.min(Math.max(...rows.map(({ lead }) => widthOf(lead))), Math.floor(columns / 2)) + 2;
  const lines = rows.flatMap(({ lead, trunk, about, isEdges }): Line[] => {
    if (isEdges)
      return paragraph(about, columns - widthOf(lead), "dim").map((line, index) => [
        ...pad(index === 0 ? lead : [dim(trunk)], widthOf(lead)),
        ...line,
      ]);
    if (columns - width < MIN_ABOUT_COLUMNS) {
      const below = [dim(`${trunk}  `)];
      return [lead, ...paragraph(about, columns - widthOf(below)).map((line) => [...below, ...line])];
    }
    return paragraph(about, columns - width).map((line, index) => [
      ...pad(crop(index === 0 ? lead : [dim(trunk)], width - 1), width),
      ...line,
    ]);
  });
  if (lines.length <= mostRows) return lines;
  return rows.map(({ lead, about, isEdges }) =>
    isEdges ? [...lead, dim(about)] : [...pad(crop(lead, width - 1), width), span(about)],
  );
}

function rowsOf(design: Design, { earlier, hostile = [], mostTools = Infinity }: TreeOptions): TreeRow[] {
  const graph = graphOf(design, earlier);
  const { nodes } = graph;
  const entry = nodes.findIndex(({ role }) => role === "entry");
  const { edgesFrom, reachedBy } = spanningTree(graph, entry);
  const nameOf = (index: number) => titleOf(nodes[index] as TeamNode);
  const named = (node: TeamNode): Line => [
    span(node.difference === "same" ? "" : `${SIGNS[node.difference]} `, TONES[node.difference]),
    hostile.includes(node.name) ? icon("hostile", node.name) : span(titleOf(node), TONES[node.difference]),
  ];
  const wordsOn = (edge?: TeamEdge) => {
    const words = edge ? edgeLabel(edge, nodes) : [];
    return words.length > 0
      ? `[${words.map((word) => (word === edge?.difference ? `${word} edge` : word)).join(", ")}]`
      : "";
  };
  const rows: TreeRow[] = [];

  function visit(index: number, branch: string, trunk: string): void {
    const node = nodes[index] as TeamNode;
    const all = edgesFrom.get(index) ?? [];
    const children = all.filter((edge) => reachedBy.get(edge.to) === edge);
    // The way back along a chat's own edge says nothing new.
    const others = all.filter((edge) => !children.includes(edge) && !(edge.kind === "chat" && isTreeEdge(edge)));
    const plain = others.filter((edge) => isPlainMessage(edge) && edge.difference === "same");
    const leaves = [
      ...others
        .filter((edge) => !plain.includes(edge) && node.role !== "chat")
        .map((edge) => ({
          arrow: edge.difference === "removed" ? "×" : ARROWS[edge.kind],
          about: `${nameOf(edge.to)} ${wordsOn(edge)}`.trim(),
        })),
      ...(plain.length > 0 ? [{ arrow: ARROWS.message, about: plain.map(({ to }) => nameOf(to)).join(", ") }] : []),
    ];
    const about = [wordsOn(reachedBy.get(index)), aboutOf(node, mostTools)].filter(Boolean).join(" ");
    rows.push({
      lead: [dim(branch), ...named(node)],
      trunk: trunk + (children.length + leaves.length > 0 ? "│" : ""),
      about,
    });
    for (const child of children) {
      const isLast = child === children.at(-1) && leaves.length === 0;
      visit(child.to, `${trunk}${isLast ? "└" : "├"}${ARROWS[child.kind]} `, trunk + (isLast ? "   " : "│  "));
    }
    for (const leaf of leaves) {
      const isLast = leaf === leaves.at(-1);
      const lead = [dim(`${trunk}${isLast ? "└" : "├"}${leaf.arrow} `)];
      rows.push({ lead, trunk: trunk + (isLast ? "" : "│"), about: leaf.about, isEdges: true });
    }
  }
  const isTreeEdge = ({ from, to }: TeamEdge) => reachedBy.get(from)?.from === to;
  visit(entry, "", "");

  for (const [index, node] of nodes.entries()) {
    if (index === entry || reachedBy.has(index)) continue;
    const lead = [...(node.role === "reviewer" ? [icon("review"), span(" ")] : []), ...named(node)];
    rows.push({ lead, trunk: "", about: asideOf(node, design, mostTools) });
  }
  return rows;
}

/** Every direction that an edge can be taken in, and the one by which each node is first reached from the entry. */
function spanningTree({ edges }: TeamGraph, entry: number) {
  const directed = edges
    .filter(({ kind }) => kind !== "review")
    .flatMap((edge) =>
      edge.isTwoWay || edge.kind === "chat" ? [edge, { ...edge, from: edge.to, to: edge.from }] : [edge],
    );
  const edgesFrom = groupBy(directed, ({ from }) => from);
  const reachedBy = new Map<number, TeamEdge | undefined>([[entry, undefined]]);
  for (const index of reachedBy.keys())
    for (const edge of edgesFrom.get(index) ?? [])
      if (edge.difference !== "removed" && !reachedBy.has(edge.to)) reachedBy.set(edge.to, edge);
  return { edgesFrom, reachedBy };
}

function titleOf({ role, name }: TeamNode): string {
  return role === "chat" ? `chat ${name}` : name;
}

function aboutOf(node: TeamNode, mostTools: number): string {
  if (node.role === "chat") return orderLines(node).join("; ");
  const tools = node.tools.filter(({ tool }) => !isBuiltIn(tool));
  const shown = tools
    .slice(0, mostTools)
    .map((held) => (movedText(held) ? `${toolName(held)} (${movedText(held)})` : toolName(held)));
  return (
    [...shown, ...(tools.length > shown.length ? [`and ${tools.length - shown.length} more`] : [])].join(", ") ||
    "no tools"
  );
}

/** For a node that no route from the entry leads to. */
function asideOf(node: TeamNode, { controls }: Design, mostTools: number): string {
  if (node.difference === "removed") return node.tools.length > 0 ? `removed; ${aboutOf(node, mostTools)}` : "removed";
  if (node.role !== "reviewer") return `never gets a turn; ${aboutOf(node, mostTools)}`;
  const approvals = controls.filter((control) =>
    factsOf(control).some((fact) => panelOf(fact)?.by.includes(node.name)),
  );
  return `reviews ${unique(approvals.map(({ tool }) => tool)).join(", ") || "nothing"}`;
}
