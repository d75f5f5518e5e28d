import stringWidth from "string-width";
import { count, shorten } from "../../../../support/text.js";
import { type Drawing, drawing } from "../../../../ui/report/document.js";
import { html, type Markup } from "../../../../ui/report/html/markup.js";
import { arrange, type Extent, type Position } from "./arrange.js";
import type { TeamEdge, TeamGraph, TeamNode } from "./graph.js";
import { edgeLabel, nodeTag, orderLines, toolName, toolNote } from "./labels.js";
import { toMermaid } from "./mermaid.js";

type TextRow = { text: string; aside?: string; style: string };
type TextBox = Extent & { rows: TextRow[]; padding: number };

/** Beyond this, a drawing is unreadable and its layout takes many seconds. */
const MAX_EDGES = 200;
const MAX_TOOLS = 16;
export const PAGE_WIDTH = 1020;
const ROW_HEIGHT = 18;
/** No browser measures the text for us, so it is set in a monospaced font. */
const CHAR_WIDTH = 7.3;
const ORIGIN = { x: 0, y: 0 };

/** `title` also tells apart the drawings of one page. */
export function drawGraph(graph: TeamGraph, title: string): { drawing: Drawing; width: number } {
  const { markup, width } = svgOf(graph, `arrow-${title}`);
  const figure = html`<figure class="graph"><h3>${title}</h3>${markup}</figure>`;
  return { drawing: drawing(figure, { language: "mermaid", lines: toMermaid(graph) }), width };
}

function svgOf({ nodes, edges }: TeamGraph, id: string): { markup: Markup; width: number } {
  const size = `${count(nodes.length, "node")} and ${count(edges.length, "edge")}`;
  if (edges.length > MAX_EDGES)
    return { markup: html`<p class="note">With ${size}, this team is too large to draw.</p>`, width: PAGE_WIDTH };
  const boxes = nodes.map((node) => ({ node, ...boxOf(rowsOf(node), node.role === "chat" ? 14 : 10) }));
  const labelled = edges.map((edge) => ({
    ...edge,
    ...boxOf(
      edgeLabel(edge, nodes).map((text) => ({ text, style: "" })),
      4,
    ),
  }));
  const downward = arrange(boxes, labelled, "TB");
  const sideways = downward.width > PAGE_WIDTH ? arrange(boxes, labelled, "LR") : downward;
  const { width, height, viewBox, centres, routes, labels } = sideways.width < downward.width ? sideways : downward;
  const markup = html`<div class="scroll">
    <svg width="${width}" height="${height}" viewBox="${viewBox}" role="img" aria-label="A team of ${size}">
      <marker id="${id}" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="11" markerHeight="11"
        markerUnits="userSpaceOnUse" orient="auto-start-reverse"><path d="M0 1L10 5L0 9z"/></marker>
      ${edges.map((edge, index) => drawEdge(edge, routes[index] ?? [], id))}
      ${labelled.map((label, index) => label.rows.length > 0 && drawBox(label, labels[index], `edge-label ${label.difference}`))}
      ${boxes.map(({ node, ...box }, index) => drawBox(box, centres[index], `node ${node.role} ${node.difference}`, node))}
    </svg>
  </div>`;
  return { markup, width };
}

function rowsOf(node: TeamNode): TextRow[] {
  const more = node.tools.length - MAX_TOOLS;
  return [
    { text: shorten(node.name, 28), aside: nodeTag(node), style: "name" },
    ...orderLines(node).map((text) => ({ text: shorten(text, 70), style: "aside" })),
    ...node.tools
      .slice(0, MAX_TOOLS)
      .map((held) => ({ text: toolName(held), aside: toolNote(held), style: held.difference })),
    ...(more > 0 ? [{ text: `and ${more} more`, style: "aside" }] : []),
  ];
}

function boxOf(rows: TextRow[], padding: number): TextBox {
  if (rows.length === 0) return { rows, padding, width: 0, height: 0 };
  const columns = Math.max(...rows.map(({ text, aside }) => stringWidth(text) + (aside ? stringWidth(aside) + 1 : 0)));
  return {
    rows,
    padding,
    width: Math.ceil(columns * CHAR_WIDTH) + 2 * padding,
    height: rows.length * ROW_HEIGHT + 2 * padding - 4,
  };
}

function drawEdge({ kind, difference, isTwoWay }: TeamEdge, route: readonly Position[], marker: string): Markup {
  return html`<path class="edge ${kind} ${difference}" d="${curveThrough(route)}"
    ${kind !== "chat" && html`marker-end="url(#${marker})"`} ${isTwoWay && html`marker-start="url(#${marker})"`}/>`;
}

function drawBox({ rows, padding, width, height }: TextBox, centre = ORIGIN, style = "", node?: TeamNode): Markup {
  const corner = at({ x: centre.x - width / 2, y: centre.y - height / 2 });
  return html`<g class="${style}" transform="translate(${corner})">
    ${node && html`<title>${shorten(node.name, 200)}</title>`}
    <rect width="${width}" height="${height}" rx="${node?.role === "chat" ? 26 : 7}"/>
    ${rows.map(({ text, aside, style }, index) => {
      const y = padding + 11 + index * ROW_HEIGHT;
      return html`<text class="${style}" x="${padding}" y="${y}">${text}</text>
        ${aside && html`<text class="aside" x="${width - padding}" y="${y}" text-anchor="end">${aside}</text>`}`;
    })}
  </g>`;
}

/** Rounds each corner of a route, between the middles of the two legs that meet there. */
function curveThrough(points: readonly Position[]): string {
  const legs = points.map((point, index) => {
    const next = points[index + 1];
    if (!next) return `L${at(point)}`;
    const middle = at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 });
    return index === 0 ? `M${at(point)}L${middle}` : `Q${at(point)} ${middle}`;
  });
  return legs.join("");
}

function at({ x, y }: Position): string {
  return `${Math.round(x)} ${Math.round(y)}`;
}
