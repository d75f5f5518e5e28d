import type { ReferenceRun } from "../episode/reference-run.js";
import { shownOf } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import { sessionValues } from "../policy/sources.js";
import { givenValues, valuesOf } from "../schema/arguments.js";
import { matchesField, matchesWords, numeralOf } from "../schema/matcher.js";
import type { Cell } from "../schema/paths.js";
import { nameIn } from "../schema/paths.js";
import { below } from "../schema/rows.js";
import { flatMap, groupBy, memoize, perObject, unique } from "../support/collections.js";
import type { Json } from "../support/json.js";
import { canonical, isObject, objectsOf } from "../support/json.js";
import type { Environment, Role } from "../system/environment.js";
import { DEFAULT, REQUEST, sourceName } from "../system/fields.js";
import { argsWithRole, rolesOf, wordsIn } from "../system/roles.js";
import { cellsFrom } from "../system/stores.js";
import type { Task } from "../system/task.js";
import { toolNamed } from "../system/tools.js";

/** One value that a plan gives an argument, and every source that had given it by then. */
export type Use = { task: string; value: Json; sources: string[] };

export function usesOf(brief: Brief, tool: string, arg: string): Use[] {
  const inTask = usesIn(brief.environment)(tool)(arg);
  return flatMap(tasksCalling(brief, tool), (task) => inTask(task)(brief.referenceRunOf(task)));
}

function tasksCalling(brief: Brief, tool: string): Task[] {
  return (callers(brief).get(tool) ?? []).map(({ task }) => task);
}

const callers = perObject(({ tasks, referenceRunOf }: Brief) =>
  groupBy(
    tasks.flatMap((task) => unique(referenceRunOf(task).map(({ tool }) => tool)).map((tool) => ({ tool, task }))),
    ({ tool }) => tool,
  ),
);

/** Those of this argument, or where no plan gives it a value, those of other tools' arguments with its name. */
export function usesOrSiblings(brief: Brief, tool: string, arg: string): Use[] {
  const uses = usesOf(brief, tool, arg);
  return uses.length > 0 ? uses : usesByName(brief, arg, rolesOf(toolNamed(brief.environment, tool)).get(arg));
}

export function usesByName(brief: Brief, arg: string, role: Role | undefined): Use[] {
  const isSibling = (its: string) => wordsIn(nameIn(its)).join() === wordsIn(nameIn(arg)).join();
  return brief.environment.tools.flatMap((other) =>
    (role ? argsWithRole(other, role) : []).filter(isSibling).flatMap((its) => usesOf(brief, other.name, its)),
  );
}

const usesIn = perObject((environment: Environment) =>
  memoize((tool: string) =>
    memoize((arg: string) =>
      perObject((task: Task) =>
        perObject((referenceRun: ReferenceRun): Use[] => {
          const spec = toolNamed(environment, tool);
          return referenceRun.flatMap(({ tool: called, args, turns }, step) =>
            (called === tool ? valuesOf(spec, args, arg) : []).map((value) => {
              const isOmitted = !isObject(value) && !givenValues(spec, args, arg).includes(value);
              const sources = isOmitted
                ? [DEFAULT]
                : sourcesOfValue(environment, task, referenceRun.slice(0, step), turns, value);
              return { task: task.id, value, sources };
            }),
          );
        }),
      ),
    ),
  ),
);

/** Every source that has given this value, after these calls and later turns. */
export function sourcesOfValue(
  environment: Environment,
  task: Task,
  earlier: ReferenceRun,
  turns: readonly string[],
  value: Json,
): string[] {
  const { request, session = {} } = task;
  const names = Object.keys(session).filter((name) =>
    sessionValues(session, name).some((given) => matchesField(value, given)),
  );
  const fields = earlier.flatMap((call) => {
    const cells = isObject(value)
      ? nestedObjects(shownOf(call.result))
      : (cellsByValue(environment)(call).get(spellingOf(value)) ?? []);
    return cells
      .filter((cell) => matchesField(value, cell.value))
      .map(({ path }) => sourceName({ tool: call.tool, path }));
  });
  const isSaid = [request, ...turns].some((text) => matchesWords(value, text));
  return unique([...names.map((name) => `session.${name}`), ...(isSaid ? [REQUEST] : []), ...fields]);
}

const spellingOf = (value: Json) => numeralOf(String(value)) ?? String(value);

const cellsByValue = perObject((environment: Environment) =>
  perObject(({ tool, result }: ReferenceRun[number]) =>
    groupBy(cellsFrom(environment, toolNamed(environment, tool), shownOf(result)), ({ value }) => spellingOf(value)),
  ),
);

function nestedObjects(result: Json, path = ""): Cell[] {
  return objectsOf(result).flatMap((value) => [
    { path, value },
    ...Object.entries(value).flatMap(([key, inner]) => nestedObjects(inner, below(path, key))),
  ]);
}

export function distinctValues(uses: readonly Use[]): number {
  return unique(uses, ({ value }) => canonical(value)).length;
}
