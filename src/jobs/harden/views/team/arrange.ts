import { Graph, layout } from "@dagrejs/dagre";
import type { TeamEdge } from "./graph.js";

export type Position = { x: number; y: number };
export type Extent = { width: number; height: number };

/** Where everything of a drawing lies. `labels` are the centres of the edges' labels. */
export type Arrangement = Extent & { viewBox: string; centres: Position[]; routes: Position[][]; labels: Position[] };

const MARGIN = 4;

export function arrange(
  boxes: readonly Extent[],
  edges: readonly (TeamEdge & Extent)[],
  rankdir: "TB" | "LR",
): Arrangement {
  const graph = new Graph().setGraph({ rankdir, nodesep: 18, ranksep: 46, edgesep: 14 });
  for (const [index, { width, height }] of boxes.entries()) graph.setNode(`n${index}`, { width, height });
  // A chat stands below its first member, and above the others.
  const endsOf = ({ from, to, kind }: TeamEdge) => {
    const isTurned = kind === "chat" && edges.find((edge) => edge.kind === "chat" && edge.to === to)?.from !== from;
    return { v: `n${isTurned ? to : from}`, w: `n${isTurned ? from : to}` };
  };
  // Messages outweigh reviews, so that a new reviewer does not rearrange the agents.
  for (const edge of edges)
    graph.setEdge(endsOf(edge), {
      weight: edge.kind === "review" ? 1 : 4,
      width: edge.width,
      height: edge.height,
      labelpos: "c",
    });
  layout(graph);
  const centres = boxes.map((_, index): Position => graph.node(`n${index}`));
  const routes = edges.map((edge): Position[] => graph.edge(endsOf(edge)).points);
  const labels = edges.map((edge): Position => graph.edge(endsOf(edge)));
  // Dagre's own size leaves out the routes that pass outside the boxes.
  const corners = [{ x: 0, y: 0 }, { x: graph.graph().width, y: graph.graph().height }, ...routes.flat()];
  const [[left, width], [top, height]] = [spanOf(corners, "x"), spanOf(corners, "y")];
  return { width, height, viewBox: `${left} ${top} ${width} ${height}`, centres, routes, labels };
}

function spanOf(points: readonly Position[], axis: keyof Position): [start: number, length: number] {
  const values = points.map((point) => point[axis]);
  const start = Math.floor(Math.min(...values)) - MARGIN;
  return [start, Math.ceil(Math.max(...values)) + MARGIN - start];
}
