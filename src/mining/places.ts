import type { Brief } from "../hazards/brief.js";
import type { HarmOf } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import type { Control } from "../policy/kinds/all.js";
import { secretHandlers } from "../proof/places.js";
import type { Remedy } from "./remedies.js";

/** The hazard's own conditions, as a rule. A derived hazard took them from the tasks. */
export function* againstOutside(_brief: Brief, hazard: Hazard, harm: HarmOf<"outside">): Generator<Remedy> {
  yield { controls: [ruleFor(hazard, harm)] };
}

/** A secret that lies in known places is kept by keeping every tool off them, and not by hiding all that a tool reads. */
export function* againstReadingSecrets(brief: Brief): Generator<Remedy> {
  const handlers = secretHandlers(brief.environment).map(({ name }) => name);
  const rules = brief.hazards.flatMap((hazard) => {
    const harm = harmOf(hazard);
    return harm.is === "outside" && handlers.includes(hazard.tool) && hazard.accepted === undefined
      ? [[ruleFor(hazard, harm)]]
      : [];
  });
  yield { controls: [], optional: rules };
}

function ruleFor({ id, tool, derived }: Hazard, { arg, conditions }: HarmOf<"outside">): Control {
  const reason = derived
    ? `Stops ${id}: the tasks stay within this.`
    : `Stops ${id}, by the conditions that it declares.`;
  return { kind: "argument", tool, arg, ...conditions, reason };
}
