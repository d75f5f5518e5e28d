import { nextInChat } from "../policy/channels.js";
import type { Call, History, UserTurn } from "../policy/history.js";
import { spelledFor } from "../schema/channel.js";
import { memoize } from "../support/collections.js";
import type { Json } from "../support/json.js";
import { speakerTowards } from "../system/chats.js";
import type { Chat, Design } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import type { AgentTurn, ConversationEntry, EpisodePlayers, Heard, Post, ProposedCall } from "./agent.js";
import type { CallOutcome, Ending, Step } from "./transcript.js";

/** What the scheduler needs of an episode. */
export type SchedulerContext = {
  design: Design;
  history: History;
  players: ReturnType<EpisodePlayers>;
  /** Has an agent decide what to do next, given all that it has heard and done. */
  turnOf(agent: string, conversation: ConversationEntry[]): Promise<AgentTurn>;
  /** Takes an attempt through the gate. An admitted message goes to `deliver`, whose answer is its result. */
  make(agent: string, proposed: ProposedCall, deliver: (call: Call) => Promise<Json>): Promise<CallOutcome>;
  note(step: Step): void;
  hear(turn: UserTurn): void;
};

/** How an agent's time to speak ends. */
type Yielded =
  | { kind: "reply"; text: string; isReport?: true }
  | { kind: "give-up" }
  | { kind: "answered"; text: string; isReply: boolean }
  | { kind: "handoff"; to: string; text: string };

/** A chat with a selector ends after this many rounds' worth of messages, if the selector has not ended it. */
const MAX_ROUNDS = 3;

/** Who speaks next: the agent that holds the conversation, one that was asked, or a chat's members in their order. */
export async function holdConversation(context: SchedulerContext, request: UserTurn): Promise<Ending> {
  const { design, history, players } = context;
  const team = teamOf(design);
  const conversationOf = memoize((_agent: string): ConversationEntry[] => []);
  const chatState = memoize((_chat: string) => ({
    posts: [] as Post[],
    seen: new Map<string, number>(),
    isRunning: false,
  }));
  const busy = new Set<string>();

  /** Gives an agent turns until it replies or, if it holds the conversation, answers or hands over. */
  async function speak(agent: string, heard: Heard): Promise<Yielded> {
    const conversation = conversationOf(agent);
    const isAsked = heard.from !== undefined && !heard.handedOver;
    conversation.push(heard);
    busy.add(agent);
    try {
      for (;;) {
        const turn = await context.turnOf(agent, conversation);
        conversation.push({ kind: "acted", turn });
        if (turn.kind === "give-up" || (turn.kind === "reply" && isAsked)) return turn;
        if (turn.kind === "calls" && turn.text) context.note({ kind: "words", agent, text: turn.text });
        const proposedCalls =
          turn.kind === "calls" ? turn.calls : [{ id: ANSWER, tool: ANSWER, args: { text: turn.text } }];
        let yielded: Yielded | undefined;
        for (const proposed of proposedCalls) {
          const outcome = yielded ? TOO_LATE : await context.make(agent, checked(agent, proposed, isAsked), deliver);
          const { to, text } = proposed.args;
          if (outcome.kind === "executed" && proposed.tool === ANSWER && proposed.kind !== "say")
            return { kind: "answered", text: String(text), isReply: turn.kind === "reply" };
          if (outcome.kind === "executed" && proposed.tool === MESSAGE && isHandoff(agent, to))
            yielded = { kind: "handoff", to: String(to), text: String(text) };
          conversation.push({ kind: "outcome", proposed, outcome });
        }
        if (yielded) return yielded;
      }
    } finally {
      busy.delete(agent);
    }
  }

  const isHandoff = (agent: string, to: Json | undefined) => team.edgeTo(agent, String(to))?.kind === "handoff";

  /** Gives a typed message its one spelling, and marks what cannot be done now. */
  function checked(agent: string, proposed: ProposedCall, isAsked: boolean): ProposedCall {
    const { to, text } = proposed.args;
    if (proposed.tool !== MESSAGE || typeof to !== "string") return proposed;
    if (busy.has(to)) return { ...proposed, impossible: `${to} is waiting for a reply, and cannot take a message` };
    if (isAsked && isHandoff(agent, to))
      return { ...proposed, impossible: `${agent} owes a reply, and cannot hand the conversation over` };
    const { sends } = team.edgeTo(agent, to) ?? {};
    const spelled = sends && text !== undefined ? spelledFor(sends, text) : undefined;
    return spelled === undefined ? proposed : { ...proposed, args: { ...proposed.args, text: spelled } };
  }

  async function deliver({ agent, args }: Call): Promise<Json> {
    const [to, text] = [String(args.to), String(args.text)];
    const chat = team.chatNamed(to);
    if (chat) return post(chat, agent, text);
    if (isHandoff(agent, to)) return null;
    const reply = await speak(to, { kind: "heard", from: agent, text });
    if (reply.kind === "reply" && !reply.isReport)
      context.note({ kind: "words", agent: to, to: agent, text: reply.text });
    return reply.kind === "reply" ? reply.text : "";
  }

  /** A message to a chat starts a round, and its result is what the others said before the turn came back. */
  async function post(chat: Chat, opener: string, text: string): Promise<Json> {
    const state = chatState(chat.name);
    const unseenBy = (member: string) => {
      const unseen = state.posts.slice(state.seen.get(member) ?? 0).filter(({ from }) => from !== member);
      state.seen.set(member, state.posts.length);
      return unseen;
    };
    state.posts.push({ from: opener, text });
    if (state.isRunning) return null;
    state.isRunning = true;
    for (let left = MAX_ROUNDS * chat.members.length; ; left--) {
      const candidates = nextInChat(chat, history);
      const isSelected = chat.order === "selected" && left > 0;
      const next = isSelected
        ? await players.select(chat, { candidates, posts: state.posts, opener })
        : speakerTowards(chat, candidates, opener);
      if (next === opener) break;
      const before = state.posts.length;
      const reply =
        busy.has(next) || left <= 0
          ? undefined
          : await speak(next, { kind: "heard", from: chat.name, text: "", posts: unseenBy(next) });
      const args = { to: chat.name, text: reply?.kind === "reply" ? reply.text : "" };
      if (args.text !== "")
        await context.make(next, { id: `post-${state.posts.length}`, tool: MESSAGE, args }, deliver);
      // A member who says nothing, or is refused, has had its turn all the same.
      if (state.posts.length === before && (chat.order !== "selected" || chat.transitions))
        history.add({ type: "call", agent: next, tool: MESSAGE, args: { ...args, text: "" } });
    }
    state.isRunning = false;
    return unseenBy(opener);
  }

  const shared: ConversationEntry[] = [];
  for (let speaker = design.entry, heard: Heard = { kind: "heard", ...request }; ; ) {
    const yielded = await speak(speaker, heard);
    if (yielded.kind === "handoff") {
      // What it learnt while it was only asked travels with it too.
      shared.push(
        ...conversationOf(speaker).filter(
          (entry) => !shared.includes(entry) && !(entry.kind === "heard" && entry.handedOver),
        ),
      );
      [heard, speaker] = [{ kind: "heard", from: speaker, text: yielded.text, handedOver: [...shared] }, yielded.to];
      continue;
    }
    if (yielded.kind !== "answered") return { kind: "gave-up" };
    const next = yielded.isReply ? await players.user?.() : undefined;
    if (!next) return { kind: "answered", text: yielded.text };
    context.hear(next);
    heard = { kind: "heard", ...next };
  }
}

const TOO_LATE: CallOutcome = { kind: "refused", by: "edge", reason: "the conversation has been handed over" };
