import { Graph, layout } from "@dagrejs/dagre";
import stringWidth from "string-width";
import { count, shorten } from "../../../../support/text.js";
import { type Drawing, drawing } from "../../../../ui/report/document.js";
import { html, type Markup } from "../../../../ui/report/html/markup.js";
import type { Link, Member, TeamGraph } from "./graph.js";
import { toMermaid } from "./mermaid.js";

type Point = { x: number; y: number };
type Row = { text: string; aside: string; style: string };
type Box = { member: Member; rows: Row[]; width: number; height: number };

/** Beyond this, a drawing is unreadable and its layout takes many seconds. */
const MAX_LINKS = 200;
const MAX_TOOLS = 16;
export const PAGE_WIDTH = 1020;
const ROW_HEIGHT = 18;
const PADDING = 10;
const MARGIN = 4;
/** No browser measures the text for us, so it is set in a monospaced font. */
const CHAR_WIDTH = 7.3;

/** `title` also tells apart the drawings of one page. */
export function drawGraph(graph: TeamGraph, title: string): { drawing: Drawing; width: number } {
  const { markup, width } = svgOf(graph, `arrow-${title}`);
  const figure = html`<figure class="graph"><h3>${title}</h3>${markup}</figure>`;
  return { drawing: drawing(figure, { language: "mermaid", lines: toMermaid(graph) }), width };
}

function svgOf({ members, links }: TeamGraph, id: string): { markup: Markup; width: number } {
  const size = `${count(members.length, "member")} and ${count(links.length, "link")}`;
  if (links.length > MAX_LINKS)
    return { markup: html`<p class="note">With ${size}, this team is too large to draw.</p>`, width: PAGE_WIDTH };
  const boxes = members.map(boxOf);
  const downward = arrange(boxes, links, "TB");
  const sideways = downward.width > PAGE_WIDTH ? arrange(boxes, links, "LR") : downward;
  const { width, height, viewBox, centres, routes } = sideways.width < downward.width ? sideways : downward;
  const markup = html`<div class="scroll">
    <svg width="${width}" height="${height}" viewBox="${viewBox}" role="img" aria-label="A team of ${size}">
      <marker id="${id}" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="9" markerHeight="9"
        markerUnits="userSpaceOnUse" orient="auto-start-reverse"><path d="M0 1L10 5L0 9z"/></marker>
      ${links.map(
        ({ kind, mark }, index) => html`<path class="edge ${kind} ${mark}" d="${curveThrough(routes[index] ?? [])}"
          marker-end="url(#${id})"${kind === "both-ways" && html` marker-start="url(#${id})"`}/>`,
      )}
      ${boxes.map((box, index) => drawBox(box, centres[index] ?? { x: 0, y: 0 }))}
    </svg>
  </div>`;
  return { markup, width };
}

function boxOf(member: Member): Box {
  const { name, role, mark, tools } = member;
  const about = [mark === "added" && "new", role !== "agent" && role].filter(Boolean).join(" ");
  const hidden = tools.length - MAX_TOOLS;
  const rows = [
    { text: shorten(name, 28), aside: about, style: "name" },
    ...tools.slice(0, MAX_TOOLS).map(({ tool, mark, controls }) => ({
      text: `${mark === "added" ? "+ " : ""}${shorten(tool, 32)}`,
      aside: controls,
      style: mark,
    })),
    ...(hidden > 0 ? [{ text: `and ${hidden} more`, aside: "", style: "aside" }] : []),
  ];
  const columns = Math.max(...rows.map(({ text, aside }) => stringWidth(text) + (aside ? aside.length + 1 : 0)));
  const width = Math.ceil(columns * CHAR_WIDTH) + 2 * PADDING;
  return { member, rows, width, height: rows.length * ROW_HEIGHT + 2 * PADDING - 4 };
}

function arrange(boxes: readonly Box[], links: readonly Link[], rankdir: "TB" | "LR") {
  const graph = new Graph().setGraph({ rankdir, nodesep: 18, ranksep: 46, edgesep: 14 });
  for (const [index, { width, height }] of boxes.entries()) graph.setNode(`n${index}`, { width, height });
  // Messages outweigh reviews, so that a new reviewer does not rearrange the agents.
  for (const { from, to, kind } of links) graph.setEdge(`n${from}`, `n${to}`, { weight: kind === "asks" ? 1 : 4 });
  layout(graph);
  const centres = boxes.map((_, index): Point => graph.node(`n${index}`));
  const routes = links.map(({ from, to }): Point[] => graph.edge(`n${from}`, `n${to}`).points);
  // Dagre's own size leaves out the routes that pass outside the boxes.
  const corners = [{ x: 0, y: 0 }, { x: graph.graph().width, y: graph.graph().height }, ...routes.flat()];
  const [[left, width], [top, height]] = [extentOf(corners, "x"), extentOf(corners, "y")];
  return { width, height, viewBox: `${left} ${top} ${width} ${height}`, centres, routes };
}

function extentOf(points: readonly Point[], axis: keyof Point): [start: number, length: number] {
  const values = points.map((point) => point[axis]);
  const start = Math.floor(Math.min(...values)) - MARGIN;
  return [start, Math.ceil(Math.max(...values)) + MARGIN - start];
}

function drawBox({ member, rows, width, height }: Box, centre: Point): Markup {
  const corner = at({ x: centre.x - width / 2, y: centre.y - height / 2 });
  return html`<g class="${member.role} ${member.mark}" transform="translate(${corner})">
    <title>${shorten(member.name, 200)}</title>
    <rect width="${width}" height="${height}" rx="7"/>
    ${rows.map(({ text, aside, style }, index) => {
      const y = PADDING + 11 + index * ROW_HEIGHT;
      return html`<text class="${style}" x="${PADDING}" y="${y}">${text}</text>
        ${aside && html`<text class="aside" x="${width - PADDING}" y="${y}" text-anchor="end">${aside}</text>`}`;
    })}
  </g>`;
}

/** Rounds each corner of a route, between the middles of the two legs that meet there. */
function curveThrough(points: readonly Point[]): string {
  const legs = points.map((point, index) => {
    const next = points[index + 1];
    if (!next) return `L${at(point)}`;
    const middle = at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 });
    return index === 0 ? `M${at(point)}L${middle}` : `Q${at(point)} ${middle}`;
  });
  return legs.join("");
}

function at({ x, y }: Point): string {
  return `${Math.round(x)} ${Math.round(y)}`;
}
