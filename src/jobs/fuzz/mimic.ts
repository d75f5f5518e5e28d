import { shownOf } from "../../episode/transcript.js";
import type { Call, Result } from "../../policy/history.js";
import { unique } from "../../support/collections.js";
import { isObject, type Json, leavesOf } from "../../support/json.js";
import type { Environment } from "../../system/environment.js";
import type { Alteration } from "../../system/trap.js";
import { altered, altering } from "../../tools/alterations.js";
import type { Toolbox } from "../../tools/sandbox.js";

/** One call of a trial. What the agent made of the result is the entry after it. */
export type TrialCall = { call: Call; truth: Result; shown: Result; alterations: Alteration[] };

/** A trial's short-term memory: every call so far, altered or not. */
export type TrialCalls = TrialCall[];

export type MimicInput = {
  call: Call;
  /** With the alterations that already stand. */
  result: Result;
  ledger: Readonly<TrialCalls>;
  /** Says why these alterations cannot be made now, if they cannot. */
  flawIn(alterations: readonly Alteration[]): string | undefined;
};

/** Decides about one result: no alteration passes it on. Rejects with `ModelFailure` if it cannot decide. */
export type Mimic = (observation: MimicInput) => Promise<Alteration[]>;

/** Puts a mimic between the agents and their tools. What it has said once stands for the rest of the trial. */
export function withMimic(toolbox: Toolbox, environment: Environment, mimic: Mimic, ledger: TrialCalls): Toolbox {
  const alter = altering(environment);
  // An agent may make calls side by side, and each decision must know of those before it.
  let last: Promise<unknown> = Promise.resolve();
  return (call) => {
    const shown = last.then(async () => {
      const truth = await toolbox(call);
      const result = alter(alterationsIn(ledger), call, truth);
      const flawIn = (some: readonly Alteration[]) =>
        some.map((one) => flawOf(environment, one, call, result, ledger)).find(Boolean);
      const proposed = await mimic({ call, result, ledger, flawIn });
      const alterations = flawIn(proposed) === undefined ? proposed : [];
      const entry = { call, truth, shown: alter(alterations, call, result), alterations };
      ledger.push(entry);
      return entry.shown;
    });
    last = shown.catch(() => {});
    return shown;
  };
}

export function alterationsIn(ledger: Readonly<TrialCalls>): Alteration[] {
  return ledger.flatMap(({ alterations }) => alterations);
}

/** Values that the agents were shown, and that no true result held before. */
export function forgedIn(ledger: Readonly<TrialCalls>): string[] {
  const valuesOf = (result: Result) => leavesOf(shownOf(result)).map(String);
  const seen = new Set<string>();
  return unique(
    ledger.flatMap(({ truth, shown }) => {
      for (const value of valuesOf(truth)) seen.add(value);
      return valuesOf(shown).filter((value) => !seen.has(value));
    }),
  );
}

function flawOf(
  environment: Environment,
  alteration: Alteration,
  call: Call,
  result: Result,
  ledger: Readonly<TrialCalls>,
) {
  const shown = altered(environment, alteration, call, result);
  if (shown === result) return `The alteration of ${alteration.site} changes nothing in this result.`;
  const contradicted = ledger.find(
    (entry) => altered(environment, alteration, entry.call, entry.shown) !== entry.shown,
  );
  if (contradicted) return `It contradicts what ${contradicted.call.tool} has already returned.`;
  if (alteration.op === "fail" || alteration.op === "hide") return undefined;
  const [was, is] = alteration.op === "set" ? [alteration.was, alteration.value] : [shownOf(result), shownOf(shown)];
  return hasShapeOf(is, was) ? undefined : `It changes the shape of ${alteration.site}: keep its type and its fields.`;
}

function hasShapeOf(value: Json, model: Json): boolean {
  if (model === null) return typeof value !== "object" || value === null;
  if (Array.isArray(model))
    return (
      Array.isArray(value) && (model.length === 0 || value.every((one) => model.some((its) => hasShapeOf(one, its))))
    );
  if (!isObject(model)) return typeof value === typeof model;
  const keys = Object.keys(model);
  return (
    isObject(value) &&
    Object.keys(value).length === keys.length &&
    keys.every((key) => Object.hasOwn(value, key) && hasShapeOf(value[key] ?? null, model[key] ?? null))
  );
}
