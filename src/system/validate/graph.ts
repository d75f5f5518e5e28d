import { channelFault } from "../../schema/channel.js";
import { unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import type { Design, Edge } from "../design.js";
import { edgesOf, membersOf, writtenEdge } from "../design.js";
import type { Path, Problem } from "../files/problems.js";
import { mustBeAmong, mustBeDistinct } from "../files/problems.js";

export function* graphProblems(design: Design): Generator<Problem> {
  const agents = design.agents.map(({ name }) => name);
  const first = new Map<string, Edge>();
  for (const [index, edge] of edgesOf(design).entries()) {
    const { from, to } = edge;
    const at = ["edges", index];
    const isPair = Array.isArray(design.edges[index]);
    yield* mustBeAmong([...at, isPair ? 0 : "from"], "agent", from, agents);
    yield* mustBeAmong([...at, isPair ? 1 : "to"], "agent", to, agents);
    if (from === to) yield { path: at, cause: `${from} has an edge to itself.`, hint: "Remove it." };
    const twin = first.get(canonical([from, to])) ?? first.set(canonical([from, to]), edge).get(canonical([from, to]));
    if (twin !== edge && canonical(twin && writtenEdge(twin)) !== canonical(writtenEdge(edge)))
      yield { path: at, cause: `There are two different edges from ${from} to ${to}.`, hint: "Keep one." };
    if (edge.kind === "handoff" && edge.returns)
      yield { path: [...at, "returns"], cause: "A handoff has no reply.", hint: "Remove `returns`." };
    for (const key of ["sends", "returns"] as const) {
      const fault = edge[key] && channelFault(edge[key]);
      if (fault)
        yield {
          path: [...at, key],
          cause: `This is no usable JSON Schema: ${fault}.`,
          hint: "Write it as, say, { enum: [done, failed] }.",
        };
    }
  }
  const { chats = [] } = design;
  yield* mustBeDistinct("name", [
    ...unique(membersOf(design)).map((name): [Path, string] => [["agents"], name]),
    ...chats.map(({ name }, index): [Path, string] => [["chats", index, "name"], name]),
  ]);
  for (const [index, { members }] of chats.entries()) {
    const places = members.map((name, position): [Path, string] => [["chats", index, "members", position], name]);
    for (const [path, name] of places) yield* mustBeAmong(path, "agent", name, agents);
    yield* mustBeDistinct("member", places);
  }
}
