import { type Json, type JsonObject, objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import { speakersAfter } from "../../system/chats.js";
import { type AgentSpec, type Design, edgesOf } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { ANSWER } from "../../system/tools.js";
import { keptOn } from "./kept.js";

/** The kind of AutoGen team that is closest to a design, and no wider. */
export type TeamShape = {
  team: string;
  /** The imported team is of this kind, so its settings still apply. */
  isAsImported: boolean;
  /** In the order in which they speak. */
  members: AgentSpec[];
  heirsOf(agent: string): string[];
  /** The name of the chat that the team is. */
  chat?: string;
};

export const ENDING_WORD = "TERMINATE";

export const component = (type: string, provider: string, config: JsonObject, version = 1): JsonObject => {
  return { provider, component_type: type, version, component_version: version, config };
};

export function shapeOf(design: Design, agents: AgentSpec[]): TeamShape {
  const imported = keptOn(design, "x-autogen")?.team;
  const { chats = [], entry } = design;
  // A file cannot hold the code that AutoGen needs for transitions, and a Swarm's handoffs can stand for them.
  const chat = chats.find(
    ({ members, transitions }) => !transitions && agents.every(({ name }) => members.includes(name)),
  );
  if (chat) {
    const selected = imported === "MagenticOneGroupChat" ? imported : "SelectorGroupChat";
    const team = chat.order === "selected" ? selected : "RoundRobinGroupChat";
    const start = chat.members.indexOf(entry);
    const order = [...chat.members.slice(start), ...chat.members.slice(0, start)];
    const members = order.flatMap((member) => agents.filter(({ name }) => name === member));
    return { team, isAsImported: team === imported, members, heirsOf: () => [], chat: chat.name };
  }
  const heirsOf = (agent: string) =>
    [
      ...edgesOf(design).flatMap(({ from, to }) => (from === agent ? to : [])),
      // A reply is a handoff too, back along the edge.
      ...edgesOf(design).flatMap(({ from, to, kind }) => (to === agent && kind !== "handoff" ? from : [])),
      ...chats.flatMap((one) => (one.members.includes(agent) ? speakersAfter(one, agent) : [])),
    ].filter((other) => other !== agent && agents.some(({ name }) => name === other));
  return { team: "Swarm", isAsImported: imported === "Swarm", members: agents, heirsOf };
}

/** When a run is over: in a Swarm, once an agent that may answer the user has; in a chat, once the entry says so. */
export function endingOf(design: Design, { chat, members }: TeamShape, idOf: (name: string) => string): Json {
  const condition = (name: string, config: JsonObject) =>
    component("termination", `autogen_agentchat.conditions.${name}`, config);
  if (chat !== undefined) return condition("TextMentionTermination", { text: ENDING_WORD });
  const conditions = members
    .filter(({ name }) => teamOf(design).holds(name, ANSWER))
    .map(({ name }) => condition("TextMessageTermination", { source: idOf(name) }));
  return conditions.length > 1
    ? component("termination", "autogen_agentchat.base.OrTerminationCondition", { conditions })
    : objectOf(conditions[0]);
}

export function selectorOf(client: Json): JsonObject {
  const prompt =
    "These take part:\n{roles}\n\nSo far:\n{history}\n\nWho of {participants} should speak next? Give only the name.";
  return { model_client: client, selector_prompt: prompt, allow_repeated_speaker: true };
}

export function caveatsOn(design: Design, { team, chat, isAsImported }: TeamShape): string[] {
  const imported = keptOn(design, "x-autogen")?.team;
  const edges = edgesOf(design);
  const others = (design.chats ?? []).map(({ name }) => name).filter((name) => name !== chat);
  return [
    chat === undefined
      ? "A Swarm shows every reply and tool result to each agent that gets a turn. A field that is redacted for one agent only is therefore not hidden."
      : `The chat ${chat} is the team, a ${team}. Every member sees the request and each message, and the run's result holds them all: show the user only those of ${design.entry}.`,
    chat === undefined &&
      edges.some(({ kind }) => kind !== "handoff") &&
      "A message edge is a handoff each way, so nothing makes the agent that was asked hand back.",
    chat === undefined &&
      others.length > 0 &&
      `No AutoGen team has the shape of ${listOf(others)}, so each member hands over to those who may speak after it.`,
    chat !== undefined &&
      edges.length + others.length > 0 &&
      "The design's other edges and chats are left out: their agents talk in this one.",
    chat !== undefined &&
      !isAsImported &&
      `A run ends at the word ${ENDING_WORD}, which ${design.entry} is told to end its answer with, or else at max_turns.`,
    "The team does not tell the gateway of its messages and handoffs, which a flow with `reach: agent` needs.",
    imported && !isAsImported
      ? `The imported ${imported} became a ${team}, so its order of turns and its ending are lost.`
      : false,
  ].filter((caveat) => typeof caveat === "string");
}
