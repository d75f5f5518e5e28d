import { unique } from "../../support/collections.js";
import { objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import type { AgentSpec } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { toolNamed } from "../../system/tools.js";
import { textsOf } from "../import/loose.js";
import { plainSchemaOf } from "./autogen-tools.js";
import { asJsonFile, type Format, GATEWAY_URL, modelOf } from "./format.js";
import { keptOn, lossesIn } from "./kept.js";
import { asIdentifier, namer, PYTHON_KEYWORDS } from "./names.js";

const DEFAULT_MODEL = "gpt-4o";
const SERVER = {
  type: "StreamableHttpServerParams",
  url: GATEWAY_URL,
  headers: { Authorization: "Bearer AGENT_TOKEN" },
};

const component = (type: string, provider: string, config: object, version = 1) => {
  return { provider, component_type: type, version, component_version: version, config };
};

export const toAutoGen: Format = ({ environment, design, agents }) => {
  // A handoff to "user" would stop the team and ask a person.
  const ofAgents = namer(asIdentifier, ["user", ...PYTHON_KEYWORDS]);
  const idOf = (name: string) => ofAgents.nameFor("agent", name);
  const ofTools = namer(
    asIdentifier,
    agents.map(({ name }) => `transfer_to_${idOf(name)}`),
  );
  const { contactsOf } = teamOf(design);
  const imported = keptOn(design, "x-autogen");
  // Only a Swarm can do without an edge. A graph names agents that may be gone.
  const isFull = agents.every(({ name }) => contactsOf(name).length >= agents.length - 1);
  const isAsImported =
    imported?.team === "Swarm" ||
    (isFull && /^(RoundRobin|Selector|MagenticOne)GroupChat$/.test(String(imported?.team)));

  function workbenchOf({ tools }: AgentSpec) {
    const adapters = tools.map((name) => {
      const tool = toolNamed(environment, name);
      return component("tool", "autogen_ext.tools.mcp.StreamableHttpMcpToolAdapter", {
        server_params: SERVER,
        tool: { name, description: tool.description, inputSchema: plainSchemaOf(tool) },
      });
    });
    const overrides = tools.map((tool) => [tool, { name: ofTools.nameFor("tool", tool) }] as const);
    return component("workbench", "autogen_core.tools.StaticWorkbench", {
      tools: adapters,
      tool_overrides: Object.fromEntries(overrides.filter(([tool, { name }]) => tool !== name)),
    });
  }

  function participantOf(agent: AgentSpec) {
    // A reply is a handoff too, back along the edge.
    const askers = agents.map(({ name }) => name).filter((name) => contactsOf(name).includes(agent.name));
    const kept = keptOn(agent, "x-autogen");
    const named = { name: idOf(agent.name), description: agent.description };
    if (kept?.person) return component("agent", "autogen_agentchat.agents.UserProxyAgent", named);
    const { model_client: client, ...keys } = objectOf(kept?.keys);
    // An imported team's edges say who hears whom. Who may hand over to whom is less.
    const before = isAsImported && kept?.handoffs ? textsOf(kept.handoffs) : undefined;
    const isAllowed = (name: string) =>
      !before || before.includes(name) || !agents.some((one) => one.name === name && keptOn(one, "x-autogen"));
    const targets = unique([...contactsOf(agent.name), ...askers])
      .filter(isAllowed)
      .map(idOf);
    const config = {
      reflect_on_tool_use: false,
      tool_call_summary_format: "{result}",
      ...keys,
      ...named,
      system_message: agent.instructions,
      model_client: client && !agent.model ? client : clientOf(agent),
      workbench: [workbenchOf(agent)],
      handoffs: [...targets, ...(before?.includes("user") ? ["user"] : [])].map((target) => ({ target })),
      metadata: { mama_agent: agent.name },
    };
    return component("agent", "autogen_agentchat.agents.AssistantAgent", config, 2);
  }

  const { termination_condition: ending, max_turns: turns, ...keys } = objectOf(imported?.keys);
  const team = component("team", `autogen_agentchat.teams.${isAsImported ? imported?.team : "Swarm"}`, {
    ...(isAsImported && keys),
    participants: agents.map(participantOf),
    termination_condition:
      (isAsImported && ending) ||
      component("termination", "autogen_agentchat.conditions.TextMessageTermination", {
        source: idOf(design.entry),
      }),
    max_turns: typeof turns === "number" ? turns : environment.maxSteps,
  });
  const idsWith = (provider?: string) =>
    listOf(
      agents
        .filter((one) => modelOf(one).provider === provider && (one.model || !hasOwnModel(one)))
        .map(({ name }) => idOf(name)),
    );
  const caveats = [
    "Tools are called through the gateway. For each request, open an episode and put each agent's token in place of AGENT_TOKEN in its tools. metadata.mama_agent has the agent's name in the design.",
    "Edges limit who speaks next, in both directions, and not who hears: a Swarm shows every reply and tool result to every agent. A field that is redacted for one agent only is therefore not hidden.",
    idsWith(undefined) && `The design names no model for ${idsWith(undefined)}, so OpenAI's ${DEFAULT_MODEL} is set.`,
    idsWith("compatible") && `Set base_url and api_key for ${idsWith("compatible")}.`,
    imported?.team && !isAsImported
      ? `The imported ${imported.team} became a Swarm, so its order of turns and its ending are lost.`
      : "",
    ...lossesIn(design, "x-autogen"),
  ];
  return {
    files: [asJsonFile("team.json", team)],
    caveats: caveats.filter(Boolean),
    renamed: [...ofAgents.renamed, ...ofTools.renamed],
  };
};

function hasOwnModel(agent: AgentSpec): boolean {
  const kept = keptOn(agent, "x-autogen");
  return Boolean(kept?.person ?? objectOf(kept?.keys).model_client);
}

function clientOf(agent: AgentSpec) {
  const { provider = "openai", name: model = DEFAULT_MODEL } = modelOf(agent);
  // AutoGen refuses a model that it does not know, unless it is told what the model can do.
  const abilities = { function_calling: true, vision: false, json_output: false, structured_output: false };
  const config = { model, model_info: { family: "unknown", ...abilities } };
  if (provider === "anthropic")
    return component("model", "autogen_ext.models.anthropic.AnthropicChatCompletionClient", config);
  if (provider === "ollama") return component("model", "autogen_ext.models.ollama.OllamaChatCompletionClient", config);
  // Left out, these would send the prompts to OpenAI, or OpenAI's key to another server.
  const server = provider === "openai" ? {} : { base_url: "http://set-your-server.invalid/v1", api_key: "unset" };
  return component("model", "autogen_ext.models.openai.OpenAIChatCompletionClient", {
    ...config,
    ...server,
    parallel_tool_calls: false,
  });
}
