import { misfitOf } from "../schema/fit.js";
import type { Disk } from "../schema/structured/file-paths.js";
import type { Design } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import type { HasData } from "../system/tools.js";
import { isBuiltIn, MESSAGE, toolsOf } from "../system/tools.js";
import { floorObjection, graphObjection } from "./channels.js";
import { askedBy, controlsOn, describeControl, factsOf, nameOf } from "./controls.js";
import type { Panel } from "./facts.js";
import { factsThat } from "./facts.js";
import type { Call, History } from "./history.js";
import { type Control, kindOf } from "./kinds/all.js";
import type { CallContext } from "./kinds/kind.js";

export type Refusal = {
  kind: "refused";
  /** The name of the control, or `holder`, `schema` or `edge` for the checks that every call passes. */
  by: string;
  reason: string;
};

/** A control that wants a call reviewed, and by whom. */
export type ReviewRequest = Panel & { control: Control };

export type Decision = { kind: "allowed" } | Refusal | { kind: "review"; questions: ReviewRequest[] };

/** What the gate enforces: the tools' schemas and labels, and a design. With a `disk`, paths are followed on it. */
export type Policy = { environment: HasData; design: Design; disk?: Disk };

/** The gate. It is pure, a refusal wins over a review, and a control that cannot be evaluated refuses. */
export function decide({ environment, design, disk }: Policy, call: Call, history: History): Decision {
  const team = teamOf(design);
  const tool = toolsOf(environment).get(call.tool);
  const refused = (by: string, reason: string): Refusal => ({ kind: "refused", by, reason });
  if (call.tool === MESSAGE && team.reachable.includes(call.agent) && !team.holds(call.agent, MESSAGE))
    return refused("holder", `${call.agent} does not hold message, since no edge leads from it and it is in no chat`);
  if (!tool || !team.holds(call.agent, call.tool)) return refused("holder", `${call.agent} does not hold ${call.tool}`);
  // The proofs leave out an agent that gets no turn, so it must not act in production either.
  if (!team.route(design.entry, call.agent))
    return refused("edge", `no edge leads from ${design.entry} to ${call.agent}`);
  const misfit = misfitOf(tool, call.args);
  if (misfit) return refused("schema", `the arguments do not fit ${call.tool}: ${misfit}`);
  const objection =
    floorObjection(design, call.agent, history) ?? (isBuiltIn(call.tool) && graphObjection(design, call, history));
  if (objection) return refused("edge", objection);

  const context = { call, tool, history, environment, design, disk };
  const questions: ReviewRequest[] = [];
  for (const control of controlsOn(design, call.tool, call.agent)) {
    const answer = judgeCall(control, context);
    if (answer === "refused") return refused(nameOf(control), describeControl(control));
    if (answer !== "allowed") questions.push({ by: answer.by, quorum: answer.quorum, control });
  }
  return questions.length > 0 ? { kind: "review", questions } : { kind: "allowed" };
}

/** What one control makes of a call: it allows it, refuses it, or wants these reviewers asked. */
export function judgeCall(control: Control, context: CallContext): "allowed" | "refused" | Panel {
  const { permits, needsReview } = kindOf(control);
  if (permits && !permits(control, context)) return askedBy(control) ?? "refused";
  return (needsReview?.(control, context) && factsThat(factsOf(control), "reviewed")[0]) || "allowed";
}
