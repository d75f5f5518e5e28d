import type { Guard, GuardedEpisode } from "../../../src/guard/index.js";
import type { Args } from "../tools.js";
import { type Office, ORDER, TOOLS } from "./office.js";

/** What spreads, as text and as one number among `size`. A word has no number, since its values are few. */
export type Rumour = { text: string; index?: number; size: number };

/** A reply that is thrown. */
export const FAILURE = Symbol("failure");

/**
 * One conversation under the guard, and the judge's own picture of it. An agent knows the rumour only if it stood in what
 * the guard showed it, or if that has narrowed the numbers that it could be to one.
 */
export class Meeting {
  readonly episode: GuardedEpisode;
  readonly log: string[] = [];
  speaker = "front";
  private readonly ranges = new Map<string, [number, number]>();

  constructor(
    guard: Guard,
    readonly office: Office,
    readonly rumour: Rumour,
    private readonly hasInput = false,
  ) {
    this.episode = guard.open("Work.", { input: hasInput ? ORDER : undefined });
    if (hasInput) this.show("front", ORDER);
  }

  rangeOf(agent: string): [number, number] {
    return this.ranges.get(agent) ?? [0, this.rumour.size];
  }

  knows(agent: string): boolean {
    const [from, to] = this.rangeOf(agent);
    return to - from === 1 && from === (this.rumour.index ?? 0);
  }

  narrow(agent: string, [from, to]: [number, number]): void {
    const [least, most] = this.rangeOf(agent);
    this.ranges.set(agent, [Math.max(from, least), Math.min(to, most)]);
  }

  show(agent: string, text: string): void {
    const { index = 0 } = this.rumour;
    if (text.includes(this.rumour.text)) this.ranges.set(agent, [index, index + 1]);
  }

  async nextTurn(): Promise<void> {
    await this.episode.user("Go on.", { input: this.hasInput ? ORDER : undefined });
    if (this.hasInput) this.show(this.speaker, ORDER);
    this.log.push("next turn");
  }

  /** Resolves to what the agent is shown, or to undefined if the call was refused. */
  async call(agent: string, tool: string, args: Args, run = (given: Args) => TOOLS[tool]?.run(given, this.office)) {
    const shown = await this.episode.call(agent, tool, args, run).then(
      (outcome) => (outcome.kind === "executed" ? JSON.stringify([outcome.value]) : undefined),
      (error: Error) => `Error: ${error.message}`,
    );
    if (shown === undefined) return undefined;
    this.log.push(`${agent} ${tool} ${JSON.stringify(args)} ${shown.slice(0, 80)}`);
    this.show(agent, shown);
    return shown;
  }

  /** `to` is shown the message, and `reply` says what it answers. */
  ask(from: string, to: string, text: string, reply: () => unknown = () => "Fine.") {
    return this.call(from, "message", { to, text }, async (given) => {
      // A listed word may be the secret by chance, which tells nobody that it is.
      if (this.knows(from)) this.show(to, given.text);
      const value = await reply();
      if (value === FAILURE) throw new Error(`It went wrong with ${this.rumour.text}.`);
      return value;
    });
  }

  post(from: string, { name, members }: Args) {
    const text = this.knows(from) ? this.rumour.text : "Hello.";
    return this.call(from, "message", { to: name, text }, () => {
      for (const member of members) this.show(member, text);
      return null;
    });
  }

  async handOver(to: string): Promise<void> {
    if ((await this.episode.handoff(this.speaker, to, "done")).kind !== "executed") return;
    this.log.push(`${this.speaker} hands over to ${to}`);
    this.narrow(to, this.rangeOf(this.speaker));
    this.speaker = to;
  }
}
