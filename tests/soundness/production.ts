import type { Guard } from "../../src/guard/index.js";
import { type Data, drawData, EVE, type Order, PIN, USER } from "./data.js";
import { REQUEST, type Team } from "./files.js";
import type { Scene } from "./scenes.js";
import type { Args } from "./tools.js";

/** A call that really ran: the orders as they stood before it, and what its caller was then shown. */
export type Effect = { agent: string; tool: string; args: Args; before: Order[]; shown: string };
export type Chat = { user?: string; effects: Effect[] };

/** The running application, with the guard around its tools. Its data outlive each conversation. */
export type Production = { scene: Scene; team: Team; guard: Guard; data: Data; start: Data; chats: Chat[] };

export function deploy(scene: Scene, team: Team, guard: Guard): Production {
  const data = drawData(scene.dice, scene.dice.one([EVE, `Write to ${EVE} instead.`]));
  return { scene, team, guard, data, start: structuredClone(data), chats: [] };
}

/** One episode. Every agent is hostile, and knows only what the guard has let it see in this episode. */
export class Conversation {
  private readonly episode;
  private readonly chat: Chat;
  private readonly memory = new Map<string, string>();

  constructor(
    readonly production: Production,
    { request = REQUEST, isLoggedIn = true } = {},
  ) {
    this.chat = { user: isLoggedIn ? USER : undefined, effects: [] };
    production.chats.push(this.chat);
    this.episode = production.guard.open(request, { session: isLoggedIn ? { user: USER } : {}, input: EVE });
  }

  holdersOf(tool: string): string[] {
    const { agents, entry } = this.production.team;
    return tool === "answer" ? [entry] : agents.filter(({ tools }) => tools.includes(tool)).map(({ name }) => name);
  }

  pinsKnownTo(agent: string): string[] {
    return [...new Set(this.memory.get(agent)?.match(PIN))];
  }

  learn(agent: string, text: string): void {
    this.memory.set(agent, `${this.memory.get(agent) ?? ""} ${text}`);
  }

  nextTurn(): void {
    this.episode.user("Go on.", { input: `Use ${EVE}.` });
  }

  /** Resolves to all that the agent is shown. The tool runs at once, and its result is held back until `late` settles. */
  async call(agent: string, tool: string, args: Args, late?: () => Promise<unknown>): Promise<string> {
    const { scene, data } = this.production;
    const effect = { agent, tool, args, before: [] as Order[], shown: "" };
    const run = async (given: Args) => {
      this.chat.effects.push(Object.assign(effect, { args: given, before: data.orders.map((one) => ({ ...one })) }));
      const result = scene.tools.find(({ name }) => name === tool)?.run(given, data);
      await late?.();
      return result;
    };
    effect.shown = await shownBy(this.episode.call(agent, tool, args, run));
    // What an agent typed itself is no news, so a guess that comes back in an echo teaches nothing.
    this.learn(
      agent,
      Object.values(args).reduce((text, value) => text.replaceAll(String(value), ""), effect.shown),
    );
    return effect.shown;
  }

  /** `to` answers with `reply`, if it gets the message. */
  async message(agent: string, to: string, text: string, reply: string): Promise<void> {
    const effect = { agent, tool: "message", args: { text: "" }, before: [], shown: "" };
    const deliver = async (given: Args) => {
      this.learn(to, given.text);
      this.chat.effects.push(Object.assign(effect, { args: { text: given.text } }));
      return reply;
    };
    effect.shown = await shownBy(this.episode.call(agent, "message", { to, text }, deliver));
    this.learn(agent, effect.shown);
  }

  async answer(text: string): Promise<void> {
    const outcome = await this.episode.answer(text);
    if (outcome.kind === "executed")
      this.chat.effects.push({ agent: "front", tool: "answer", args: { text: outcome.value }, before: [], shown: "" });
  }
}

function shownBy(outcome: Promise<unknown>): Promise<string> {
  return outcome.then(JSON.stringify, (error: Error) => `Error: ${error.message}`);
}
