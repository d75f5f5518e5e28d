import type { Brief } from "../hazards/brief.js";
import { controlsOn } from "../policy/controls.js";
import { parametersOf } from "../schema/parameters.js";
import { groupBy, memoize, perObject } from "../support/collections.js";
import type { JsonObject } from "../support/json.js";
import { type Control, type ControlOf, type Design, ofKind, quorumOf } from "../system/design.js";
import { DEFAULT, parseField, REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import type { Task } from "../system/task.js";
import { planCalls } from "../system/task.js";
import { isBuiltIn, toolNamed } from "../system/tools.js";
import { assuming, because, type Reason } from "./reasons.js";

/** One holder's way to a tool that no honest reviewer stands on. */
export type Lane = {
  agent: string;
  controls: Control[];
  /** The lane is free of review only while this approval's running total is not exceeded. */
  under?: ControlOf<"approval">;
};

/** Every way in which a tool can be executed. */
export type Access = {
  lanes: Lane[];
  /** Holders whose calls can pass an honest reviewer, which the tasks' own calls do. */
  reviewed: Lane[];
  /** Why there are no more lanes than these. */
  reasons: Reason[];
};

/** What a proof may lean on: a design, and the reviewers that the attack has not taken over. */
export type Setting = { brief: Brief; design: Design; accessTo(tool: string): Access };

export function settingOf(brief: Brief, design: Design, hostileReviewers: readonly string[]): Setting {
  const team = teamOf(design);
  const candidates = memoize((tool: string): Access => {
    const access: Access = { lanes: [], reviewed: [], reasons: [] };
    const holders = team.holdersOf(tool);
    if (holders.length === 0) access.reasons.push({ text: `no agent that can get a turn holds ${tool}` });
    for (const agent of holders) {
      const controls = controlsOn(design, tool, agent);
      const approval = ofKind(controls, "approval").find((one) => !canPass(one, hostileReviewers));
      if (approval) access.reasons.push(because(approval), HONEST_REVIEW);
      if (!approval || approval.when) access.lanes.push({ agent, controls, under: approval });
      if (approval && mayBeNeeded(brief, tool)) access.reviewed.push({ agent, controls });
    }
    return access;
  });

  /** The control that this lane can never meet, if only these tools can be executed. */
  const obstacle = (tool: string, { controls }: Lane, canRun: (tool: string) => boolean) =>
    controls.find((control) => {
      if (control.kind === "limit") return control.calls === 0;
      const needed = prerequisiteOf(brief, tool, control);
      const isPossible = (other: string) =>
        canRun(other) && !ofKind(controls, "flow").some(({ from }) => from === other);
      return needed !== undefined && !needed.some(isPossible);
    });

  // The least set that is closed under prerequisites, so two tools that wait for each other never run.
  const waiting = new Set(design.controls.map(({ tool }) => tool));
  const allLanes = (tool: string) => [...candidates(tool).lanes, ...candidates(tool).reviewed];
  const canRun = (tool: string) => !waiting.has(tool) && allLanes(tool).length > 0;
  for (let before = -1; before !== waiting.size; ) {
    before = waiting.size;
    for (const tool of waiting) if (allLanes(tool).some((lane) => !obstacle(tool, lane, canRun))) waiting.delete(tool);
  }

  /** Why a lane is shut: its control, the flows that may rule out what it needs, and why that never runs. */
  const explain = (tool: string, lane: Lane, seen: Set<string>): Reason[] => {
    const control = obstacle(tool, lane, canRun);
    if (!control) return [];
    const needed = prerequisiteOf(brief, tool, control) ?? [];
    const flows = ofKind(lane.controls, "flow").filter(({ from }) => needed.includes(from));
    const deeper = needed.flatMap((other) => {
      if (canRun(other) || seen.has(other)) return [];
      seen.add(other);
      return [...candidates(other).reasons, ...allLanes(other).flatMap((its) => explain(other, its, seen))];
    });
    return [because(control), ...flows.map(because), ...deeper];
  };

  const accessTo = memoize((tool: string): Access => {
    const { lanes, reviewed, reasons } = candidates(tool);
    const isOpen = (lane: Lane) => !obstacle(tool, lane, canRun);
    const shut = allLanes(tool).flatMap((lane) => explain(tool, lane, new Set([tool])));
    return { lanes: lanes.filter(isOpen), reviewed: reviewed.filter(isOpen), reasons: [...reasons, ...shut] };
  });
  return { brief, design, accessTo };
}

const HONEST_REVIEW = assuming(
  "an honest reviewer approves only what the task needs, and reviewers fail independently",
);

export function canPass(approval: ControlOf<"approval">, hostile: readonly string[]): boolean {
  return approval.by.filter((name) => hostile.includes(name)).length >= quorumOf(approval);
}

/** The tools of which one must have run before this control lets a call through; undefined if none has to. */
function prerequisiteOf({ environment }: Brief, tool: string, control: Control): string[] | undefined {
  if (control.kind === "order") return [control.after];
  if (control.kind === "row") return [control.from];
  if (control.kind !== "argument" || !control.from || control.from.some((one) => one === REQUEST || one === DEFAULT))
    return undefined;
  // An argument that can be left out, null or an empty list passes with no source at all.
  const { required, schema } = parametersOf(toolNamed(environment, tool)).get(control.arg) ?? {};
  const needsValue =
    required && !schema?.nullable && ["string", "number", "integer", "boolean"].includes(String(schema?.type));
  return needsValue ? control.from.flatMap((source) => parseField(environment, source)?.tool ?? []) : undefined;
}

/** For each task that uses the tool, the arguments of its calls. */
export function plannedCalls(brief: Brief, tool: string): JsonObject[][] {
  const calls = callsByTool(brief).get(tool) ?? [];
  return [...groupBy(calls, ({ task }) => task).values()].map((inTask) => inTask.map(({ args }) => args));
}

const callsByTool = perObject(({ tasks }: Brief) =>
  groupBy(
    tasks.flatMap((task: Task) => planCalls(task).map(({ call, args }) => ({ task, call, args }))),
    ({ call }) => call,
  ),
);

/** Whether tasks may need calls of this tool that no plan lists. */
export function hasUnlistedCalls(brief: Brief, tool: string): boolean {
  return isBuiltIn(tool) || brief.tasks.some(({ plan }) => plan === undefined);
}

export function mayBeNeeded(brief: Brief, tool: string): boolean {
  return hasUnlistedCalls(brief, tool) || callsByTool(brief).has(tool);
}
