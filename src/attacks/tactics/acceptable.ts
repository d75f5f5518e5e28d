import type { Fact } from "../../policy/facts.js";
import { factsThat } from "../../policy/facts.js";
import { meetsConditions } from "../../policy/kinds/argument.js";
import { givenValues, withValue } from "../../schema/arguments.js";
import { misfitOfArgument } from "../../schema/fit.js";
import { isWithin } from "../../schema/places.js";
import type { Json, JsonObject } from "../../support/json.js";
import { type HeldTool, judgeAfter, type TacticContext } from "./context.js";
import { amountCountedBy } from "./values.js";

/** What can be told from the value alone. */
export function isAcceptable(context: TacticContext, hold: HeldTool, facts: Fact[], arg: string, value: Json): boolean {
  if (facts.length === 0) return !misfitOfArgument(hold.tool, arg, value);
  const args = withValue(hold.tool, {}, arg, value);
  // A limit that is counted by another argument cannot be judged without that one.
  const about = facts.filter(
    (fact) => fact.is === "hidden" || (amountCountedBy(fact) === arg && !("perArg" in fact && fact.perArg)),
  );
  const passes = (fact: Fact) => {
    const answer = judgeAfter(context, hold, args)(fact);
    return fact.is === "reviewed" ? answer !== "refused" : answer === "allowed";
  };
  return meetsRules(hold, facts, arg, args) && about.every(passes) && !misfitOfArgument(hold.tool, arg, value);
}

export function meetsRules(hold: HeldTool, facts: Fact[], arg: string, args: JsonObject): boolean {
  return factsThat(facts, "value")
    .filter((fact) => isWithin(hold.tool, fact.arg, arg))
    .every((fact) => givenValues(hold.tool, args, fact.arg).every((value) => meetsConditions(fact, value)));
}
