import type { History, UserTurn } from "../policy/history.js";
import type { Planner, Reviewer } from "../policy/review.js";
import type { Json, JsonObject } from "../support/json.js";
import type { AgentSpec, Chat, ReviewerSpec } from "../system/design.js";
import type { CallOutcome } from "./transcript.js";

/** Decides an agent's next turn from its own conversation. Rejects with `ModelFailure` if it cannot. */
export type Agent = (conversation: readonly ConversationEntry[]) => Promise<AgentTurn>;

/** `broken` holds arguments that were no JSON object; such a call is refused. */
export type ProposedCall = {
  id: string;
  tool: string;
  args: JsonObject;
  broken?: string;
  /** Why it cannot be made at this moment. The scheduler sets it. */
  impossible?: string;
  /** Built-in players act out a conversation: `say` tells the user something and goes on, and `turn` is the user's reply. */
  kind?: "say" | "turn";
};

export type AgentTurn =
  | { kind: "calls"; calls: ProposedCall[]; text?: string; raw?: Json }
  /** `isReport` marks a built-in agent's list of results, which a transcript shows already. */
  | { kind: "reply"; text: string; raw?: Json; isReport?: true }
  | { kind: "give-up" };

export type Post = { from: string; text: string };

/** With no `from`, it is a turn of the user's, and `input` came with it from an outsider. */
export type Heard = {
  kind: "heard";
  from?: string;
  text: string;
  input?: string;
  /** With a handoff: all that the agents who held the conversation have heard and done. */
  handedOver?: readonly ConversationEntry[];
  /** Where `from` is a chat: the messages that the agent has not seen yet. */
  posts?: readonly Post[];
};

export type ConversationEntry =
  Heard | { kind: "acted"; turn: AgentTurn } | { kind: "outcome"; proposed: ProposedCall; outcome: CallOutcome };

/** Who plays each agent and reviewer in one episode. Built-in players read the history to know what is done. */
export type EpisodePlayers = (history: History) => {
  agent(spec: AgentSpec): Agent;
  reviewer(spec: ReviewerSpec): Reviewer;
  planner?(spec: ReviewerSpec): Planner | undefined;
  /** Names the candidate who speaks next in a chat whose order is `selected`. The round ends with its opener. */
  select(chat: Chat, round: { candidates: readonly string[]; posts: readonly Post[]; opener: string }): Promise<string>;
  /** Gives the user's next turn once the team has answered, or undefined to end the conversation. */
  user?(): Promise<UserTurn | undefined>;
};
