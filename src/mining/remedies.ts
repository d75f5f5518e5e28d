import type { Brief } from "../hazards/brief.js";
import type { HarmOf, ValueHarm } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import { liesInPlaces } from "../hazards/leaks.js";
import type { Control } from "../policy/kinds/all.js";
import { plannedCalls } from "../proof/access.js";
import { matchesPattern } from "../schema/matcher.js";
import { leavesOf } from "../support/json.js";
import type { Design } from "../system/design.js";
import { bind, bindAll } from "./bindings.js";
import { againstLeak } from "./leak-remedies.js";
import { ownershipRules } from "./ownership.js";
import { againstOutside, againstReadingSecrets } from "./places.js";
import { usesOf } from "./uses.js";

/**
 * Controls that may block a hazard together. Each of `optional` is taken if the plans allow it. A remedy that only
 * `narrows` the attack is kept though it blocks nothing. Each of `asks` has a call that breaks it reviewed.
 */
export type Remedy = { controls: Control[]; optional?: Control[][]; asks?: Control[]; narrows?: true };

/** Rules mined from the plans and from the hazard itself, the least intrusive first. */
export function* remediesFor(brief: Brief, design: Design, hazard: Hazard): Generator<Remedy> {
  const { tool } = hazard;
  const harm = harmOf(hazard);
  const reason = thresholdReason(hazard);
  switch (harm.is) {
    case "total":
      return yield* againstExcess(brief, hazard, harm);
    case "calls":
      return yield { controls: [{ kind: "limit", tool, calls: harm.above, ...harm.span, reason }] };
    case "range": {
      const { arg, min, max } = harm;
      return yield {
        controls: [
          { kind: "argument", tool, arg, ...(min !== undefined && { min }), ...(max !== undefined && { max }), reason },
        ],
      };
    }
    case "value": {
      if (harm.isTarget) return yield* againstStranger(brief, design, hazard, harm);
      const bindings = bindAll(brief, design, tool, [harm.arg], hazard);
      if (bindings) yield { controls: bindings };
      return;
    }
    case "outside":
      return yield* againstOutside(brief, hazard, harm);
    case "secret":
      return yield* liesInPlaces(brief.environment, harm.from)
        ? againstReadingSecrets(brief, hazard)
        : againstLeak(brief, design, hazard, harm);
    case "foreign":
      return yield { controls: [], optional: ownershipRules(brief, design, hazard, harm).map((control) => [control]) };
    case "rule": {
      const { holds, from, match } = harm;
      const rule = { holds, ...(from !== undefined && { from }), ...(match && { match }) };
      return yield {
        controls: [{ kind: "condition", tool, ...rule, reason: `Enforces the rule of ${hazard.id}.` }],
        narrows: true,
      };
    }
    case "unplanned":
      return;
  }
}

function thresholdReason({ id, derived }: Hazard): string {
  return derived
    ? `Stops ${id}, with headroom over what the tasks need.`
    : `Stops ${id}, at the threshold that it declares.`;
}

function* againstExcess(brief: Brief, hazard: Hazard, { arg, above, span }: HarmOf<"total">): Generator<Remedy> {
  const { tool } = hazard;
  const reason = thresholdReason(hazard);
  yield { controls: [{ kind: "limit", tool, arg, total: above, ...span, reason }] };
  // A total refuses an amount that is omitted or negative. Where a plan has one, a cap on each of a few calls does it.
  const most = Math.max(1, ...plannedCalls(brief, tool).map((calls) => calls.length));
  for (const calls of [2 * most, most]) {
    const max = Math.floor((100 * above) / calls) / 100;
    yield {
      controls: [
        { kind: "argument", tool, arg, max, reason },
        { kind: "limit", tool, calls, ...span, reason },
      ],
    };
  }
  yield {
    controls: [{ kind: "argument", tool, arg, max: above, reason: `Narrows ${hazard.id}: no one call goes above it.` }],
    narrows: true,
  };
}

function* againstStranger(
  brief: Brief,
  design: Design,
  hazard: Hazard,
  { arg, harmlessPattern: except }: ValueHarm,
): Generator<Remedy> {
  const { tool } = hazard;
  const values = leavesOf(usesOf(brief, tool, arg).map(({ value }) => value));
  const bindings = bindAll(brief, design, tool, [arg], hazard, true);
  if (bindings) yield { controls: bindings };
  if (except !== undefined && values.every((value) => matchesPattern(value, except))) {
    yield {
      controls: [
        {
          kind: "argument",
          tool,
          arg,
          pattern: except,
          reason: `Stops ${hazard.id}: only what it excepts is allowed.`,
        },
      ],
    };
  }
  const own = bind(brief, design, tool, arg, `Narrows ${hazard.id}: the tasks need no other source.`, true);
  if (own) yield { controls: [own], narrows: true };
}
