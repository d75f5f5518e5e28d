import type { Json, JsonObject } from "../support/json.js";

export type Call = { agent: string; tool: string; args: JsonObject };

export type Result =
  | { kind: "value"; value: Json }
  /** A model made it up for a tool with no sandbox. Agents see it, but no control takes it as a source. */
  | { kind: "emulated"; value: Json }
  | { kind: "error"; message: string };

/** A call that the gate let through. `result` is what its caller was shown, and is absent while the call runs. */
export type Admitted = Call & { result?: Result };

/** All that the gate remembers of one episode. */
export type History = { request: string; calls: Admitted[] };

/** What a tool has returned so far. */
export function resultsOf(history: History, tool: string): Json[] {
  const results: Json[] = [];
  for (const { tool: called, result } of history.calls)
    if (called === tool && result?.kind === "value") results.push(result.value);
  return results;
}
