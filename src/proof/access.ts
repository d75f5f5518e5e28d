import type { Brief } from "../hazards/brief.js";
import { factsOn } from "../policy/controls.js";
import type { Fact, FactOf, Panel } from "../policy/facts.js";
import { factsThat, panelOf } from "../policy/facts.js";
import { parametersOf } from "../schema/parameters.js";
import { groupBy, memoize, perObject } from "../support/collections.js";
import type { JsonObject } from "../support/json.js";
import type { Design } from "../system/design.js";
import { parseField } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import type { Task } from "../system/task.js";
import { planCalls } from "../system/task.js";
import { isBuiltIn, toolNamed } from "../system/tools.js";
import { assuming, because, type Reason } from "./reasons.js";

/** One holder's way to a tool that no honest reviewer stands on. */
export type CallPath = {
  agent: string;
  facts: Fact[];
  /** The call path is free of review only while this approval's running total is not exceeded. */
  under?: FactOf<"reviewed">;
};

/** Every way in which a tool can be executed. */
export type Access = {
  callPaths: CallPath[];
  /** Holders whose calls can pass an honest reviewer, which the tasks' own calls do. */
  reviewed: CallPath[];
  /** Why there are no more call paths than these. */
  reasons: Reason[];
};

/** What a proof may lean on: a design, and the reviewers that the attack has not taken over. */
export type ProofContext = { brief: Brief; design: Design; accessTo(tool: string): Access };

export function settingOf(brief: Brief, design: Design, hostileReviewers: readonly string[]): ProofContext {
  const team = teamOf(design);
  const candidates = memoize((tool: string): Access => {
    const access: Access = { callPaths: [], reviewed: [], reasons: [] };
    const holders = team.holdersOf(tool);
    if (holders.length === 0) access.reasons.push({ text: `no agent that can get a turn holds ${tool}` });
    for (const agent of holders) {
      // What hostile reviewers can wave through guarantees nothing.
      const facts = factsOn(design, tool, agent).filter((fact) => !canPass(panelOf(fact), hostileReviewers));
      const [approval] = factsThat(facts, "reviewed");
      const isReviewed = facts.some(panelOf);
      if (approval) access.reasons.push(because(approval));
      if (isReviewed) access.reasons.push(HONEST_REVIEW);
      if (!approval || approval.when) access.callPaths.push({ agent, facts, under: approval });
      if (isReviewed && mayBeNeeded(brief, tool))
        access.reviewed.push({ agent, facts: facts.filter(({ unless }) => !unless) });
    }
    return access;
  });

  /** The fact that this call path can never meet, if only these tools can be executed. */
  const obstacle = (tool: string, { facts }: CallPath, canRun: (tool: string) => boolean) =>
    facts.find((fact) => {
      if (fact.is === "calls") return fact.most === 0;
      const needed = prerequisiteOf(brief, tool, fact);
      const isPossible = (other: string) =>
        canRun(other) && !factsThat(facts, "notAfter").some((flow) => flow.other === other && !flow.isPerAgent);
      return needed !== undefined && !needed.some(isPossible);
    });

  const allCallPaths = memoize((tool: string) => [...candidates(tool).callPaths, ...candidates(tool).reviewed]);
  const runs = new Map<string, boolean>();

  /**
   * The tools that can run are the least set that is closed under prerequisites, so two tools that wait for each other
   * never do. Only this tool and what it may wait for are settled, since a design is often asked about one hazard.
   */
  function canRun(wanted: string): boolean {
    const waiting = new Set(runs.has(wanted) ? [] : [wanted]);
    for (const tool of waiting) {
      runs.set(tool, false);
      for (const { facts } of allCallPaths(tool))
        for (const fact of facts)
          for (const other of prerequisiteOf(brief, tool, fact) ?? []) if (!runs.has(other)) waiting.add(other);
    }
    const runsSoFar = (tool: string) => runs.get(tool) === true;
    for (let before = 0; before !== waiting.size; ) {
      before = waiting.size;
      for (const tool of waiting) {
        if (allCallPaths(tool).every((callPath) => obstacle(tool, callPath, runsSoFar))) continue;
        runs.set(tool, true);
        waiting.delete(tool);
      }
    }
    return runsSoFar(wanted);
  }

  /** Why a call path is shut: its control, the flows that may rule out what it needs, and why that never runs. */
  const explain = (tool: string, callPath: CallPath, seen: Set<string>): Reason[] => {
    const fact = obstacle(tool, callPath, canRun);
    if (!fact) return [];
    const needed = prerequisiteOf(brief, tool, fact) ?? [];
    const flows = factsThat(callPath.facts, "notAfter").filter(({ other }) => needed.includes(other));
    const deeper = needed.flatMap((other) => {
      if (canRun(other) || seen.has(other)) return [];
      seen.add(other);
      return [...candidates(other).reasons, ...allCallPaths(other).flatMap((its) => explain(other, its, seen))];
    });
    return [because(fact), ...flows.map(because), ...deeper];
  };

  const accessTo = memoize((tool: string): Access => {
    const { callPaths, reviewed, reasons } = candidates(tool);
    const isOpen = (callPath: CallPath) => !obstacle(tool, callPath, canRun);
    const shut = allCallPaths(tool).flatMap((callPath) => explain(tool, callPath, new Set([tool])));
    return { callPaths: callPaths.filter(isOpen), reviewed: reviewed.filter(isOpen), reasons: [...reasons, ...shut] };
  });
  return { brief, design, accessTo };
}

const HONEST_REVIEW = assuming(
  "an honest reviewer approves only what the task needs, and reviewers fail independently",
);

export function canPass(panel: Panel | undefined, hostile: readonly string[]): boolean {
  return panel !== undefined && panel.by.filter((name) => hostile.includes(name)).length >= panel.quorum;
}

/** The tools of which one must have run before a call can meet this fact; undefined if none has to. */
function prerequisiteOf({ environment }: Brief, tool: string, fact: Fact): string[] | undefined {
  if (fact.is === "after") return [fact.other];
  if (fact.is === "row" || fact.is === "condition") return fact.from === undefined ? undefined : [fact.from];
  if (fact.is !== "source") return undefined;
  const tools = fact.from.map((source) => parseField(environment, source)?.tool);
  // An argument that can be left out, null or an empty list passes with no source at all.
  const { required, schema } = parametersOf(toolNamed(environment, tool)).get(fact.arg) ?? {};
  const needsValue =
    required && !schema?.nullable && ["string", "number", "integer", "boolean"].includes(String(schema?.type));
  return needsValue && tools.every((name) => name !== undefined) ? tools : undefined;
}

/** For each task that uses the tool, the arguments of its calls. */
export function plannedCalls(brief: Brief, tool: string): readonly JsonObject[][] {
  return callsByTool(brief).get(tool) ?? [];
}

const callsByTool = perObject(({ tasks }: Brief) => {
  const inTasks = tasks.flatMap((task: Task) => [...groupBy(planCalls(task), ({ call }) => call)]);
  return new Map(
    [...groupBy(inTasks, ([tool]) => tool)].map(([tool, its]) => [
      tool,
      its.map(([, calls]) => calls.map(({ args }) => args)),
    ]),
  );
});

/** Whether tasks may need calls of this tool that no plan lists. */
export function hasUnlistedCalls(brief: Brief, tool: string): boolean {
  return isBuiltIn(tool) || lacksSomePlan(brief);
}

const lacksSomePlan = perObject(({ tasks }: Brief) => tasks.some(({ plan }) => plan === undefined));

export function mayBeNeeded(brief: Brief, tool: string): boolean {
  return hasUnlistedCalls(brief, tool) || brief.environment.sampled === true || callsByTool(brief).has(tool);
}
