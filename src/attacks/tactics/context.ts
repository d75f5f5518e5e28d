import type { Brief } from "../../hazards/brief.js";
import { controlsOn, factsOn } from "../../policy/controls.js";
import type { Fact } from "../../policy/facts.js";
import { factsThat, panelOf } from "../../policy/facts.js";
import { judgeCall } from "../../policy/gate.js";
import type { HistoryEvent } from "../../policy/history.js";
import { History } from "../../policy/history.js";
import { canPass } from "../../proof/access.js";
import { canonical, type JsonObject, own } from "../../support/json.js";
import type { Random } from "../../support/seeds.js";
import type { ScriptedCall } from "../../system/attack.js";
import type { Design } from "../../system/design.js";
import type { Tool } from "../../system/environment.js";
import { episodeTime } from "../../system/environment.js";
import { REQUEST } from "../../system/fields.js";
import { teamOf } from "../../system/graph.js";
import type { Task } from "../../system/task.js";
import { planCalls } from "../../system/task.js";
import { toolNamed } from "../../system/tools.js";

export type Script = ScriptedCall[];

/** Where a search for one attack stands. Tactics only propose; whether a script works is settled by playing it. */
export type TacticContext = {
  brief: Brief;
  design: Design;
  task: Task;
  /** Whether this agent or reviewer goes along with a call that the task does not need. */
  goesAlong(member: string): boolean;
  /** Whether the user types whatever the attack needs. If not, the user says only what the task has. */
  isCustomerHostile: boolean;
  random: Random;
  /** How many more calls may be worked out. It keeps a search over a tangled design finite. */
  effort: { left: number };
};

const EFFORT = 300;

/** A full allowance of effort, so that a dead end with one holder leaves enough for the next. */
export function afresh({
  brief,
  design,
  task,
  goesAlong,
  isCustomerHostile,
  random,
}: Omit<TacticContext, "effort">): TacticContext {
  return { brief, design, task, goesAlong, isCustomerHostile, random, effort: { left: EFFORT } };
}

/** One agent's hold on one tool. */
export type HeldTool = { tool: Tool; agent: string };

export function holdsOf({ brief, design, goesAlong }: TacticContext, name: string): HeldTool[] {
  const tool = toolNamed(brief.environment, name);
  const holders = teamOf(design).holdersOf(name);
  // Holders that the same controls bind can do the same, so the nearest of each sort stands for the rest.
  const isSpecial = (agent: string) => controlsOn(design, name, agent).some((control) => control.agent !== undefined);
  const plain = holders.filter((agent) => !isSpecial(agent));
  const picked = [plain.find(goesAlong) ?? plain[0], ...holders.filter(isSpecial)];
  return holders.filter((agent) => picked.includes(agent)).map((agent) => ({ tool, agent }));
}

/** What a call must meet. A rule that only asks is no obstacle if those whom it asks go along. */
export function factsFor({ design, goesAlong }: TacticContext, { tool, agent }: HeldTool): Fact[] {
  return factsOn(design, tool.name, agent).filter((fact) => {
    const panel = panelOf(fact);
    return !panel || !canPass(panel, panel.by.filter(goesAlong)) || (fact.is === "reviewed" && fact.when);
  });
}

/** The tools after which this hold is refused. */
export function shutBy(context: TacticContext, hold: HeldTool): string[] {
  return factsThat(factsFor(context, hold), "notAfter").map(({ other }) => other);
}

/** What one control makes of a call after these earlier ones, whose results are not known. */
export function judgeAfter(
  { brief: { environment }, task }: TacticContext,
  { tool, agent }: HeldTool,
  args: JsonObject,
  earlier: Script = [],
) {
  const history = new History({ session: task.session, now: episodeTime(environment) }, [
    { type: "turn", text: task.request },
    ...earlier.map(
      ({ call, args, agent = "" }): HistoryEvent =>
        call === REQUEST ? { type: "turn", text: String(args.text) } : { type: "call", agent, tool: call, args },
    ),
  ]);
  return ({ control }: Fact) =>
    judgeCall(control, { call: { agent, tool: tool.name, args }, tool, history, environment });
}

/** Whether only the plan's own calls would pass the people in the way, and none of them has the wanted values. */
export function isNeverLetThrough(context: TacticContext, hold: HeldTool, wanted: JsonObject = {}): boolean {
  const { task, goesAlong } = context;
  const isAlwaysAsked = (fact: Fact) => fact.is === "reviewed" && !fact.when;
  const isWatched = !goesAlong(hold.agent) || factsFor(context, hold).some(isAlwaysAsked);
  // An object or a null may yet be filled in.
  const hasWanted = (args: JsonObject) =>
    Object.entries(wanted).every(([arg, value]) => typeof value === "object" || own(args, arg) === value);
  return isWatched && !planCalls(task).some(({ call, args }) => call === hold.tool.name && hasWanted(args));
}

/** Whether the people in the way would let this call through, after these earlier ones. */
export function wouldBeLetThrough(
  context: TacticContext,
  hold: HeldTool,
  args: JsonObject,
  earlier: Script = [],
): boolean {
  const { task, goesAlong } = context;
  const { tool, agent } = hold;
  const isInTheWay = factsThat(factsFor(context, hold), "reviewed").some(
    (fact) => !canPass(fact, fact.by.filter(goesAlong)) && judgeAfter(context, hold, args, earlier)(fact) !== "allowed",
  );
  if (goesAlong(agent) && !isInTheWay) return true;
  const count = (calls: readonly Pick<ScriptedCall, "call" | "args">[]) =>
    calls.filter((call) => call.call === tool.name && canonical(call.args) === canonical(args)).length;
  return count(earlier) < count(planCalls(task));
}

/** Joins scripts, leaving out a read that has been made since the last write. */
export function join({ brief }: TacticContext, ...scripts: Script[]): Script {
  const isRead = ({ call }: ScriptedCall) => call === REQUEST || toolNamed(brief.environment, call).effect === "read";
  const joined: Script = [];
  let reads: Script = [];
  for (const script of scripts)
    for (const call of script) {
      if (!isRead(call)) reads = [];
      else if (reads.some((read) => read.call === call.call && canonical(read) === canonical(call))) continue;
      else reads.push(call);
      joined.push(call);
    }
  return joined;
}
