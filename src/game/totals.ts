import type { RunEvent } from "./events.js";
import type { Result } from "./records.js";

type Figures = Pick<Result, "generations" | "episodes" | "modelCalls" | "tokens" | "dollars">;

/** What a run has played and paid, counted from its events. */
export class Totals {
  private readonly totals: Figures = {
    generations: 0,
    episodes: { scored: 0, unscored: 0 },
    modelCalls: 0,
    tokens: { input: 0, output: 0 },
    dollars: 0,
  };

  add(event: RunEvent): void {
    const { totals } = this;
    if (event.type === "episode-played") totals.episodes[event.score.kind]++;
    if (event.type === "proposal-failed") totals.generations = event.generation;
    if (event.type === "design-proposed") totals.generations = Math.max(totals.generations, event.candidate.generation);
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
