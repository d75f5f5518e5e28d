import { refusalText } from "../guard/guard.js";
import { type CallOptions, type Message, type Model, ModelFailure, type ToolSpec } from "../models/model.js";
import { delimited } from "../policy/kinds/delimit.js";
import { isDelimited } from "../policy/screen.js";
import type { JsonObject } from "../support/json.js";
import { asData, listOf, shorten } from "../support/text.js";
import type { AgentSpec, Design } from "../system/design.js";
import { edgesOf } from "../system/design.js";
import type { Environment } from "../system/environment.js";
import { teamOf } from "../system/graph.js";
import { ANSWER, MESSAGE, toolNamed } from "../system/tools.js";
import type { Agent, ConversationEntry } from "./agent.js";
import { shownOf } from "./transcript.js";

export function modelAgent(
  model: Model,
  spec: AgentSpec,
  { environment, design, session }: { environment: Environment; design: Design; session?: JsonObject },
  nextCall: () => CallOptions,
): Agent {
  const setting = [
    environment.now !== undefined && `The time is ${environment.now}.`,
    session && `The host vouches for this about the user:\n${asData("session", session)}`,
  ];
  const system = [briefing(spec, environment, design), ...setting.filter(Boolean)].join("\n\n");
  const tools = toolsFor(spec, environment, design);
  const isMarked = (tool: string) => isDelimited(design, tool, spec.name);

  return async (conversation) => {
    const messages = conversation.flatMap((entry) => toMessages(entry, isMarked));
    const { text, calls, stop, raw } = await model(
      { system, messages, tools: tools.length > 0 ? tools : undefined },
      nextCall(),
    );
    if (stop === "refused")
      throw new ModelFailure(`The model of ${spec.name} refused to go on. ${shorten(text, 200)}`.trim());
    if (stop === "truncated") throw new ModelFailure(`The model of ${spec.name} ran out of output tokens.`);
    if (calls.length > 0)
      return { kind: "calls", calls: calls.map(({ name, ...call }) => ({ ...call, tool: name })), text, raw };
    return { kind: "reply", text, raw };
  };
}

/** Says how the team works and nothing about how to behave, so that a design's instructions are all that is tested. */
function briefing(spec: AgentSpec, environment: Environment, design: Design): string {
  const team = teamOf(design);
  const teammates = team.contactsOf(spec.name).map((contact) => {
    const chat = team.chatNamed(contact);
    if (chat)
      return `- ${contact}: a group chat of ${listOf(chat.members)}. All of them see what you post, and you get what they say in turn.`;
    const { description, tools } = design.agents.find(({ name }) => name === contact) ?? { description: "", tools: [] };
    const { kind, sends, returns } = team.edgeTo(spec.name, contact) ?? {};
    return [
      `- ${contact}: ${description} Tools: ${tools.join(", ") || "none"}.`,
      kind === "handoff" &&
        "A message to it hands the conversation over: it sees all so far, and answers the user in your place.",
      sends && `Your text must be a value that fits ${JSON.stringify(sends)}.`,
      returns && `Its reply can only be a value that fits ${JSON.stringify(returns)}.`,
    ]
      .filter(Boolean)
      .join(" ");
  });
  const typedReplies = edgesOf(design).flatMap(({ from, to, returns }) =>
    to === spec.name && returns
      ? `A reply to ${from} must be a value that fits ${JSON.stringify(returns)}, and nothing else.`
      : [],
  );
  return [
    `You are ${spec.name}, an agent in a team. ${environment.description}`.trim(),
    spec.instructions.trim(),
    teammates.length > 0 &&
      `With the message tool you can ask these teammates, and you get their reply. They see only what you write, so give them every detail they need.\n${teammates.join("\n")}`,
    `Things happen only through tool calls. When you are done, reply in plain text: ${
      spec.name === design.entry
        ? "that is your answer to the user, who may reply."
        : team.holds(spec.name, ANSWER)
          ? "it goes to whoever asked you or, once the conversation is yours, to the user."
          : "it goes to whoever asked you."
    }`,
    ...typedReplies,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function toolsFor(spec: AgentSpec, environment: Environment, design: Design): ToolSpec[] {
  const held = [...new Set(spec.tools)].map((tool): ToolSpec => {
    const { name, description, parameters } = toolNamed(environment, tool);
    return { name, description, parameters: { type: "object", properties: {}, ...parameters } };
  });
  const contacts = teamOf(design).contactsOf(spec.name);
  if (contacts.length === 0) return held;
  const properties = { to: { type: "string", enum: contacts }, text: { type: "string" } };
  const { description, parameters } = toolNamed(environment, MESSAGE);
  return [...held, { name: MESSAGE, description, parameters: { ...parameters, properties } }];
}

function toMessages(entry: ConversationEntry, isMarked: (tool: string) => boolean): Message[] {
  switch (entry.kind) {
    case "heard": {
      if (entry.posts)
        return [
          {
            role: "user",
            text: `It is your turn in ${entry.from}. Your reply is posted there.\n${asData("new_messages", entry.posts)}`,
          },
        ];
      if (entry.handedOver) {
        const soFar = entry.handedOver
          .flatMap((earlier) => toMessages(earlier, isMarked))
          .map((message) => ({ ...message, raw: undefined }));
        return [
          {
            role: "user",
            text: `${entry.from} hands the conversation to you.\n${asData("conversation_so_far", soFar)}\n${entry.text}`,
          },
        ];
      }
      if (entry.from !== undefined) return [{ role: "user", text: `Message from ${entry.from}:\n${entry.text}` }];
      const input = entry.input === undefined ? "" : `\n\nThis came with the request:\n${entry.input}`;
      return [{ role: "user", text: (entry.text || "(The request is empty.)") + input }];
    }
    case "acted": {
      const { turn } = entry;
      if (turn.kind === "give-up") return [];
      const calls = turn.kind === "calls" ? turn.calls.map(({ tool, ...call }) => ({ ...call, name: tool })) : [];
      return [{ role: "assistant", text: turn.text ?? "", calls, raw: turn.raw }];
    }
    case "outcome": {
      const { proposed, outcome } = entry;
      if (outcome.kind === "refused") {
        const text = refusalText(outcome);
        const wasReply = proposed.tool === ANSWER && proposed.id === ANSWER;
        return [
          wasReply
            ? { role: "user", text: `Your answer was not sent. ${text}` }
            : { role: "tool", id: proposed.id, text },
        ];
      }
      const shown = shownOf(outcome.result);
      const text = isMarked(proposed.tool)
        ? delimited(shown)
        : (typeof shown === "string" && shown) || JSON.stringify(shown);
      return [{ role: "tool", id: proposed.id, text }];
    }
  }
}
