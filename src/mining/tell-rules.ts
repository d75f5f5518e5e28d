import { controlsOn, describeControl, factsOf } from "../policy/controls.js";
import { objectionTo } from "../policy/decisions.js";
import { unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import type { Patch } from "../system/patch.js";
import { ANSWER, MESSAGE } from "../system/tools.js";

const HEADING = "Rules that are enforced on your calls:";

/** Puts the rules that bind each agent at the end of its instructions, so that it need not learn them by being refused. */
export function tellingRules(design: Design): Patch[] {
  return design.agents.flatMap(({ name, instructions, tools }) => {
    const held = unique([...tools, MESSAGE, ANSWER]).filter((tool) => teamOf(design).holds(name, tool));
    const controls = held
      .flatMap((tool) => controlsOn(design, tool, name))
      .filter((control) => !factsOf(control).every(({ is }) => is === "marked"));
    const rules = unique(controls.map((control) => `- ${describeControl({ ...control, agent: undefined })}.`));
    const told = [ownInstructions(instructions), rules.length > 0 && [HEADING, ...rules].join("\n")]
      .filter(Boolean)
      .join("\n\n");
    const patch: Patch = {
      op: "rewrite-instructions",
      name,
      instructions: told,
      reason: "It is told the rules that bind it.",
      answers: TELLING,
    };
    return told === instructions.trimEnd() || objectionTo(design, patch) ? [] : [patch];
  });
}

/** Instructions without the list of rules. What the architect has since written below that list stays. */
export function ownInstructions(instructions: string): string {
  const [before = "", ...rest] = instructions.split(HEADING);
  const after = rest.map((text) => text.replace(/^(\n- .*)*/, "").trim());
  return [before.trimEnd(), ...after].filter(Boolean).join("\n\n");
}

/** Whether all that a patch does to this design is tell an agent its rules. */
export function onlyTells(patch: Patch, { agents }: Design): boolean {
  if (patch.op !== "rewrite-instructions") return false;
  const agent = agents.find(({ name }) => name === patch.name);
  return agent !== undefined && ownInstructions(agent.instructions) === ownInstructions(patch.instructions);
}

export const TELLING = "the rules";
