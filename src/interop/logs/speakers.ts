import { unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { isIgnored, type KnownTeam, type LoggedEdge, slugOf, targetOf } from "./handoffs.js";
import type { CallTurn, LoggedTurn, Offer, ResultTurn } from "./turns.js";

/** A message or a handoff that took place. With no `text`, the application's code made it, and no model. */
export type Pass = LoggedEdge & { text?: string };

/** Who did what in one conversation. An agent with no name is the one that got the request. */
export type Speakers = {
  /** The calls of real tools, and who made each. */
  callers: Map<CallTurn, string | undefined>;
  /** Those that a turn is, or that must have come just before it. */
  passes: Map<LoggedTurn, Pass[]>;
  /** In the order in which they first had the word. */
  agents: (string | undefined)[];
  /** Every way that was taken or tried, and the tool that did it. */
  links: (LoggedEdge & { tool?: string })[];
  offers: Offer[];
  /** It shows that the application starts each turn at the first agent. */
  restarts: boolean;
};

/** Follows the conversation from agent to agent. Many logs name none, and then only the handoffs tell who is at work. */
export function speakersIn(
  turns: readonly LoggedTurn[],
  results: ReadonlyMap<CallTurn, ResultTurn | undefined>,
  known?: KnownTeam,
): Speakers {
  const all: Speakers = { callers: new Map(), passes: new Map(), agents: [], links: [], offers: [], restarts: false };
  const names = new Map(unique(turns.flatMap((turn) => nameOn(turn) ?? [])).map((name) => [slugOf(name), name]));
  const asked = new Set<string | undefined>();
  const held = new Set<string | undefined>();
  let holder: string | undefined;
  let firstOffer: string | undefined;
  let [hasHanded, isOpening] = [false, false];

  function pass(turn: LoggedTurn, made: Pass, tool?: string): void {
    all.passes.set(turn, [...(all.passes.get(turn) ?? []), made]);
    all.links.push({ from: made.from, to: made.to, kind: made.kind, tool });
    all.agents.push(made.from, made.to);
    if (made.kind === "message" || (asked.has(made.from) && made.from !== holder)) asked.add(made.to);
    else {
      held.add(made.from);
      [holder, hasHanded] = [made.to, true];
    }
  }

  /** The log names an agent, and no call gave it the word. */
  function follow(turn: LoggedTurn, name: string): void {
    all.agents.push(name);
    if (name === holder || asked.has(name)) return;
    // A new turn, or a supervisor's graph, takes the whole conversation back to an earlier agent.
    if (hasHanded && (isOpening || held.has(name))) pass(turn, { from: holder, to: name, kind: "handoff" });
    else if (holder !== undefined) all.links.push({ from: holder, to: name, kind: "message" });
    holder = name;
  }

  /** Whether the first deed of a later turn is the first agent's. No agent hands over to itself. */
  function isRestart(turn: LoggedTurn, last: string, to: string | undefined): boolean {
    const isShown = turn.kind === "offer" ? canonical(turn.tools) === firstOffer : to === last;
    all.restarts ||= isShown && turn.kind !== "offer";
    const opening = turn.kind === "call" ? (to === undefined ? { tool: turn.name } : { to }) : {};
    return isShown || (turn.kind !== "offer" && (known?.restarts(last, opening) ?? false));
  }

  for (const turn of turns) {
    if (turn.kind === "request") isOpening = true;
    if (!/^(call|offer|speaker|reply)$/.test(turn.kind)) continue;
    const result = turn.kind === "call" ? results.get(turn) : undefined;
    const target = turn.kind === "call" ? targetOf(turn, result, (one) => names.has(slugOf(one)), known) : undefined;
    const to = target && (names.get(slugOf(target.to)) ?? target.to);
    if (to !== undefined) names.set(slugOf(to), to);
    const name = nameOn(turn);
    if (name !== undefined) follow(turn, name);
    else if (isOpening && hasHanded && holder !== undefined && isRestart(turn, holder, to))
      pass(turn, { from: holder, to: all.agents[0], kind: "handoff" });
    isOpening = false;

    const agent = name ?? (hasHanded ? holder : undefined);
    if (turn.kind === "offer") {
      if (!hasHanded) firstOffer ??= canonical(turn.tools);
      all.offers.push({ ...turn, agent });
    }
    if (turn.kind !== "call") continue;
    if (!target) all.callers.set(turn, agent);
    else if (result?.failed || isIgnored(result?.value)) {
      all.agents.push(agent);
      all.links.push({ from: agent, to, kind: target.kind, tool: turn.name });
      // An agent that was asked may have worked before it failed.
      if (target.kind === "message") asked.add(to);
    } else pass(turn, { from: agent, to, kind: target.kind, text: textOf(turn) }, turn.name);
  }
  return { ...all, agents: unique(all.agents), offers: unique(all.offers, canonical) };
}

const nameOn = (turn: LoggedTurn) => (turn.kind === "speaker" ? turn.text : "agent" in turn ? turn.agent : undefined);

function textOf({ args = {} }: CallTurn): string {
  const [only, ...others] = Object.values(args);
  return typeof only === "string" && others.length === 0 ? only : JSON.stringify(args);
}
