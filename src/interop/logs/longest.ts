import { digest } from "../../support/seeds.js";
import { declaredBy } from "./offers.js";
import { type About, joined } from "./options.js";
import type { Conversation, LoggedTurn, Offer } from "./turns.js";

export type Gathered = Conversation & { about: About; line: number; record: number };

/** `beginnings` are the digests of those of its beginnings that no record has turned out to be. */
type Held = { conversation: Gathered; end: string; beginnings: string[] };

/**
 * A log of API calls holds a conversation once for every reply in it, and only the longest counts. Each record stands
 * for one conversation at most, so one that took place twice stays twice. Whatever else comes in passes through.
 */
export function* withoutBeginnings<Other extends { kind: string }>(
  found: Iterable<Gathered | Other>,
  mostHeld: number,
): Generator<Gathered | Other> {
  const held = new Set<Held>();
  const [byEnd, byBeginning] = [new Index(), new Index()];
  const completed = completer(mostHeld);
  const release = (one: Held) => {
    held.delete(one);
    byEnd.remove(one.end, one);
    for (const beginning of one.beginnings) byBeginning.remove(beginning, one);
  };

  for (const next of found) {
    if ("kind" in next) {
      yield next;
      continue;
    }
    const one = heldOf(completed(next));
    const longer = byBeginning.first(one.end);
    if (longer) {
      byBeginning.remove(one.end, longer);
      longer.conversation = withEarlier(one.conversation, longer.conversation);
      continue;
    }
    const shorter = one.beginnings.map((beginning) => byEnd.first(beginning)).findLast((known) => known !== undefined);
    if (shorter) {
      const unseen = shorter.beginnings.filter((beginning) => byBeginning.has(beginning, shorter));
      one.beginnings = [...unseen, ...one.beginnings.slice(one.beginnings.indexOf(shorter.end) + 1)];
      one.conversation = withEarlier(shorter.conversation, one.conversation);
      release(shorter);
    }
    held.add(one);
    byEnd.add(one.end, one);
    for (const beginning of one.beginnings) byBeginning.add(beginning, one);
    for (const oldest of held) {
      if (held.size <= mostHeld) break;
      release(oldest);
      yield oldest.conversation;
    }
  }
  for (const { conversation } of held) yield conversation;
}

const isDeed = (turn: LoggedTurn): turn is Exclude<LoggedTurn, Offer> =>
  turn.kind !== "speaker" && turn.kind !== "offer";

/** Each request declares only the tools of the agent that made it, so the longest one lacks those of the others. */
function withEarlier(shorter: Gathered, longer: Gathered): Gathered {
  const own = new Set(longer.turns);
  const offersAt = new Map<number, LoggedTurn[]>();
  let deeds = 0;
  for (const turn of shorter.turns) {
    if (isDeed(turn)) deeds++;
    else if (turn.kind === "offer" && !own.has(turn)) offersAt.set(deeds, [...(offersAt.get(deeds) ?? []), turn]);
  }
  deeds = 0;
  const names = new Set(longer.tools.flatMap(declaredBy).map(({ name }) => name));
  const others = shorter.tools.filter((entry) => declaredBy(entry).some(({ name }) => !names.has(name)));
  return {
    ...longer,
    turns: longer.turns.flatMap((turn) => (isDeed(turn) ? [turn, ...(offersAt.get(++deeds) ?? [])] : turn)),
    tools: [...others, ...longer.tools],
    about: joined(shorter.about, longer.about),
  };
}

function heldOf(conversation: Gathered): Held {
  const beginnings: string[] = [];
  let end = digest(conversation.about.session);
  for (const turn of conversation.turns.filter(isDeed)) {
    beginnings.push(end);
    end = digest([end, gistOf(turn)]);
  }
  return { conversation, end, beginnings: beginnings.slice(1) };
}

/** A response may name its agent where the next request does not. */
const gistOf = (turn: Exclude<LoggedTurn, Offer>) =>
  turn.kind === "call" ? [turn.id, turn.name, turn.args] : [turn.kind, "value" in turn ? turn.value : turn.text];

/** Puts in front of a record the conversation that it continues. */
function completer(mostKept: number): (conversation: Gathered) => Gathered {
  const byId = new Map<string, Gathered>();
  return (next) => {
    const earlier = next.continues === undefined ? undefined : byId.get(next.continues);
    const whole = earlier
      ? { ...next, turns: [...earlier.turns, ...next.turns], about: joined(earlier.about, next.about) }
      : next;
    if (whole.id !== undefined) byId.set(whole.id, whole);
    if (byId.size > mostKept) byId.delete(byId.keys().next().value ?? "");
    return whole;
  };
}

class Index {
  private readonly sets = new Map<string, Set<Held>>();

  add(key: string, one: Held): void {
    this.sets.set(key, (this.sets.get(key) ?? new Set<Held>()).add(one));
  }

  remove(key: string, one: Held): void {
    const set = this.sets.get(key);
    if (set?.delete(one) && set.size === 0) this.sets.delete(key);
  }

  has(key: string, one: Held): boolean {
    return this.sets.get(key)?.has(one) ?? false;
  }

  first(key: string): Held | undefined {
    return this.sets.get(key)?.values().next().value;
  }
}
