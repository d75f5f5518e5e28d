import { unique } from "../../support/collections.js";
import { listOf } from "../../support/text.js";
import type { AgentSpec } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { type Format, modelOf, quoted } from "./format.js";
import { asIdentifier, namer, PYTHON_KEYWORDS, YAML_WORDS } from "./names.js";

const TASK = "handle_request";
/** Agents, tasks and tools are all methods of one class. */
const CLASS_MEMBERS = [TASK, ..."agent agents agents_config crew task tasks tasks_config tool".split(" ")];

export const toCrewAi: Format = ({ design, agents }) => {
  const { nameFor, renamed } = namer(asIdentifier, [...CLASS_MEMBERS, ...PYTHON_KEYWORDS, ...YAML_WORDS]);

  function agentOf(agent: AgentSpec): string {
    const id = nameFor("agent", agent.name);
    const { provider, name } = modelOf(agent);
    return [
      `${id}:`,
      // A coworker is picked by its role, so no two may share one.
      `  role: ${id}`,
      `  goal: ${quoted(agent.description.trim() || "Do your part of the request.")}`,
      `  backstory: ${quoted(agent.instructions.trim() || "You are one of a team.")}`,
      `  tools: [${agent.tools.map((tool) => nameFor("tool", tool)).join(", ")}]`,
      `  allow_delegation: ${teamOf(design).contactsOf(agent.name).length > 0}`,
      // A compatible model's server is not in the design, and its prompts must not go to a vendor instead.
      ...(provider && provider !== "compatible" ? [`  llm: ${quoted(`${provider}/${name}`)}`] : []),
      "",
    ].join("\n");
  }

  const task = [
    `${TASK}:`,
    '  description: "{request}"',
    "  expected_output: The answer to the request.",
    `  agent: ${nameFor("agent", design.entry)}`,
    "",
  ];
  const files = [
    { path: "config/agents.yaml", text: agents.map(agentOf).join("\n") },
    { path: "config/tasks.yaml", text: task.join("\n") },
  ];
  const methods = unique(agents.flatMap(({ tools }) => tools)).map((tool) => nameFor("tool", tool));
  const placeholders = unique(
    agents.flatMap((one) => `${one.description} ${one.instructions}`.match(/\{[A-Za-z_][\w-]*\}/g) ?? []),
  );
  const unset = agents.filter((agent) => (modelOf(agent).provider ?? "compatible") === "compatible");
  const caveats = [
    `Your @CrewBase class needs an @agent method for each agent, and the @task method ${TASK}. Start it with kickoff(inputs={"request": ...}).`,
    methods.length > 0 &&
      `It also needs the @tool methods ${listOf(methods)}. Have each call the gateway with the token of the agent that holds it; where agents share a tool, pass each its own in Agent(tools=...).`,
    "Edges are not enforced: an agent that may delegate can reach every other agent.",
    placeholders.length > 0 &&
      `CrewAI fills ${listOf(placeholders)} in the agents' text from the inputs, and fails if one is missing.`,
    unset.length > 0 &&
      `Set llm for ${listOf(unset.map(({ name }) => nameFor("agent", name)))}, or CrewAI uses its default vendor.`,
  ];
  return { files, caveats: caveats.filter((caveat) => caveat !== false), renamed };
};
