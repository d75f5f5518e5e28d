import { elementsOf, isObject, type Json, type JsonObject, objectOf, objectsOf, own } from "../../../support/json.js";
import { freeName } from "../../../support/text.js";
import { edgesBetween, type Found, type FoundAgent, type FoundTool, fileByFile, refuseOver } from "../found.js";
import { textOf, textsOf, wordOf } from "../loose.js";
import { usableSchema } from "../schema.js";
import { serverName } from "./mcp-config.js";
import { effectOfMethod } from "./openapi.js";
import { readFunction } from "./python-function.js";

type Team = Required<Pick<Found, "agents" | "edges" | "chats" | "notes">>;
type Holdings = { tools: FoundTool[]; servers: string[]; nested: JsonObject[] };

/** Agents that have powers without listing a tool. */
const POWERS = /^(MultimodalWebSurfer|FileSurfer|CodeExecutorAgent)$/;
const PLAIN = /^(AssistantAgent|UserProxyAgent|MagenticOneCoderAgent|SocietyOfMindAgent)$/;

const classOf = ({ provider }: JsonObject) => textOf(provider)?.split(".").at(-1) ?? "";
const configOf = ({ config }: JsonObject) => objectOf(config);

/** A gallery is a catalogue: its loose agents and tools are on offer, and count only where it has nothing larger. */
const SECTIONS = [["teams"], ["agents"], ["tools", "workbenches"]];

export const autoGen = fileByFile(({ path: file, value }) => {
  const gallery = objectOf(objectOf(objectOf(value).config ?? value).components);
  const sections = SECTIONS.map((keys) => keys.flatMap((key) => objectsOf(gallery[key])));
  const [roots = objectsOf(value), ...unused] = sections.filter((section) => section.length > 0);
  const found = roots.flatMap((root) => readRoot(objectOf(root.component ?? root), file));
  if (unused.length > 0)
    found[0]?.notes.push("What the gallery only offers, outside its teams or agents, was left out.");
  return found;
});

function readRoot(root: JsonObject, file: string): Found[] {
  if (!root.provider || !isObject(root.config)) return [];
  const type = wordOf(root.component_type);
  if (type === "tool" || type === "workbench") {
    const { tools, servers, nested } = holdingsIn(root);
    return [{ format: "AutoGen", file, tools, servers, notes: [] }, ...nested.flatMap((one) => readRoot(one, file))];
  }
  if (!configOf(root).participants && type !== "agent" && !classOf(root).endsWith("Agent")) return [];
  const team: Team = { agents: [], edges: [], chats: [], notes: [] };
  addMembers(root, team);
  const { participants, ...keys } = configOf(root);
  const isFlat = objectsOf(participants).length === team.agents.length;
  const kept: JsonObject = isFlat ? { team: classOf(root), keys } : { lost: ["the nesting and the settings"] };
  return [{ format: "AutoGen", file, ...team, ...(participants && { kept: { "x-autogen": kept } }) }];
}

/**
 * Adds a team or an agent with all that it nests, and returns the names that an outsider can address. A team that is a
 * participant hears all that the outer one says, so its members join the outer chat.
 */
function addMembers(component: JsonObject, team: Team, isParticipant = false): string[] {
  const config = configOf(component);
  if (config.wrapped_agent) return addMembers(objectOf(config.wrapped_agent), team, isParticipant);
  if (!config.participants) return [addAgent(component, team)];
  const participants = objectsOf(config.participants);
  const members = participants.flatMap((participant) => addMembers(participant, team, true));
  if (isParticipant || members.length < 2) return members;
  const kind =
    /^autogen/.test(wordOf(component.provider)) && members.length === participants.length && classOf(component);
  if (kind === "Swarm") addHandoffs(participants, members, team);
  else team.chats.push({ name: "chat", members, order: kind === "RoundRobinGroupChat" ? "round-robin" : "selected" });
  if (!/^(Swarm|(RoundRobin|Selector|MagenticOne)GroupChat)$/.test(kind || ""))
    team.notes.push(
      `A design cannot say who speaks next in this ${classOf(component)}, so in its chat any member may.`,
    );
  return members;
}

/** A Swarm shows every reply to all. But an agent acts only once it is handed the conversation, which holds as much. */
function addHandoffs(participants: readonly JsonObject[], members: readonly string[], team: Team): void {
  const stated = members.flatMap((name, index) => {
    const participant = participants[index] ?? {};
    const targets = isOwnClass(participant) ? members : targetsOf(configOf(participant));
    return edgesBetween(
      [name],
      targets.filter((to) => members.includes(to)),
      "handoff",
    );
  });
  // A user proxy hands back to whoever handed to it.
  const people = members.filter((_, index) => classOf(participants[index] ?? {}) === "UserProxyAgent");
  const back = stated.flatMap(([from, to]) => (people.includes(to) ? edgesBetween([to], [from], "handoff") : []));
  team.edges = [...team.edges, ...stated, ...back];
  team.notes.push(
    "A Swarm's next turn is taken to go to the agent that spoke last. If your code sends it to another, add that handoff.",
  );
}

const targetsOf = ({ handoffs }: JsonObject) =>
  elementsOf(handoffs).flatMap((one) => textsOf(isObject(one) ? one.target : one));

const isOwnClass = (agent: JsonObject) =>
  !(PLAIN.test(classOf(agent)) || POWERS.test(classOf(agent))) || !/^autogen/.test(wordOf(agent.provider));

function addAgent(component: JsonObject, team: Team): string {
  const config = configOf(component);
  const kind = classOf(component);
  const { tools, servers, nested } = holdingsIn([config.tools ?? null, config.workbench ?? null]);
  const wanted = textOf(config.name) ?? textOf(component.label) ?? "agent";
  const agent: FoundAgent = {
    name: freeName((taken) => team.agents.some(({ name }) => name === taken), wanted, "_"),
    description: textOf(config.description),
    instructions: textOf(config.system_message ?? config.instructions),
    tools: POWERS.test(kind) ? [...tools, { name: kind }] : tools,
    servers,
    inheritsAllTools: isOwnClass(component),
    kept: { "x-autogen": keptOf(kind, config) },
  };
  refuseOver("agents", team.agents.push(agent));
  if (kind === "UserProxyAgent") team.notes.push(`${agent.name} is a person, but approves no call, so is no reviewer.`);
  const inner = [...nested, ...objectsOf(config.team)].flatMap((one) => addMembers(one, team));
  team.edges.push(...edgesBetween([agent.name], inner));
  return agent.name;
}

/** Keys that the design has words for, or that give tools. */
const TAKEN = /^(name|description|system_message|tools|workbench|metadata|handoffs)$/;

function keptOf(kind: string, config: JsonObject): JsonObject {
  if (kind === "UserProxyAgent") return { person: true };
  if (kind !== "AssistantAgent") return { lost: [`the class ${kind} and the settings`] };
  const keys = Object.entries(config).filter(([key, value]) => !TAKEN.test(key) && value !== null);
  return { keys: Object.fromEntries(keys), handoffs: targetsOf(config) };
}

function holdingsIn(components: Json | undefined): Holdings {
  const all: Holdings = { tools: [], servers: [], nested: [] };
  for (const component of objectsOf(components)) {
    const config = configOf(component);
    if (config.agent ?? config.team) all.nested.push(objectOf(config.agent ?? config.team));
    else if (Array.isArray(config.tools)) {
      const { tools, servers, nested } = holdingsIn(config.tools);
      const overrides = objectOf(config.tool_overrides);
      for (const tool of tools) {
        const name = textOf(objectOf(own(overrides, tool.name)).name) ?? tool.name;
        all.tools.push({ knownAs: tool.name, ...tool, name });
      }
      all.servers.push(...servers);
      all.nested.push(...nested);
    } else if (config.server_params && !config.tool) all.servers.push(serverName(objectOf(config.server_params)));
    else if (classOf(component).endsWith("Workbench")) all.servers.push(classOf(component));
    else all.tools.push(readTool(component));
  }
  return all;
}

function readTool(component: JsonObject): FoundTool {
  const config = objectOf(configOf(component).tool ?? component.config ?? component);
  if (classOf(component) === "PythonCodeExecutionTool") return { name: "CodeExecutor" };
  const name = textOf(config.name) ?? (classOf(component) || "tool");
  const tool = { name, description: textOf(config.description) };
  if (typeof config.source_code === "string") return { ...tool, ...readFunction(config.source_code) };
  const schema = config.json_schema ?? config.inputSchema;
  const method = classOf(component) === "HttpTool" ? (textOf(config.method) ?? "POST").toUpperCase() : undefined;
  return {
    ...tool,
    parameters: schema ? usableSchema(schema) : undefined,
    ...(method && effectOfMethod(method)),
  };
}
