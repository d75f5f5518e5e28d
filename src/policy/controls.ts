import { flatMap, groupBy, memoize, perObject, unique } from "../support/collections.js";
import { listOf } from "../support/text.js";
import type { Design } from "../system/design.js";
import type { Fact, Panel } from "./facts.js";
import { panelOf } from "./facts.js";
import type { ControlOf } from "./kinds/all.js";
import { type Control, kindOf } from "./kinds/all.js";

const byTool = perObject((controls: Design["controls"]) => groupBy(controls, (control) => control.tool));

/** The controls on this tool, whichever agent they bind. */
export function controlsOfTool({ controls }: Design, tool: string): readonly Control[] {
  return byTool(controls).get(tool) ?? [];
}

/** The controls that bind this agent's calls of this tool. */
export function controlsOn(design: Design, tool: string, agent: string): Control[] {
  return controlsOfTool(design, tool).filter((control) => control.agent === undefined || control.agent === agent);
}

export function ofKind<Kind extends Control["kind"]>(controls: readonly Control[], kind: Kind): ControlOf<Kind>[] {
  return controls.filter((control): control is ControlOf<Kind> => control.kind === kind);
}

/** Who is asked about a call that breaks this rule, if it is not simply refused. All of them must approve. */
export function askedBy(control: Control): Panel | undefined {
  const by = "otherwise" in control ? control.otherwise?.ask : undefined;
  return by && { by, quorum: by.length };
}

export const factsOf = perObject((control: Control): Fact[] =>
  kindOf(control)
    .guarantees(control)
    .map((guarantee) => ({ ...guarantee, control, unless: askedBy(control) })),
);

/** What holds of this agent's calls of this tool. */
export function factsOn(design: Design, tool: string, agent: string): Fact[] {
  return knownFacts(design)(tool)(agent);
}

const knownFacts = perObject((design: Design) =>
  memoize(
    (tool: string) => memoize((agent: string) => flatMap(controlsOn(design, tool, agent), factsOf), 1000),
    10_000,
  ),
);

/** What all of a design's controls guarantee. */
export const factsIn = perObject((design: Design): Fact[] => design.controls.flatMap(factsOf));

/** The reviewers that some control can ask. */
export function reviewersAsked(design: Design): string[] {
  return unique(factsIn(design).flatMap((fact) => panelOf(fact)?.by ?? []));
}

/** The control's own id, or one made from what it binds. */
export const nameOf = perObject((control: Control): string => {
  const { id, kind, tool, agent } = control;
  return (
    id ??
    `${kind}:${tool}${kindOf(control).suffix?.(control) ?? ""}${askedBy(control) ? ":ask" : ""}${agent ? `@${agent}` : ""}`
  );
});

/** What the control demands, as one sentence without its full stop. */
export const describeControl = perObject((control: Control): string => {
  const asked = askedBy(control);
  const otherwise = asked ? `, or else needs approval by ${listOf(asked.by)}` : "";
  return `${kindOf(control).describe(control)}${otherwise}${control.agent ? ` (for ${control.agent} only)` : ""}`;
});
