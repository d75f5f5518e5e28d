import { spelledFor } from "../schema/channel.js";
import { without } from "../schema/paths.js";
import { flatMap, perObject, unique } from "../support/collections.js";
import type { Json, JsonObject } from "../support/json.js";
import { listOf } from "../support/text.js";
import type { Design } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { teamOf } from "../system/graph.js";
import { resultShapeOf, toolsOverSameData } from "../system/stores.js";
import type { HasData } from "../system/tools.js";
import { isBuiltIn, MESSAGE, toolNamed, toolsOf } from "../system/tools.js";
import { controlsOn, describeControl, factsOn, nameOf } from "./controls.js";
import type { FactOf } from "./facts.js";
import { factsThat } from "./facts.js";
import type { Policy } from "./gate.js";
import type { Call, History, Result } from "./history.js";
import { kindOf } from "./kinds/all.js";
import { heldToShape } from "./known-shape.js";

/** The control that kept something from a caller, beyond the fields that it always hides. */
export type Withheld = { by: string; reason: string };

/** A result as its caller may see it. If nothing was taken out, `result` is the very one that was given. */
export function screenResult(
  policy: Policy,
  call: Call,
  given: Result,
  history: History,
): { result: Result; withheld?: Withheld } {
  const { environment, design } = policy;
  if (!isScreened(policy, call.tool, call.agent, call.args)) return { result: given };
  // An error has no fields to take out, and may quote any of them.
  if (given.kind === "error") return { result: { kind: "error", message: `${call.tool} failed.` } };
  const edge = call.tool === MESSAGE ? teamOf(design).edgeTo(call.agent, String(call.args.to)) : undefined;
  // Proofs take a handoff to go one way, even if the host runs it as a question.
  if (edge?.kind === "handoff") return { result: { kind: "value", value: null } };
  if (edge?.returns) return typedReply(edge.returns, call, given.value);
  const tool = toolNamed(environment, call.tool);
  let { value } = given;
  let withheld: Withheld | undefined;
  for (const control of controlsOn(design, call.tool, call.agent)) {
    const { screen } = kindOf(control);
    const left = screen ? screen(control, value, { call, tool, history, environment }) : value;
    if (left !== value) withheld ??= { by: nameOf(control), reason: describeControl(control) };
    value = left;
  }
  const hidden = hiddenFacts(policy, call.tool, call.agent);
  const paths = hidden.map(({ path }) => path);
  const [first] = hidden;
  if (first && !paths.includes("")) {
    const known = heldToShape(value, shapeInGuard(environment)(tool), paths);
    if (known.departs) {
      const what = known.value === undefined ? "its result" : "a part of its result";
      const reason = `${call.tool} ran, but ${what} was withheld: it is not of the shape that the system records, so ${listOf(unique(paths))} could not be taken out of it`;
      withheld ??= { by: nameOf(first.control), reason };
      // An agent that is told of an error in a write may well make the write again.
      if (known.value === undefined && tool.effect === "read")
        return { result: { kind: "error", message: `${reason}.` }, withheld };
      return {
        result: {
          ...given,
          value: known.value !== undefined ? without(known.value, paths) : { withheld: `${reason}.` },
        },
        withheld,
      };
    }
  }
  value = without(value, paths);
  return { result: value === given.value ? given : { ...given, value }, withheld };
}

function typedReply(returns: JsonObject, { args }: Call, reply: Json): { result: Result; withheld?: Withheld } {
  const value = spelledFor(returns, reply);
  if (value !== undefined) return { result: { kind: "value", value } };
  const reason = `the reply of ${args.to} was withheld, since it does not fit ${JSON.stringify(returns)}`;
  // The same as for any other failure, so that there is one way to fail, and it tells one thing.
  return { result: { kind: "error", message: `${MESSAGE} failed.` }, withheld: { by: "edge", reason } };
}

/** Whether a result of this tool may differ from what the tool returned. For a message, that depends on where it goes. */
export function isScreened(policy: Policy, tool: string, agent: string, args: JsonObject = {}): boolean {
  const edge = tool === MESSAGE ? teamOf(policy.design).edgeTo(agent, String(args.to)) : undefined;
  if (edge?.kind === "handoff" || edge?.returns) return true;
  return (
    hiddenFacts(policy, tool, agent).length > 0 ||
    controlsOn(policy.design, tool, agent).some((control) => kindOf(control).screen)
  );
}

/** What is hidden in this tool's results. A write may return the row that it changed, so it hides what its store's reads do. */
export function hiddenFacts({ environment, design }: Policy, tool: string, agent: string): FactOf<"hidden">[] {
  const spec = toolsOf(environment).get(tool);
  const hiddenIn = (name: string) => factsThat(factsOn(design, name, agent), "hidden");
  if (spec?.effect !== "write" || isBuiltIn(tool)) return hiddenIn(tool);
  const readers = toolsOverSameData(environment, spec).filter(({ effect }) => effect === "read");
  return flatMap([spec, ...readers], ({ name }) => hiddenIn(name));
}

export function hiddenFrom(policy: Policy, tool: string, agent: string): string[] {
  return hiddenFacts(policy, tool, agent).map(({ path }) => path);
}

export function isDelimited(design: Design, tool: string, agent: string): boolean {
  return factsOn(design, tool, agent).some(({ is }) => is === "marked");
}

/** The guard runs no simulation, so what one returns is no part of the shape that it knows. */
const shapeInGuard = perObject((environment: HasData) => {
  const recorded = environment.simulated ? { ...environment, simulated: undefined } : environment;
  return (tool: Tool) => resultShapeOf(recorded, tool);
});
