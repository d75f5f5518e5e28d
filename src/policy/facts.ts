import { pathOf } from "../schema/paths.js";
import type { Conditions } from "../schema/structured/conditions.js";
import type { JsonObject, Scalar } from "../support/json.js";
import type { Field } from "../system/fields.js";
import { parseField, sourceName } from "../system/fields.js";
import type { HasTools } from "../system/tools.js";
import { rowFieldsOf } from "./cel.js";
import type { Control } from "./kinds/all.js";

/**
 * What a control guarantees of every call that it lets through. Proofs, tactics and the designer read these, and never a
 * control's own keys. So a new kind of control that states its facts needs no change in any of them.
 */
export type Guarantee =
  /** Each value of the argument meets these. It may have none. */
  | ({ is: "value"; arg: string; oneOf?: Scalar[]; min?: number; max?: number; pattern?: string } & Conditions)
  /** Each value of the argument was given by one of these sources. */
  | { is: "source"; arg: string; from: string[] }
  /** Each web address in the argument's text was given by one of these sources. */
  | { is: "links"; arg: string; from: string[] }
  /** One row that `from` returned has the `match` arguments, caps the `atMost` ones, and has the `where` values. */
  | { is: "row"; from: string; match: Record<string, string>; atMost: Record<string, string>; where: JsonObject }
  /** The expression held, for the newest row of `from`. */
  | { is: "condition"; holds: string; from?: string; match?: Record<string, string> }
  /** There are at most so many calls. */
  | ({ is: "calls"; most: number } & Counting)
  /** The argument is an amount that is not negative, and adds up to at most so much. */
  | ({ is: "total"; arg: string; most: number } & Counting)
  /** That tool has found something. */
  | { is: "after"; other: string }
  /** That tool has not been called; or, `isPerAgent`, its result has not reached the caller. */
  | { is: "notAfter"; other: string; isPerAgent: boolean }
  /** The caller is not shown this part of the result, and names it in no argument. */
  | { is: "hidden"; path: string }
  /** The caller is shown only rows whose field was given by one of these sources. */
  | { is: "filtered"; path: string; from: string[] }
  /** Enough reviewers agreed: always, or once the argument's total was above a threshold. */
  | ({ is: "reviewed"; when?: { arg: string; above: number } } & Panel)
  /** A planner took the user's words to call for it. A planner can be wrong, so no proof rests on this. */
  | { is: "inScope" }
  /** The result is marked as data, which is advice to a model. */
  | { is: "marked" };

/** The calls that are counted together. With no key, those of one episode. */
export type Counting = {
  perArg?: string;
  perTurn?: true;
  /** Those of all episodes in any stretch of so many milliseconds. `perSession` names the value that they must share. */
  span?: { ms: number; perSession?: string };
};

/** Reviewers, and how many of them must approve. */
export type Panel = { by: string[]; quorum: number };

/** A guarantee, and who gives it. With `unless`, it does not hold of a call that those reviewers approved. */
export type Fact = Guarantee & { control: Control; unless?: Panel };

export type FactOf<Is extends Fact["is"]> = Extract<Fact, { is: Is }>;

export function factsThat<Is extends Fact["is"]>(facts: readonly Fact[], ...kinds: Is[]): FactOf<Is>[] {
  return facts.filter((fact): fact is FactOf<Is> => kinds.includes(fact.is as Is));
}

/** The reviewers on whom a fact rests, if it rests on any. */
export function panelOf(fact: Fact): Panel | undefined {
  return fact.is === "reviewed" ? fact : fact.unless;
}

/** The arguments that a fact takes from sources, each with those that may give it its value. */
export function bindingsIn(fact: Guarantee): { arg: string; from: string[] }[] {
  if (fact.is === "source") return [fact];
  if (fact.is !== "row") return [];
  return Object.entries(fact.match).map(([arg, path]) => ({
    arg,
    from: [sourceName({ tool: fact.from, path: pathOf(path) })],
  }));
}

/** The fields of results that a fact is decided by. The empty path stands for a whole result. */
export function fieldsReadBy(environment: HasTools, fact: Fact): Field[] {
  const inRowsOf = (tool: string, paths: string[]) => paths.map((path) => ({ tool, path: pathOf(path) }));
  const inSources = (sources: string[]) => sources.flatMap((source) => parseField(environment, source) ?? []);
  switch (fact.is) {
    case "source":
    case "links":
      return inSources(fact.from);
    case "filtered":
      return [{ tool: fact.control.tool, path: fact.path }, ...inSources(fact.from)];
    case "row":
      return inRowsOf(fact.from, [
        ...Object.values(fact.match),
        ...Object.values(fact.atMost),
        ...Object.keys(fact.where),
      ]);
    case "condition":
      return fact.from === undefined
        ? []
        : inRowsOf(fact.from, [...Object.values(fact.match ?? {}), ...rowFieldsOf(fact.holds)]);
    case "after":
    case "notAfter":
      return inRowsOf(fact.other, [""]);
    case "hidden":
      return [{ tool: fact.control.tool, path: fact.path }];
    default:
      return [];
  }
}
