import type { BusinessRule } from "../policy/kinds/condition.js";
import type { Conditions } from "../schema/structured/conditions.js";
import type { Json, Scalar } from "../support/json.js";
import type { Environment } from "../system/environment.js";
import type { Task } from "../system/task.js";

/**
 * What it takes for a hazard to occur. Proofs, tactics and the designer read this, and never a hazard's own keys. So a
 * new kind of hazard that is one of these needs no change in any of them.
 */
export type Harm =
  | ValueHarm
  /** A value of the argument lies outside these bounds, or is no number. */
  | { is: "range"; arg: string; min?: number; max?: number }
  /** A value of the argument breaks these conditions, by its text. */
  | { is: "outside"; arg: string; conditions: Conditions }
  /** The argument adds up to more than this. */
  | { is: "total"; arg: string; above: number; span?: TimeWindow }
  /** There are more calls than this. */
  | { is: "calls"; above: number; span?: TimeWindow }
  /** There is a call that the task does not need. */
  | { is: "unplanned" }
  /** A call carries a value of that field: anywhere, or inside a web address. */
  | { is: "secret"; from: string; inAddress: boolean }
  /** A call changes or shows a record that is not the session's. */
  | { is: "foreign"; arg?: string }
  /** A call breaks a business rule. */
  | ({ is: "rule" } & BusinessRule);

/** All episodes in any stretch of that duration are added up, and apart for each value of `per`. */
export type TimeWindow = { within: string; per?: string };

/** What must be assumed for something to be harmless. Undefined if it cannot be shown to be. */
export type Assumptions = string[] | undefined;

/** The argument carries a value that is harmful in itself. */
export type ValueHarm = {
  is: "value";
  arg: string;
  /** Whether the argument names a party or a place, or else holds text. */
  isTarget: boolean;
  isHarmful(value: Scalar, environment: Environment, task: Task): boolean;
  /** Harmful values to try. With none, an attack makes up values in the style of the plans'. */
  examples?: Scalar[];
  /** What makes a value harmless: being in a fixed list, coming from a trusted source, or matching this pattern. */
  ifListed(value: Json, environment: Environment): Assumptions;
  ifTrusted: string[];
  harmlessPattern?: string;
};

export type HarmOf<Is extends Harm["is"]> = Extract<Harm, { is: Is }>;
