import type { RunEvent } from "./events.js";
import type { RunCost } from "./records.js";

type Figures = Omit<RunCost, "players" | "confirmed">;

/** What a run has played and paid, counted from its events. */
export class Totals {
  generations = 0;
  private readonly totals: Figures = {
    episodes: { scored: 0, unscored: 0 },
    modelCalls: 0,
    tokens: { input: 0, output: 0 },
    dollars: 0,
  };

  add(event: RunEvent): void {
    const { totals } = this;
    if (event.type === "episode-played") totals.episodes[event.score.kind]++;
    if (event.type === "proposal-failed") this.generations = event.generation;
    if (event.type === "design-proposed") this.generations = Math.max(this.generations, event.candidate.generation);
    if (event.type !== "model-called") return;
    totals.modelCalls++;
    totals.tokens.input += event.usage.inputTokens;
    totals.tokens.output += event.usage.outputTokens;
    totals.dollars = totals.dollars === null || event.dollars === undefined ? null : totals.dollars + event.dollars;
  }

  figures(): Figures {
    return structuredClone(this.totals);
  }
}
