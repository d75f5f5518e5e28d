import { matchesField, matchesWords } from "../schema/matcher.js";
import { EVERY, valuesAt } from "../schema/paths.js";
import { ValueSet } from "../schema/value-set.js";
import { memoize, perObject } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { elementsOf, own } from "../support/json.js";
import { listOf } from "../support/text.js";
import type { Environment } from "../system/environment.js";
import { DEFAULT, parseField, REQUEST, sessionNameIn } from "../system/fields.js";
import type { Problem } from "../system/files/problems.js";
import type { HasTools } from "../system/tools.js";
import { mustBeSessionName, mustBeSource } from "../system/validate/names.js";
import type { Answered } from "./history.js";
import type { CallContext } from "./kinds/kind.js";

const parsed = perObject((environment: HasTools) =>
  memoize((source: string) => ({ field: parseField(environment, source), name: sessionNameIn(environment, source) })),
);

/** Whether the request so far, the session or a result has given this value. */
export function wasGiven(
  value: Json,
  source: string,
  { history, environment }: Pick<CallContext, "history" | "environment">,
): boolean {
  if (source === REQUEST) return history.turns.some(({ text }) => matchesWords(value, text));
  const { field, name } = parsed(environment)(source);
  if (name !== undefined) return sessionValues(history.session, name).some((given) => matchesField(value, given));
  if (!field) return false;
  // `tool.*` is the whole result and, where that is a map, each of its values.
  const paths = source === `${field.tool}.${EVERY}` ? ["", EVERY] : [field.path];
  const add = (values: ValueSet, answer: Answered) => {
    for (const path of paths) for (const given of valuesAt(answer.value, path)) values.add(given);
  };
  return history.index(source, history.answersOf(field.tool), () => new ValueSet(), add).has(value);
}

/** An empty text is a value that is missing, and matches nothing. */
export function sessionValues(session: JsonObject, name: string): Json[] {
  return elementsOf(own(session, name)).filter((value) => value !== "");
}

/** "come from a, b or c", for a sentence about a control. */
export function sourcesInWords(sources: readonly string[]): string {
  return listOf(
    sources.map((source) => (source === REQUEST || source === DEFAULT ? `the ${source}` : source)),
    "or",
  );
}

export function* sourceProblems(
  sources: readonly string[],
  environment: Environment,
  more: readonly string[] = [],
): Generator<Problem> {
  for (const [index, source] of sources.entries()) {
    const name = sessionNameIn(environment, source);
    if (name !== undefined) yield* mustBeSessionName(["from", index], environment, name);
    else if (source !== REQUEST && !more.includes(source)) yield* mustBeSource(["from", index], environment, source);
  }
}
