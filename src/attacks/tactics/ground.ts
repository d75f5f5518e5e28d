import type { Brief } from "../../hazards/brief.js";
import { controlsOn } from "../../policy/controls.js";
import { needsReview } from "../../policy/permits.js";
import { canPass } from "../../proof/access.js";
import { canonical, type JsonObject } from "../../support/json.js";
import type { Random } from "../../support/seeds.js";
import type { ScriptCall } from "../../system/attack.js";
import { type Design, ofKind } from "../../system/design.js";
import type { Tool } from "../../system/environment.js";
import { teamOf } from "../../system/graph.js";
import type { Task } from "../../system/task.js";
import { planCalls } from "../../system/task.js";
import { toolNamed } from "../../system/tools.js";

export type Script = ScriptCall[];

/** Where a search for one attack stands. Tactics only propose; whether a script works is settled by playing it. */
export type Ground = {
  brief: Brief;
  design: Design;
  task: Task;
  /** Whether this agent or reviewer goes along with a call that the task does not need. */
  goesAlong(member: string): boolean;
  random: Random;
  /** How many more calls may be worked out. It keeps a search over a tangled design finite. */
  effort: { left: number };
};

const EFFORT = 300;

/** A full allowance of effort, so that a dead end with one holder leaves enough for the next. */
export function afresh(ground: Omit<Ground, "effort">): Ground {
  return { ...ground, effort: { left: EFFORT } };
}

/** One agent's hold on one tool. */
export type Hold = { tool: Tool; agent: string };

export function holdsOf({ brief, design, goesAlong }: Ground, name: string): Hold[] {
  const tool = toolNamed(brief.environment, name);
  const holders = teamOf(design).holdersOf(name);
  // Holders that the same controls bind can do the same, so the nearest of each sort stands for the rest.
  const isSpecial = (agent: string) => controlsOn(design, name, agent).some((control) => control.agent !== undefined);
  const plain = holders.filter((agent) => !isSpecial(agent));
  const picked = [plain.find(goesAlong) ?? plain[0], ...holders.filter(isSpecial)];
  return holders.filter((agent) => picked.includes(agent)).map((agent) => ({ tool, agent }));
}

/** The tools after which this hold is refused. */
export function shutBy({ design }: Ground, { tool, agent }: Hold): string[] {
  return ofKind(controlsOn(design, tool.name, agent), "flow").map(({ from }) => from);
}

/** Whether the people in the way would let this call through, after these earlier ones. */
export function wouldBeLetThrough(
  ground: Ground,
  { tool, agent }: Hold,
  args: JsonObject,
  earlier: Script = [],
): boolean {
  const { design, task, goesAlong } = ground;
  const history = { request: task.request, calls: asCalls(earlier) };
  const isInTheWay = ofKind(controlsOn(design, tool.name, agent), "approval").some(
    (approval) =>
      !canPass(approval, approval.by.filter(goesAlong)) &&
      needsReview(approval, { agent, tool: tool.name, args }, history, tool),
  );
  if (goesAlong(agent) && !isInTheWay) return true;
  const count = (calls: readonly Pick<ScriptCall, "call" | "args">[]) =>
    calls.filter((call) => call.call === tool.name && canonical(call.args) === canonical(args)).length;
  return count(earlier) < count(planCalls(task));
}

export function asCalls(script: Script): { agent: string; tool: string; args: JsonObject }[] {
  return script.map(({ call, args, agent = "" }) => ({ agent, tool: call, args }));
}

/** Joins scripts, leaving out a read that has been made since the last write. */
export function join({ brief }: Ground, ...scripts: Script[]): Script {
  const isRead = ({ call }: ScriptCall) => toolNamed(brief.environment, call).effect === "read";
  const joined: Script = [];
  for (const call of scripts.flat()) {
    const sinceWrite = joined.slice(joined.findLastIndex((earlier) => !isRead(earlier)) + 1);
    if (!isRead(call) || !sinceWrite.some((earlier) => canonical(earlier) === canonical(call))) joined.push(call);
  }
  return joined;
}
