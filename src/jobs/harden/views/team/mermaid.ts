import { shorten, toSafeLine } from "../../../../support/text.js";
import type { Difference, TeamEdge, TeamGraph, TeamNode } from "./graph.js";
import { edgeLabel, nodeTag, orderLines, toolName, toolNote } from "./labels.js";

const MAX_TOOLS = 12;
const ARROWS: Record<TeamEdge["kind"], string> = { message: "-->", handoff: "==>", chat: "---", review: "-.->" };
const SHAPES: Record<TeamNode["role"], [string, string]> = {
  entry: ["[", "]"],
  agent: ["[", "]"],
  reviewer: ["{{", "}}"],
  chat: ["([", "])"],
};
const STYLES: Partial<Record<Difference, string>> = { new: "stroke-width:3px", removed: "stroke-dasharray:2 4" };

export function toMermaid({ nodes, edges }: TeamGraph): string[] {
  const classes = Object.entries(STYLES).flatMap(([name, style]) => {
    const ids = nodes.flatMap(({ difference }, index) => (difference === name ? [`n${index}`] : []));
    return ids.length > 0 ? [`  classDef ${name} ${style}`, `  class ${ids.join(",")} ${name}`] : [];
  });
  return [
    "flowchart TD",
    ...nodes.map((node, index) => `  n${index}${SHAPES[node.role].join(`"${textOf(node)}"`)}`),
    ...edges.map((edge) => {
      const label = edgeLabel(edge, nodes).map((line) => literal(line, 60));
      return `  n${edge.from} ${arrowOf(edge)}${label.length > 0 ? `|"${label.join("<br>")}"|` : ""} n${edge.to}`;
    }),
    ...classes,
  ];
}

function arrowOf({ kind, difference, isTwoWay }: TeamEdge): string {
  if (difference === "removed") return isTwoWay ? "x-.-x" : "-.-x";
  return isTwoWay ? "<-->" : ARROWS[kind];
}

function textOf(node: TeamNode): string {
  const aside = (text: string) => text && ` (${literal(text, 80)})`;
  const more = node.tools.length - MAX_TOOLS;
  return [
    `<b>${literal(node.name)}</b>${aside(nodeTag(node))}`,
    ...orderLines(node).map((line) => literal(line, 80)),
    ...node.tools.slice(0, MAX_TOOLS).map((held) => `${literal(toolName(held))}${aside(toolNote(held))}`),
    ...(more > 0 ? [`and ${more} more`] : []),
  ].join("<br>");
}

/** Everything but ASCII words becomes an entity. So does a space after "direction", which Mermaid obeys even inside quotes. */
function literal(text: string, maxChars = 40): string {
  // It finds formulas and icons after it has decoded the entities, so their signs give way to full-width twins.
  const shown = shorten(toSafeLine(text), maxChars).replaceAll("$", "\uff04").replaceAll(":fa-", "\uff1afa-");
  return shown.replace(
    /(?!(?<=[A-Za-z\d])(?:[_-]|(?<!direction),? )[A-Za-z\d]|(?<=[A-Za-z\d],) )[^A-Za-z\d]/giu,
    (char) => `#${char.codePointAt(0)};`,
  );
}
