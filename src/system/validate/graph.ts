import { channelFault, inlined, strayKeyIn } from "../../schema/channel.js";
import { unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { nearestTo } from "../chats.js";
import type { Design, Edge } from "../design.js";
import { type Chat, edgesOf, membersOf, writtenEdge } from "../design.js";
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
    if (design.chats?.some(({ name }) => name === to) && !agents.includes(to))
      yield { path: at, cause: `${to} is a chat, and an edge leads to an agent.`, hint: `Add ${from} to its members.` };
    else yield* mustBeAmong([...at, isPair ? 1 : "to"], "agent", to, agents);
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
  for (const [index, chat] of chats.entries()) {
    const { members } = chat;
    const places = members.map((name, position): [Path, string] => [["chats", index, "members", position], name]);
    for (const [path, name] of places) yield* mustBeAmong(path, "agent", name, agents);
    yield* mustBeDistinct("member", places);
    if (chat.transitions) yield* transitionProblems(chat, ["chats", index, "transitions"]);
  }
}

function* transitionProblems(chat: Chat, path: Path): Generator<Problem> {
  const { members, transitions = {} } = chat;
  if (chat.order !== "selected")
    return yield { path, cause: "A round-robin chat has no transitions.", hint: "Add `order: selected`." };
  const unknown = Object.entries(transitions).flatMap(([member, next]) => [
    ...mustBeAmong([...path, member], "member", member, members),
    ...next.flatMap((name, position) => [...mustBeAmong([...path, member, position], "member", name, members)]),
  ]);
  if (unknown.length > 0) return yield* unknown;
  for (const target of members) {
    const leading = nearestTo(chat, target);
    const stuck = members.find((member) => !leading.includes(member));
    if (stuck === undefined) continue;
    const hint = `Add a transition that leads back to ${target}.`;
    return yield { path, cause: `Once ${stuck} has spoken, ${target} can never speak again.`, hint };
  }
}

export function* graphWarnings(design: Design): Generator<Problem> {
  for (const [index, edge] of edgesOf(design).entries())
    for (const key of ["sends", "returns"] as const) {
      const stray = edge[key] && strayKeyIn(inlined(edge[key]));
      if (stray)
        yield {
          path: ["edges", index, key],
          cause: `"${stray}" is no keyword of JSON Schema, so the gate ignores it.`,
          hint: 'Correct it, or start it with "x-".',
        };
    }
}
