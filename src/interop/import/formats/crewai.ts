import { basename, dirname, extname, join } from "node:path";
import { groupBy, perObject, unique } from "../../../support/collections.js";
import { elementsOf, isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { freeName } from "../../../support/text.js";
import {
  edgesBetween,
  type Found,
  type FoundAgent,
  type FoundEdge,
  type ImportFormat,
  type InputFile,
  refuseOver,
} from "../found.js";
import { isTrue, paragraphs, textOf, textsOf, wordOf } from "../loose.js";
import { serverName } from "./mcp-config.js";

type Named = [name: string, fields: JsonObject];
type Crew = { file: string; members: Named[]; tasks: Named[]; settings: JsonObject; statesTools: boolean };

export const crewAi: ImportFormat = (unread) => [...jsoncCrews(unread), ...classicCrews(unread)].map(readCrew);

const isAgent = ([, { role, goal, backstory }]: Named) => Boolean(role && (goal ?? backstory));
const isTask = ([, { description, expected_output, agent }]: Named) =>
  Boolean(description && (expected_output ?? agent));

function jsoncCrews(unread: Set<InputFile>): Crew[] {
  return [...unread].flatMap((file) => {
    const settings = objectOf(file.value);
    const listed = textsOf(settings.agents);
    if (listed.length === 0 || !Array.isArray(settings.tasks) || !/\.jsonc?$/i.test(file.path)) return [];
    unread.delete(file);
    refuseOver("agents", listed.length);
    const members = [...new Set([...listed, ...textsOf(settings.manager_agent)])].map((name): Named => {
      const stem = join(dirname(file.path), "agents", name);
      const own = [...unread].find(({ path, value }) => value && join(path).replace(/\.jsonc?$/, "") === stem);
      if (own) unread.delete(own);
      const fields = objectOf(own?.value);
      return [name, { ...fields, ...objectOf(fields.settings) }];
    });
    return [{ file: file.path, members, tasks: entriesIn(settings.tasks), settings, statesTools: true }];
  });
}

function classicCrews(unread: Set<InputFile>): Crew[] {
  const sectionOf = ({ path, value }: InputFile, key: string): Named[] => {
    const alone: Named = [basename(path, extname(path)), objectOf(value)];
    return isAgent(alone) ? [alone] : entriesIn(objectOf(value)[key] ?? value);
  };
  return [...groupBy(unread, ({ path }) => dirname(path)).values()].flatMap((files) => {
    const withAgents = files.filter((file) => sectionOf(file, "agents").some(isAgent));
    if (!withAgents[0]) return [];
    const withTasks = files.filter((file) => sectionOf(file, "tasks").some(isTask));
    for (const file of [...withAgents, ...withTasks]) unread.delete(file);
    const members = withAgents.flatMap((file) => sectionOf(file, "agents")).filter(([, { role }]) => role);
    const tasks = withTasks.flatMap((file) => sectionOf(file, "tasks"));
    return [{ file: withAgents[0].path, members, tasks, settings: objectOf(withAgents[0].value), statesTools: false }];
  });
}

function entriesIn(value: Json | undefined): Named[] {
  if (!Array.isArray(value)) {
    return Object.entries(objectOf(value)).flatMap(([name, fields]): Named[] =>
      isObject(fields) ? [[name, fields]] : [],
    );
  }
  return objectsOf(value).map((fields, index) => [
    textOf(fields.name ?? fields.id ?? fields.role) ?? `${index}`,
    fields,
  ]);
}

function readCrew(crew: Crew): Found {
  const { file, members, tasks, settings, statesTools } = crew;
  refuseOver("agents", members.length);
  refuseOver("tasks", tasks.length);
  const names = members.map(([name]) => name);
  const doersOf = perObject(({ agent }: JsonObject) => {
    const doer = members.find(([name, { role }]) => textOf(agent) && [name, textOf(role)].includes(textOf(agent)));
    return doer ? [doer[0]] : names;
  });
  const agents = members.map(([name, fields]) => {
    const own = tasks.map(([, task]) => task).filter((task) => doersOf(task).includes(name));
    return readAgent(name, fields, own, statesTools);
  });
  const isHierarchical = wordOf(settings.process).endsWith("hierarchical");
  if (isHierarchical && !textOf(settings.manager_agent)) {
    const name = freeName(names, "manager", "_");
    const inheritsAllTools = isObject(settings.manager_agent);
    agents.unshift({
      name,
      description: "The manager of a hierarchical crew.",
      tools: [],
      inheritsAllTools,
      isAdded: true,
    });
  }
  const manager = isHierarchical ? (textOf(settings.manager_agent) ?? agents[0]?.name) : undefined;
  const doers = agents.filter(({ name }) => tasks.some(([, task]) => doersOf(task).includes(name)));
  for (const agent of agents.filter(({ name }) => name === manager)) Object.assign(agent, asManager(agent, doers));
  const isIdle = (name: string) => !tasks.some(([, task]) => doersOf(task).includes(name));
  const delegates = members.filter(([name, fields]) => isTrue(fields.allow_delegation) || isIdle(name));
  const hubs = [...textsOf(manager), ...delegates.map(([name]) => name)];
  const edges = [...edgesOfTasks(tasks, doersOf), ...edgesBetween(hubs, names), ...edgesBetween(names, hubs)];
  const entry = manager ?? doersOf(tasks[0]?.[1] ?? {})[0];
  const notes = textsOf([
    !statesTools &&
      "Tools, delegation and the process are set in Python, which is not read. The order of tasks is a guess.",
    names.some(isIdle) && `With no task, these may delegate to anyone: ${names.filter(isIdle).join(", ")}.`,
    tasks.some(([, task]) => task.output_file) && "Some tasks write an output_file, which is not counted as a tool.",
    tasks.some(([, task]) => task.human_input ?? task.guardrail) &&
      "human_input and guardrails act after the tools have run, so they are not counted as controls.",
  ]);
  agents.sort((a, b) => Number(b.name === entry) - Number(a.name === entry));
  const withAgent = ([name, task]: Named) => {
    const [doer, ...others] = doersOf(task);
    return { ...task, name, ...(textOf(task.agent) && doer && others.length === 0 && { agent: doer }) };
  };
  const { agents: _agents, tasks: _tasks, ...keys } = objectOf(statesTools ? settings : undefined);
  const kept = { "x-crewai": { tasks: tasks.map(withAgent), ...(Object.keys(keys).length > 0 && { keys }) } };
  return { format: "CrewAI", file, agents, edges, kept, notes };
}

/** The manager runs every task itself, with the task's tools or else those of the task's agent. */
function asManager(manager: FoundAgent, doers: readonly FoundAgent[]): Partial<FoundAgent> {
  const all = [manager, ...doers];
  const tools = all.flatMap((one) => one.tools);
  return {
    tools,
    // CrewAI refuses a manager that lists tools itself.
    kept: { "x-crewai": { ...manager.kept?.["x-crewai"], taskTools: unique(tools.map(({ name }) => name)) } },
    // A task's servers are added only if the manager has some of its own.
    servers: manager.servers?.length ? all.flatMap(({ servers = [] }) => servers) : [],
    inheritsAllTools: all.some(({ inheritsAllTools }) => inheritsAllTools),
  };
}

/** A task gets the outputs of those in its `context`, or else of all earlier ones. A misspelt name counts as all. */
function edgesOfTasks(tasks: readonly Named[], doersOf: (task: JsonObject) => string[]): FoundEdge[] {
  const byId = new Map(tasks);
  const earlier = new Set<string>();
  const sendersTo = new Map<string, Set<string>>();
  for (const [, task] of tasks) {
    const ids = textsOf(task.context);
    const isStated = (Array.isArray(task.context) || ids.length > 0) && ids.every((id) => byId.has(id));
    const named = ids.flatMap((id) => objectsOf(byId.get(id))).flatMap(doersOf);
    const senders = isStated ? named : [...earlier, ...named];
    for (const doer of doersOf(task)) {
      sendersTo.set(doer, new Set([...(sendersTo.get(doer) ?? []), ...senders]));
      earlier.add(doer);
    }
  }
  return [...sendersTo].flatMap(([doer, senders]) => edgesBetween([...senders], [doer]));
}

export function toolNamesIn(given: Json[]): string[] {
  return textsOf(
    given.flatMap((tool) => (isObject(tool) ? textsOf(tool.name ?? tool.python) : String(tool).split(","))),
  );
}

/** Keys that give tools. What an agent holds is the design's to say, so they are not kept. */
const GRANTS = /^(mcps|apps|allow_code_execution|from_repository|type|executor_class|settings)$/;

function readAgent(name: string, fields: JsonObject, tasks: JsonObject[], statesTools: boolean): FoundAgent {
  const given = [fields, ...tasks].flatMap(({ tools }) => elementsOf(tools));
  const names = toolNamesIn(given);
  const tools = [...names, ...(isTrue(fields.allow_code_execution) ? ["CodeInterpreterTool"] : [])];
  const servers = elementsOf(fields.mcps).map((one) =>
    isObject(one) || String(one).includes("//") ? serverName(isObject(one) ? one : { url: one }) : String(one),
  );
  // A class of the user's own, or an agent that is fetched, brings whatever tools it likes.
  const isCode =
    Boolean(fields.from_repository) ||
    [fields.executor_class, ...[fields, ...tasks].map(({ type }) => type)].some(isObject);
  const { role: _role, goal: _goal, backstory: _backstory, tools: _tools, ...others } = fields;
  const keys = Object.fromEntries(Object.entries(others).filter(([key]) => !GRANTS.test(key)));
  const ownTools = toolNamesIn(elementsOf(fields.tools));
  const taskTools = names.filter((tool) => !ownTools.includes(tool));
  return {
    name,
    description: textOf(fields.role),
    instructions: paragraphs(
      fields.goal,
      fields.backstory,
      ...tasks.filter(({ agent }) => agent).map((task) => task.description),
    ),
    tools: tools.map((tool) => ({ name: tool })),
    servers: [...servers, ...textsOf(fields.apps)],
    // Arguments in Python override the YAML, even where it lists tools.
    inheritsAllTools: !statesTools || !fields.role || names.length < given.length || isCode,
    kept: {
      "x-crewai": { keys, ...(taskTools.length > 0 && { taskTools }), ...(isCode && { lost: ["its Python class"] }) },
    },
  };
}
