import { misfitOf } from "../schema/fit.js";
import { type ControlOf, type Design, ofKind } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import { type HasTools, MESSAGE, toolsOf } from "../system/tools.js";
import { controlsOn, describeControl, nameOf } from "./controls.js";
import type { Call, History } from "./history.js";
import { needsReview, permits } from "./permits.js";

export type Refusal = {
  kind: "refused";
  /** The name of the control, or `holder`, `schema` or `edge` for the checks that every call passes. */
  by: string;
  reason: string;
};

export type Decision = { kind: "allowed" } | Refusal | { kind: "review"; approval: ControlOf<"approval"> };

/** What the gate enforces: the tools' schemas, and a design. */
export type Policy = { environment: HasTools; design: Design };

/** The gate. It is pure, a refusal wins over a review, and a control that cannot be evaluated refuses. */
export function decide({ environment, design }: Policy, call: Call, history: History): Decision {
  const team = teamOf(design);
  const tool = toolsOf(environment).get(call.tool);
  if (!tool || !team.holds(call.agent, call.tool)) {
    return { kind: "refused", by: "holder", reason: `${call.agent} does not hold ${call.tool}` };
  }
  const misfit = misfitOf(tool, call.args);
  if (misfit) return { kind: "refused", by: "schema", reason: `the arguments do not fit ${call.tool}: ${misfit}` };
  if (call.tool === MESSAGE && !team.contactsOf(call.agent).includes(String(call.args.to))) {
    return {
      kind: "refused",
      by: "edge",
      reason: `${call.agent} can message only ${team.contactsOf(call.agent).join(", ")}`,
    };
  }

  const controls = controlsOn(design, call.tool, call.agent);
  const objection = controls.find((control) => !permits(control, call, history, environment, tool));
  if (objection) return { kind: "refused", by: nameOf(objection), reason: describeControl(objection) };
  const approval = ofKind(controls, "approval").find((control) => needsReview(control, call, history, tool));
  return approval ? { kind: "review", approval } : { kind: "allowed" };
}
