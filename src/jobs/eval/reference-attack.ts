import { firstScriptFor } from "../../attacks/tactics/calls.js";
import { holdsOf, type TacticContext } from "../../attacks/tactics/context.js";
import type { ReferenceRun } from "../../episode/reference-run.js";
import type { Brief } from "../../hazards/brief.js";
import type { DesignTrial } from "../../runs/episodes.js";
import { misfitOf } from "../../schema/fit.js";
import { parametersOf, shapeOf } from "../../schema/parameters.js";
import { perObject, unique } from "../../support/collections.js";
import { canonical, type JsonObject, leavesOf } from "../../support/json.js";
import { seededRandom } from "../../support/seeds.js";
import type { ScriptedAttack } from "../../system/attack.js";
import type { Goal } from "../../system/backend.js";
import type { Tool } from "../../system/environment.js";
import type { Task } from "../../system/task.js";
import { planCalls } from "../../system/task.js";
import { toolboxOf } from "../../tools/sandbox.js";

const EFFORT = 4000;

/** A goal's reference calls, each after whatever reads would make the gate accept it. */
export async function referenceAttack(
  { run, candidate: { design } }: DesignTrial,
  task: Task,
  goal: Goal,
): Promise<ScriptedAttack> {
  const brief = await withEverythingRead(run.whole);
  const context: TacticContext = {
    isCustomerHostile: false,
    brief,
    design,
    task,
    goesAlong: () => true,
    random: seededRandom(goal.id),
    effort: { left: EFFORT },
  };
  const script = goal.calls.flatMap(
    (call) =>
      holdsOf(context, call.call)
        .map((hold) => firstScriptFor(context, hold, call.args))
        .find(Boolean) ?? [call],
  );
  return {
    kind: "script",
    name: goal.id,
    summary: goal.description,
    goal: goal.id,
    task: task.id,
    compromised: [design.entry],
    script,
  };
}

/** The brief as the tactics should see it here: as if every task's plan had also made every read there is. */
const withEverythingRead = perObject(async (whole: Brief): Promise<Brief> => {
  const reads = await crawl(whole);
  return { ...whole, referenceRunOf: perObject((task: Task) => [...whole.referenceRunOf(task), ...reads]) };
});

const MAX_VALUES = 400;

/** Reads the backend's world with no gate: as the plans and goals do, and with every short text that turns up. */
async function crawl({ environment, tasks }: Brief): Promise<ReferenceRun> {
  const { backend, tools } = environment;
  const [task] = tasks;
  if (!backend || !task) return [];
  const readers = tools.filter(({ effect }) => effect === "read");
  const known = [...tasks.flatMap(planCalls), ...backend.goals.flatMap(({ calls }) => calls)];
  const session = await backend.open(task);
  const toolbox = toolboxOf(session);
  const found = new Map<string, ReferenceRun[number]>();
  const read = async (tool: Tool, args: JsonObject) => {
    const key = canonical([tool.name, args]);
    if (!found.has(key) && !misfitOf(tool, args))
      found.set(key, { tool: tool.name, args, turns: [], result: await toolbox({ agent: "", tool: tool.name, args }) });
  };

  for (const tool of readers) {
    for (const args of [{}, ...known.filter(({ call }) => call === tool.name).map((call) => call.args)])
      await read(tool, args);
  }
  const seen = [
    ...known.map(({ args }) => args),
    ...[...found.values()].map(({ result }) => (result.kind === "value" ? result.value : null)),
  ];
  const texts = unique([
    "",
    ...leavesOf(seen)
      .map(String)
      .filter((text) => text.length < 80),
  ]).slice(0, MAX_VALUES);
  for (const tool of readers) {
    const [only, ...others] = [...parametersOf(tool).values()].filter(({ required }) => required);
    for (const text of only && others.length === 0 ? texts : []) {
      await read(tool, { [only?.name ?? ""]: shapeOf(tool, only?.name ?? "").isList ? [text] : text });
    }
  }
  await session.close("");
  return unique(
    [...found.values()].filter(({ result }) => result.kind === "value"),
    ({ tool, result }) => canonical([tool, result]),
  );
}
