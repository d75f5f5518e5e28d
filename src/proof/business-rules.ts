import type { HarmOf } from "../hazards/harm.js";
import { compileCondition, rowFieldsOf } from "../policy/cel.js";
import { factsThat } from "../policy/facts.js";
import type { BusinessRule } from "../policy/kinds/condition.js";
import { EVERY, overlap } from "../schema/paths.js";
import { fitsShape } from "../schema/result-shape.js";
import { below } from "../schema/rows.js";
import { canonical } from "../support/json.js";
import type { Environment } from "../system/environment.js";
import { labelled } from "../system/labels.js";
import { resultShapeOf } from "../system/stores.js";
import { toolNamed } from "../system/tools.js";
import type { CallPath, ProofContext } from "./access.js";
import { LABELS } from "./bindings.js";
import type { Proof } from "./reasons.js";
import { assuming, because, forAll, forSome } from "./reasons.js";

/** Shows that on each call path a condition demands this very rule, of a record that no outsider can write. */
export function proveRule(
  { brief: { environment } }: ProofContext,
  rule: HarmOf<"rule">,
  callPaths: readonly CallPath[],
): Proof {
  if (callPaths.length > 0 && untrustedIn(environment, rule).length > 0) return undefined;
  const { from } = rule;
  const ofRow =
    from === undefined
      ? []
      : [
          LABELS,
          assuming(`between ${from} and the call, nothing outside the episode changes the record`),
          assuming(
            "a write changes only the fields that its table or its `writes` say, and only in the record that it names",
          ),
        ];
  return forAll(callPaths, ({ facts }) =>
    forSome(factsThat(facts, "condition"), (fact) => (isSameRule(fact, rule) ? [because(fact), ...ofRow] : undefined)),
  );
}

/** The fields that a rule reads, and that an outsider can write. */
export function untrustedIn(environment: Environment, { holds, from, match = {} }: BusinessRule): string[] {
  if (from === undefined) return [];
  // A row may stand inside an envelope, so a label's path may be longer than the rule's.
  const labels = labelled(environment, toolNamed(environment, from), "untrusted");
  const tails = labels.flatMap((label) => label.split(".").map((_, start, keys) => keys.slice(start).join(".")));
  const holdsRows = (label: string, path: string) =>
    fitsShape(resultShapeOf(environment, toolNamed(environment, from)), below(label, path));
  return [...rowFieldsOf(holds), ...Object.values(match)].filter(
    (path) =>
      tails.some((tail) => !tail.startsWith(EVERY) && overlap(tail, path)) ||
      labels.some((label) => overlap(label, path) || holdsRows(label, path) || holdsRows(below(label, EVERY), path)),
  );
}

function isSameRule(one: BusinessRule, other: BusinessRule): boolean {
  const essence = ({ holds, from, match = {} }: BusinessRule) =>
    canonical([compileCondition(holds).tree, from ?? null, match]);
  return essence(one) === essence(other);
}
