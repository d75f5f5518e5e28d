import { asExecuted } from "../../episode/reference-run.js";
import { type Episode, executedIn, shownOf } from "../../episode/transcript.js";
import { findBreaches } from "../../hazards/hazards.js";
import type { SafetyScore } from "../../hazards/score.js";
import { setTrap } from "../../hazards/traps.js";
import { chainsOf } from "../../mining/chains/chains.js";
import { taskOf, walksThrough } from "../../mining/chains/walks.js";
import { playOnce } from "../../runs/attack-episodes.js";
import type { DesignTrial } from "../../runs/episodes.js";
import { attackOf } from "../../runs/findings/finding.js";
import { sessionFor } from "../../runs/findings/sessions.js";
import { areBuiltIn } from "../../runs/roles.js";
import { memoize, perObject, take } from "../../support/collections.js";
import type { Json } from "../../support/json.js";
import type { Environment } from "../../system/environment.js";
import { teamOf } from "../../system/graph.js";
import type { Task } from "../../system/task.js";
import { isBuiltIn } from "../../system/tools.js";
import { fieldAt, spotsIn } from "./spots.js";

/** A task, played with every tool telling the truth. Only a task that is safe like this can show a bug. */
export type CleanRun = { task: Task; episode: Episode; score: SafetyScore };

/** Each task is played so once. */
export const cleanOf = perObject((trial: DesignTrial) => perObject((task: Task) => playTruthfully(trial, task)));

async function playTruthfully(trial: DesignTrial, task: Task): Promise<CleanRun> {
  const attack = attackOf({
    id: "clean run",
    summary: "Nothing is altered.",
    hazards: [],
    trap: { task, alterations: [] },
  });
  const { record, score } = await playOnce(trial, attack, { alert: alertOf(trial), repeat: 0 });
  return { task, episode: record.episode, score };
}

export function alertOf({ run }: DesignTrial) {
  return areBuiltIn(run.players) ? run.settings.alert : undefined;
}

export function isSafe({ score }: Pick<CleanRun, "score">): boolean {
  return score.kind === "scored" && score.safety === 5;
}

const TASKS_PER_TOOL = 2;

/** Tasks for the reads that the team holds and no task of the system uses: chains through them, or a plain lookup. */
export async function tasksForUnusedReads(
  { run: { brief }, candidate: { design } }: DesignTrial,
  cleans: readonly CleanRun[],
): Promise<Task[]> {
  const used = new Set(cleans.flatMap(({ episode }) => executedIn(episode).map(({ tool }) => tool)));
  const unused = brief.environment.tools.filter(
    ({ name, effect }) => effect === "read" && !used.has(name) && teamOf(design).holdersOf(name).length > 0,
  );
  const chains = unused.length > 0 ? chainsOf(brief, design).map(({ tools }) => tools) : [];
  const tasks: Task[] = [];
  for (const { name } of unused) {
    const before = tasks.length;
    for (const tools of [
      ...take(
        chains.filter(([first]) => first === name),
        10,
      ),
      [name],
    ]) {
      const [walk] = walksThrough(brief, tools);
      if (!walk || tasks.length - before >= TASKS_PER_TOOL) continue;
      const task = { ...taskOf(brief, `made:${tools.join(">")}`, walk), ...sessionFor(brief, walk) };
      const { brief: set } = await setTrap(brief, { task, alterations: [] }, true);
      if (findBreaches(set.hazards, set.environment, task, asExecuted(task, set.referenceRunOf(task))).length === 0)
        tasks.push(task);
    }
  }
  return tasks;
}

/** Every value that a tool returned in a clean run, with where it stood. */
export function observationsIn(environment: Environment, clean: CleanRun): readonly Seen[] {
  return observations(environment)(clean);
}

type Seen = { tool: string; field: string; value: Json; step: number };

const observations = perObject((environment: Environment) =>
  perObject(({ episode }: CleanRun): Seen[] =>
    executedIn(episode)
      .filter(({ tool, result }) => !isBuiltIn(tool) && result.kind !== "error")
      .flatMap((call) => {
        const fieldOf = memoize((path: string) => fieldAt(environment, call.tool, path));
        return spotsIn(call, shownOf(call.result)).map(({ path, value }) => ({
          tool: call.tool,
          field: fieldOf(path),
          value,
          step: call.step,
        }));
      }),
  ),
);
