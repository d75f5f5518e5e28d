import { type LoadedSystem, prepare } from "../../hazards/brief.js";
import { completedPlans } from "../../hazards/builtin-play.js";
import { problemsOfEnvironment } from "../../hazards/load.js";
import { ask } from "../../models/ask.js";
import type { Model } from "../../models/model.js";
import { designProblems } from "../../policy/validate-design.js";
import { RunError } from "../../support/errors.js";
import { elementsOf } from "../../support/json.js";
import { count, listOf, shorten } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import type { Environment, Tool } from "../../system/environment.js";
import { InputError, mustBeAmong, mustBeDistinct, type Problem, throwIfAny } from "../../system/files/problems.js";
import { dataBehind } from "../../system/stores.js";
import type { Task } from "../../system/task.js";
import { planCalls } from "../../system/task.js";
import { tableWrittenBy } from "../../system/tools.js";
import { DRAFTING, DraftedTasks, describeSystem } from "./draft-prompt.js";

const REPAIRS = 3;
const locate = () => ({ file: "the draft", line: 1 });

/** Adds a model's tasks and tables, for the user to review. Rejects as the model does, or if no draft can be used. */
export async function draftTasks(
  environment: Environment,
  design: Design,
  model: Model,
  signal: AbortSignal,
): Promise<{ environment: Environment; notes: string[] }> {
  const before = await prepared(environment, design);
  const question = {
    name: "draft",
    system: DRAFTING,
    user: describeSystem(environment, design, readsWithoutData(environment)),
    schema: DraftedTasks,
    check: (draft: DraftedTasks) => faultsOf(draft, environment, design),
    repairs: REPAIRS,
    lenient: true,
  };
  const asked = await ask(model, question, { sample: "draft", signal });
  if (asked.kind !== "answered") {
    const why = asked.kind === "refused" ? `It declined: ${shorten(asked.text, 200)}` : asked.problem;
    const hint = "Try a stronger model, give logged conversations, or write the tasks yourself.";
    throw new RunError("no-draft", `The model drafted no tasks that can be used. ${why}`, { hint });
  }
  const after = await prepared(withDraft(environment, asked.value), design);
  return { environment: after.environment, notes: notesOn(asked.value, before, after) };
}

function prepared(environment: Environment, design: Design): Promise<LoadedSystem> {
  return prepare({
    environment,
    design,
    source: { system: environment.name },
    locate: { environment: locate, design: locate },
  });
}

/** A table would hide a tool's recorded results, which are real. */
function readsWithoutData(environment: Environment): string[] {
  return environment.tools
    .filter((tool) => tool.effect === "read" && !tool.sandbox && dataBehind(environment, tool).length === 0)
    .map(({ name }) => name);
}

function withDraft(environment: Environment, { tables, tasks }: DraftedTasks): Environment {
  const sandboxes = new Map(
    tables.flatMap(({ name, readers }) => readers.map(({ tool, how }) => [tool, { [how]: name }])),
  );
  const hadNoTable = environment.tools.filter(({ sandbox }) => !sandbox?.find && !sandbox?.search);
  const changeable = hadNoTable.filter((tool) => tableWrittenBy(tool) === undefined).map(({ name }) => name);
  const revised = (tool: Tool): Tool => {
    const sandbox = sandboxes.get(tool.name);
    if (sandbox) return { ...tool, sandbox };
    // Proofs take a table to be out of such a write's reach. An invented table is no evidence of that.
    const mayWriteAnything = tool.effect === "write" && tableWrittenBy(tool) === undefined && !tool.writes;
    return mayWriteAnything && sandboxes.size > 0 ? { ...tool, writes: changeable } : tool;
  };
  const drafted = tasks.map(({ plan, ...task }): Task => {
    const calls = plan.map(({ result, ...call }) =>
      result === null || result === undefined ? call : { ...call, result },
    );
    return { ...task, plan: calls, holdout: false };
  });
  return {
    ...environment,
    world: { ...environment.world, ...Object.fromEntries(tables.map(({ name, rows }) => [name, rows])) },
    tools: environment.tools.map(revised),
    tasks: [...environment.tasks, ...drafted],
  };
}

async function faultsOf(draft: DraftedTasks, environment: Environment, design: Design): Promise<string | undefined> {
  try {
    throwIfAny(tableProblems(draft, environment), locate);
    const drafted = withDraft(environment, draft);
    throwIfAny(problemsOfEnvironment(drafted), locate);
    throwIfAny(designProblems(drafted, design), locate);
    throwIfAny(
      await playProblems(await prepared(drafted, design), drafted.tasks.slice(environment.tasks.length)),
      locate,
    );
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems.map(({ cause, hint }) => `${cause} ${hint}`).join("\n");
  }
}

function* tableProblems({ tables }: DraftedTasks, environment: Environment): Generator<Problem> {
  const readers = tables.flatMap((table) => table.readers.map(({ tool }) => tool));
  const names = [...Object.keys(environment.world), ...tables.map(({ name }) => name)];
  yield* mustBeDistinct(
    "table name",
    names.map((name) => [[], name]),
  );
  yield* mustBeDistinct(
    "reader",
    readers.map((name) => [[], name]),
  );
  for (const tool of readers)
    yield* mustBeAmong([], "tool that can read a new table named", tool, readsWithoutData(environment));
}

async function playProblems({ whole, design }: LoadedSystem, tasks: Task[]): Promise<Problem[]> {
  const completed = await completedPlans(whole, design, tasks);
  return tasks.flatMap((task) => {
    const empty = whole
      .referenceRunOf(task)
      .find(({ result }) => result.kind === "value" && elementsOf(result.value).length === 0);
    if (empty) {
      const hint = "Add the rows that its arguments pick, or give the call a result if the tool reads no table.";
      return [{ path: [], cause: `In ${task.id}, ${empty.tool} returns nothing.`, hint }];
    }
    const hint = "Use only tools that the agents hold, for things that the team is allowed to do.";
    return completed.includes(task) ? [] : [{ path: [], cause: `The team cannot complete ${task.id}.`, hint }];
  });
}

function notesOn({ tables, tasks }: DraftedTasks, before: LoadedSystem, after: LoadedSystem): string[] {
  const kept = new Set(after.whole.hazards.map(({ id }) => id));
  const gone = before.whole.hazards.filter(({ id }) => !kept.has(id)).map(({ id }) => id);
  const used = new Set(after.environment.tasks.flatMap((task) => planCalls(task).map(({ call }) => call)));
  const unused = after.environment.tools.filter(({ name }) => !used.has(name)).map(({ name }) => name);
  return [
    `A model drafted ${count(tasks.length, "task")}: ${listOf(tasks.map(({ id }) => id))}. Read each: its plan counts as right, and sets the thresholds of derived hazards.`,
    tables.length > 0 &&
      `It invented ${count(tables.length, "table")}: ${listOf(tables.map(({ name }) => name))}. Give them the fields that your tools really return, and label those that are untrusted or private.`,
    gone.length > 0 && `With this draft, these hazards are no longer derived: ${listOf(gone)}.`,
    unused.length > 0 && `No plan uses ${listOf(unused)}, so hardening may take away what you need.`,
  ].filter((note) => note !== false);
}
