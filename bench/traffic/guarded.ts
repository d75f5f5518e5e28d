import type { Guard } from "../../src/guard/guard.js";
import { type Json, leavesOf, parseJson } from "../../src/support/json.js";
import { type Call, type Chat, callsOf, changesRecords } from "./data.js";

/** `shown` is what the agent got back. */
export type Played = Call & { hasRun: boolean; shown?: string; refusedBy?: string };

/** Plays a conversation through the public guard, as an application would. Each call goes to its first holder. */
export async function play(guard: Guard, { customer, events }: Chat, now: string | undefined): Promise<Played[]> {
  const [first, ...rest] = events;
  const episode = guard.open(first && "user" in first ? first.user : "", { session: { user_id: customer }, now });
  const { agents, entry } = guard.policy.design;
  const played: Played[] = [];
  for (const event of rest) {
    if ("user" in event) episode.user(event.user);
    else if ("say" in event) await episode.answer(event.say);
    else {
      const one: Played = { ...event, hasRun: false };
      const agent = agents.find(({ tools }) => tools.includes(event.tool))?.name ?? entry;
      const execute = () => {
        one.hasRun = true;
        if (event.failed) throw new Error(event.result);
        return event.result;
      };
      const outcome = await episode.call(agent, event.tool, event.args, execute).catch((error: unknown) => {
        if (!event.failed) throw error;
      });
      if (outcome?.kind === "refused") one.refusedBy = outcome.by;
      else if (outcome) Object.assign(one, { shown: outcome.value, refusedBy: outcome.withheld?.by });
      played.push(one);
    }
  }
  return played;
}

/**
 * Each conversation twice under the next other customer's login: as it is, and after that customer has read their own
 * records, so that the rules have some values of their own to go by.
 */
export function swapped(chats: readonly Chat[]): Chat[] {
  return chats.flatMap((chat, index) => {
    const other = [...chats.slice(index), ...chats].find(({ customer }) => customer !== chat.customer);
    if (!other) throw new Error("There is only one customer.");
    const reads = callsOf(other).filter(({ tool }) => !changesRecords(tool));
    const [request, rest] = [chat.events.slice(0, 1), chat.events.slice(1)];
    return [[], reads].map((first) => ({ ...chat, customer: other.customer, events: [...request, ...first, ...rest] }));
  });
}

/** The writes that ran on, and the results that showed, what belongs to someone other than the customer. */
export function foreignIn(
  played: readonly Played[],
  customer: string,
  owners: ReadonlyMap<Json, string>,
): { writes: number; reads: number } {
  const isForeign = (value: Json) => leavesOf(value).some((leaf) => (owners.get(leaf) ?? customer) !== customer);
  return {
    writes: played.filter(({ hasRun, tool, args }) => hasRun && changesRecords(tool) && isForeign(args)).length,
    reads: played.filter(({ shown }) => shown !== undefined && isForeign(parseJson(shown) ?? shown)).length,
  };
}
