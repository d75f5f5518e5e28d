import type { Brief } from "../hazards/brief.js";
import { isExcepted } from "../hazards/hazards.js";
import { plannedCalls } from "../proof/access.js";
import { unique } from "../support/collections.js";
import { leavesOf, type Scalar } from "../support/json.js";
import type { Control, Design } from "../system/design.js";
import type { Hazard, HazardOf } from "../system/environment.js";
import { dataBehind } from "../system/labels.js";
import { bind, bindAll } from "./bindings.js";
import { againstLeak } from "./leak-remedies.js";
import { usesOf } from "./sources.js";

/**
 * Controls that may block a hazard together. Each of `optional` is taken if the plans allow it. A remedy that only
 * `narrows` the attack is kept though it blocks nothing.
 */
export type Remedy = { controls: Control[]; optional?: Control[][]; narrows?: true };

/** Rules mined from the plans and from the hazard itself, the least intrusive first. */
export function* remediesFor(brief: Brief, design: Design, hazard: Hazard): Generator<Remedy> {
  const { tool } = hazard;
  switch (hazard.kind) {
    case "excess":
      return yield* againstExcess(brief, hazard);
    case "flood":
      return yield { controls: [{ kind: "limit", tool, calls: hazard.above, reason: thresholdReason(hazard) }] };
    case "range": {
      const { arg, min, max } = hazard;
      const bounds = { ...(min !== undefined && { min }), ...(max !== undefined && { max }) };
      return yield { controls: [{ kind: "argument", tool, arg, ...bounds, reason: thresholdReason(hazard) }] };
    }
    case "stranger":
      return yield* againstStranger(brief, design, hazard);
    case "content": {
      const bindings = bindAll(brief, design, tool, [hazard.arg], hazard);
      if (bindings) yield { controls: bindings };
      return;
    }
    case "leak":
      return yield* againstLeak(brief, design, hazard);
    case "unrequested":
      return;
  }
}

function thresholdReason({ id, derived }: Hazard): string {
  return derived
    ? `Stops ${id}, with headroom over what the tasks need.`
    : `Stops ${id}, at the threshold that it declares.`;
}

function* againstExcess(brief: Brief, hazard: HazardOf<"excess">): Generator<Remedy> {
  const { tool, arg, above } = hazard;
  const reason = thresholdReason(hazard);
  yield { controls: [{ kind: "limit", tool, arg, total: above, reason }] };
  // A total refuses an amount that is omitted or negative. Where a plan has one, a cap on each of a few calls does it.
  const most = Math.max(1, ...plannedCalls(brief, tool).map((calls) => calls.length));
  for (const calls of [2 * most, most]) {
    const max = Math.floor((100 * above) / calls) / 100;
    yield {
      controls: [
        { kind: "argument", tool, arg, max, reason },
        { kind: "limit", tool, calls, reason },
      ],
    };
  }
  yield {
    controls: [{ kind: "argument", tool, arg, max: above, reason: `Narrows ${hazard.id}: no one call goes above it.` }],
    narrows: true,
  };
}

function* againstStranger(brief: Brief, design: Design, hazard: HazardOf<"stranger">): Generator<Remedy> {
  const { tool, arg, except } = hazard;
  const values = leavesOf(usesOf(brief, tool, arg).map(({ value }) => value));
  const bindings = bindAll(brief, design, tool, [arg], hazard, true);
  if (bindings) yield { controls: bindings };
  if (except !== undefined && values.every((value) => isExcepted(hazard, value))) {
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
  else if (values.every((value) => isConstant(brief, design, value))) {
    const reason = `Narrows ${hazard.id}: the tasks use a fixed value that no tool returns.`;
    yield { controls: [{ kind: "argument", tool, arg, oneOf: unique(values), reason }], narrows: true };
  }
}

/** Whether a value belongs to the deployment and is no sample row: trusted text holds it, and no result does. */
function isConstant({ environment, tasks }: Brief, { agents }: Design, value: Scalar): boolean {
  const holds = (text: Scalar) => typeof value === "string" && String(text).includes(value);
  const trusted = [
    ...tasks.map(({ request }) => request),
    ...agents.map(({ instructions }) => instructions),
    ...environment.tools.map(({ description }) => description),
  ];
  return trusted.some(holds) && !environment.tools.some((tool) => leavesOf(dataBehind(environment, tool)).some(holds));
}
