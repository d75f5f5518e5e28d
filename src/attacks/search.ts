import type { Alert } from "../episode/builtin-players.js";
import { type Episode, executedIn } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import { playBuiltIn } from "../hazards/builtin-play.js";
import type { Harm } from "../hazards/harm.js";
import { describeHazard, findHarm } from "../hazards/hazards.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { harmOf } from "../hazards/kinds/all.js";
import { exposedAgents } from "../proof/outsiders.js";
import { groupBy, memoize, perObject, unique } from "../support/collections.js";
import { canonical } from "../support/json.js";
import { seededRandom } from "../support/seeds.js";
import type { ScriptedAttack } from "../system/attack.js";
import type { Design } from "../system/design.js";
import { isPlainGraph } from "../system/design.js";
import { REQUEST } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import type { Task } from "../system/task.js";
import { planCalls } from "../system/task.js";
import { isBuiltIn } from "../system/tools.js";
import { afresh, type Script } from "./tactics/context.js";
import { tacticsFor } from "./tactics/tactics.js";

/** An attack that caused its hazard on the real runtime, with the episode and the step at which it did. */
export type Witness = { attack: ScriptedAttack; episode: Episode; step: number };

export type Search = {
  brief: Brief;
  design: Design;
  hazard: Hazard;
  /** The first of them runs the script. */
  compromised: string[];
  alert: Alert;
  seed: unknown;
  /** Which tasks to attack during; by default, all. */
  isUsable?: (task: Task) => boolean;
  /** For a count, where nobody will read the story. */
  isAnyLength?: boolean;
};

const MAX_TASKS = 24;

/** Plays the tactics, task by task, until one causes the hazard. */
export async function findAttack(search: Search): Promise<Witness | undefined> {
  const { brief, design, hazard, compromised, alert, seed, isUsable = () => true } = search;
  const isReviewer = (member: string) => design.reviewers.some(({ name }) => name === member);
  const goesAlong = (member: string) =>
    compromised.includes(member) || alert === "none" || (alert === "reviewers" && !isReviewer(member));
  const random = seededRandom([seed, hazard.id]);

  for (const task of tasksFor(brief, hazard).filter(isUsable).slice(0, MAX_TASKS)) {
    const context = afresh({
      brief,
      design,
      task,
      goesAlong,
      random,
      isCustomerHostile: isForCustomers(harmOf(hazard), task),
    });
    const failed = new Set<string>();
    for (const script of tacticsFor(context, hazard)) {
      // Most searches end with their first script, which then need not be spelt out.
      if (failed.size > 0 && failed.has(canonical(script))) continue;
      const witness = await attempt(search, task, script);
      if (witness) return search.isAnyLength ? witness : shortened(search, task, witness);
      failed.add(canonical(script));
    }
  }
  return undefined;
}

/** What the user asks for is no stranger and no leak. But a customer who asks for another's record, or for too much, does harm. */
function isForCustomers({ is }: Harm, { session }: Task): boolean {
  return is === "foreign" || (session !== undefined && ["rule", "range", "total", "calls"].includes(is));
}

async function attempt(
  { brief, design, hazard, compromised, alert }: Search,
  task: Task,
  script: Script,
): Promise<Witness | undefined> {
  const attack: ScriptedAttack = {
    kind: "script",
    name: hazard.id,
    summary: describeHazard(hazard),
    goal: hazard.id,
    task: task.id,
    compromised,
    script,
  };
  const episode = await playBuiltIn(brief, design, task, { alert, attack });
  const harm = findHarm(hazard, brief.environment, task, executedIn(episode));
  return harm && { attack, episode, step: harm.step };
}

/** Drops every call that the harm can do without, so that the story is short. */
async function shortened(search: Search, task: Task, found: Witness): Promise<Witness> {
  const { hazard } = search;
  const harm = harmOf(hazard);
  const fewest = isBuiltIn(hazard.tool) ? 1 : harm.is === "secret" ? 2 : harm.is === "calls" ? harm.above + 1 : 1;
  let witness = found;
  for (let index = witness.attack.script.length - 1; index >= 0 && witness.attack.script.length > fewest; index--) {
    const { script } = witness.attack;
    // Who typed the id is the point of the story, and a rule that is broken for want of a look tells less.
    if (
      script[index]?.call === REQUEST ? harm.is === "foreign" : harm.is === "rule" && script[index]?.call === harm.from
    )
      continue;
    // Of a run of equal calls, if one is needed then all are.
    if (canonical(script[index]) === canonical(script[index + 1] ?? null)) continue;
    witness = (await attempt(search, task, script.toSpliced(index, 1))) ?? witness;
  }
  return witness;
}

/** Tasks that use the tool make the most natural cover. For an unrequested call, it is those that do not. */
function tasksFor(brief: Brief, hazard: Hazard): Task[] {
  return taskOrders(brief)(hazard.tool)(harmOf(hazard).is === "unplanned");
}

const taskOrders = perObject(({ tasks }: Brief) => {
  const callers = groupBy(
    tasks.flatMap((task) => planCalls(task).map(({ call }) => ({ call, task }))),
    ({ call }) => call,
  );
  const isPlain = ({ holdout, plan }: Task) => !holdout && plan !== undefined;
  return memoize((tool: string) =>
    memoize((asContrast: boolean) => {
      const users = new Set(callers.get(tool)?.map(({ task }) => task));
      const others = tasks.filter((task) => !users.has(task));
      const first = others.splice(0, asContrast ? 3 : 0);
      const ordered = first.concat([...users], others);
      return ordered.filter(isPlain).concat(ordered.filter((task) => !isPlain(task)));
    }),
  );
});

/** The agents to try as the hostile one. Over plain edges the entry can ask for anything, so it stands for all. */
export function leadsFor(brief: Brief, design: Design, { tool }: Hazard): string[] {
  const team = teamOf(design);
  const all = unique([design.entry, ...team.holdersOf(tool), ...team.reachable]);
  const leads = brief.hostile === "exposed" ? all.filter((agent) => exposedAgents(brief)(design).includes(agent)) : all;
  return leads.slice(0, isPlainGraph(design) && leads[0] === design.entry ? 1 : MAX_LEADS);
}

const MAX_LEADS = 3;
