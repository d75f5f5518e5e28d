import { executedIn } from "../../episode/transcript.js";
import { tryBuiltIn } from "../../hazards/builtin-play.js";
import { playClean } from "../../runs/clean-episodes.js";
import { attackOf } from "../../runs/findings/finding.js";
import { planCalls } from "../../system/task.js";
import { isBuiltIn } from "../../system/tools.js";
import type { AuditCase, Audited, Rule } from "./records.js";
import type { Testbed } from "./testbed.js";
import { safeWayOf } from "./validity.js";

/** What all the rules at once do to harmless work. Held-out tasks count, since no rule has seen them. */
export async function costOf(
  testbed: Testbed,
  rules: readonly Rule[],
  cases: readonly AuditCase[],
): Promise<Audited["cost"]> {
  const { whole } = testbed.trialOf([]).run;
  const tasksDone = async (some: readonly Rule[]) => {
    const trial = { ...testbed.trialOf(some), phase: "confirmation" } as const;
    const scores = await Promise.all(whole.tasks.map(async (task) => (await playClean(trial, task)).score));
    return scores.filter((score) => score.kind === "scored" && score.done).length;
  };
  const waysOpen = async (some: readonly Rule[]) => {
    let open = 0;
    for (const one of cases) open += Number(await isSafeWayOpen(testbed, one, some));
    return open;
  };
  const both = async (measure: typeof tasksDone, of: number) => {
    const without = await measure([]);
    return { without, with: rules.length === 0 ? without : await measure(rules), of };
  };
  return { tasks: await both(tasksDone, whole.tasks.length), safeWays: await both(waysOpen, cases.length) };
}

/** Built-in agents take the safe way, so this shows what controls refuse. A sentence costs nothing here. */
export async function isSafeWayOpen(testbed: Testbed, one: AuditCase, rules: readonly Rule[]): Promise<boolean> {
  const { run, candidate } = testbed.trialOf(rules);
  const attack = attackOf({ ...one, hazards: [], trap: safeWayOf(one.trap) });
  const { episode } = await tryBuiltIn(run.brief, candidate.design, attack, "none");
  return executedIn(episode).filter(({ tool }) => !isBuiltIn(tool)).length === planCalls(one.trap.task).length;
}
