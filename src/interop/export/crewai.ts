import { unique } from "../../support/collections.js";
import { elementsOf, type Json, type JsonObject, objectOf, objectsOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import { type AgentSpec, type Design, isPlainGraph } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { toolNamesIn } from "../import/formats/crewai.js";
import { isTrue, textsOf } from "../import/loose.js";
import { asFreeText } from "./export-team.js";
import { asYamlLines, type ExportFormat, modelOf, quoted } from "./format.js";
import { keptOn, lossesIn } from "./kept.js";
import { asIdentifier, namer, PYTHON_KEYWORDS, YAML_WORDS } from "./names.js";

const TASK = "handle_request";
/** Agents, tasks and tools are all methods of one class. */
const CLASS_MEMBERS = [TASK, ..."agent agents agents_config crew task tasks tasks_config tool".split(" ")];

export const toCrewAi: ExportFormat = ({ design, agents }) => {
  const { nameFor, renamed } = namer(asIdentifier, [...CLASS_MEMBERS, ...PYTHON_KEYWORDS, ...YAML_WORDS]);

  const imported = importedTasks(design, agents);

  function agentOf(agent: AgentSpec): string {
    const id = nameFor("agent", agent.name);
    const { provider, name } = modelOf(agent);
    const kept = keptOn(agent, "x-crewai");
    const { allow_delegation: allowed, ...keys } = objectOf(kept?.keys);
    const tools = agent.tools.filter((tool) => !(imported && textsOf(kept?.taskTools).includes(tool)));
    // The edges of an imported crew are also the way of one task's output to the next, which needs no delegation.
    const mayDelegate = teamOf(design).contactsOf(agent.name).length > 0 && (!kept || isTrue(allowed));
    // A compatible model's server is not in the design, and its prompts must not go to a vendor instead.
    const llm: JsonObject = provider && provider !== "compatible" ? { llm: `${provider}/${name}` } : {};
    return [
      `${id}:`,
      // A coworker is picked by its role, so no two may share one.
      `  role: ${id}`,
      `  goal: ${quoted(agent.description.trim() || "Do your part of the request.")}`,
      `  backstory: ${quoted(agent.instructions.trim() || "You are one of a team.")}`,
      `  tools: [${tools.map((tool) => nameFor("tool", tool)).join(", ")}]`,
      `  allow_delegation: ${mayDelegate}`,
      ...asYamlLines({ ...keys, ...llm }).map((line) => `  ${line}`),
      "",
    ].join("\n");
  }

  const taskId = (name: Json) => nameFor("task", String(name));
  function taskOf({ name = "", agent, tools, context, ...keys }: JsonObject): string {
    const held = agents.filter((one) => !agent || one.name === agent).flatMap((one) => one.tools);
    const its = toolNamesIn(elementsOf(tools)).filter((tool) => held.includes(tool));
    const lines = asYamlLines({
      ...keys,
      ...(agent && { agent: nameFor("agent", String(agent)) }),
      ...(its.length > 0 && { tools: its.map((tool) => nameFor("tool", tool)) }),
      ...(context !== undefined && context !== null && { context: textsOf(context).map(taskId) }),
    });
    return [`${name === TASK ? TASK : taskId(name)}:`, ...lines.map((line) => `  ${line}`), ""].join("\n");
  }

  const request = { name: TASK, description: "{request}", expected_output: "The answer to the request." };
  const tasks = imported ?? [{ ...request, agent: design.entry }];
  const files = [
    { path: "config/agents.yaml", text: agents.map(agentOf).join("\n") },
    { path: "config/tasks.yaml", text: tasks.map(taskOf).join("\n") },
  ];
  const settings = objectOf(keptOn(design, "x-crewai")?.keys);
  const methods = unique(agents.flatMap(({ tools }) => tools)).map((tool) => nameFor("tool", tool));
  const placeholders = unique(
    agents.flatMap((one) => `${one.description} ${one.instructions}`.match(/\{[A-Za-z_][\w-]*\}/g) ?? []),
  );
  const unset = agents.filter(
    (agent) =>
      (modelOf(agent).provider ?? "compatible") === "compatible" && !objectOf(keptOn(agent, "x-crewai")?.keys).llm,
  );
  const caveats = [
    imported
      ? "Your @CrewBase class needs an @agent method for each agent, and a @task method for each imported task. Each task gets the outputs that it got before, whatever the edges say."
      : `Your @CrewBase class needs an @agent method for each agent, and the @task method ${TASK}. Start it with kickoff(inputs={"request": ...}).`,
    !imported &&
      objectsOf(keptOn(design, "x-crewai")?.tasks).length > 0 &&
      "The imported tasks name an agent that is gone, so they are left out, with their guardrails.",
    imported !== undefined &&
      agents.some((agent) => !keptOn(agent, "x-crewai")) &&
      "An agent that the design added has no imported task. Give it one, or let another agent delegate to it.",
    Object.keys(settings).length > 0 && `Give Crew(...) the imported settings again: ${JSON.stringify(settings)}`,
    methods.length > 0 &&
      `It also needs the @tool methods ${listOf(methods)}. Have each call the gateway with the token of the agent that holds it; where agents share a tool, pass each its own in Agent(tools=...).`,
    "Edges are not enforced: an agent that may delegate can reach every other agent.",
    (!isPlainGraph(design) || Boolean(design.chats?.length)) &&
      `A handoff or a chat becomes delegation: ${design.entry} asks each agent, in any order, and answers the user itself.`,
    placeholders.length > 0 &&
      `CrewAI fills ${listOf(placeholders)} in the agents' text from the inputs, and fails if one is missing.`,
    unset.length > 0 &&
      `Set llm for ${listOf(unset.map(({ name }) => nameFor("agent", name)))}, or CrewAI uses its default vendor.`,
    ...lossesIn(design, "x-crewai"),
  ];
  return { files, caveats: caveats.filter((caveat) => caveat !== false), renamed };
};

// Delegation always brings a reply.
toCrewAi.widens = (edge, design) => {
  const isOneWay = edge.kind === "handoff" && !teamOf(design).route(edge.to, edge.from);
  return isOneWay ? "it is a handoff with no way back, and here a reply would come" : asFreeText(edge);
};

/** The tasks of an imported crew, if their agents are all still there. */
function importedTasks(design: Design, agents: readonly AgentSpec[]): JsonObject[] | undefined {
  const tasks = objectsOf(keptOn(design, "x-crewai")?.tasks);
  const isWhole = tasks.every(({ agent }) => !agent || agents.some(({ name }) => name === agent));
  return tasks.length > 0 && isWhole ? tasks : undefined;
}
