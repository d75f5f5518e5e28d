import { unique } from "../../support/collections.js";
import { type JsonObject, objectOf } from "../../support/json.js";
import { listOf } from "../../support/text.js";
import type { AgentSpec } from "../../system/design.js";
import { toolNamed } from "../../system/tools.js";
import { textsOf } from "../import/loose.js";
import { caveatsOn, component, ENDING_WORD, endingOf, selectorOf, shapeOf } from "./autogen-team.js";
import { plainSchemaOf } from "./autogen-tools.js";
import { asFreeText } from "./export-team.js";
import { asJsonFile, type ExportFormat, GATEWAY_URL, modelOf } from "./format.js";
import { keptOn, lossesIn } from "./kept.js";
import { asIdentifier, namer, PYTHON_KEYWORDS } from "./names.js";

const DEFAULT_MODEL = "gpt-4o";
const CALLS_PER_TURN = 10;
const SERVER = {
  type: "StreamableHttpServerParams",
  url: GATEWAY_URL,
  headers: { Authorization: "Bearer AGENT_TOKEN" },
};

export const toAutoGen: ExportFormat = ({ environment, design, agents }) => {
  // A handoff to "user" would stop the team and ask a person.
  const ofAgents = namer(asIdentifier, ["user", ...PYTHON_KEYWORDS]);
  const idOf = (name: string) => ofAgents.nameFor("agent", name);
  const ofTools = namer(
    asIdentifier,
    agents.map(({ name }) => `transfer_to_${idOf(name)}`),
  );
  const imported = keptOn(design, "x-autogen");
  const shape = shapeOf(design, agents);
  const { isAsImported, chat } = shape;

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
    const kept = keptOn(agent, "x-autogen");
    const named = { name: idOf(agent.name), description: agent.description };
    if (kept?.person) return component("agent", "autogen_agentchat.agents.UserProxyAgent", named);
    const { model_client: client, ...keys } = objectOf(kept?.keys);
    const before = isAsImported && kept?.handoffs ? textsOf(kept.handoffs) : undefined;
    // An import links an agent that nobody hands over to, since a design would take it never to run.
    const isAllowed = (name: string) =>
      !before || before.includes(name) || !agents.some((one) => one.name === name && keptOn(one, "x-autogen"));
    const targets = unique(shape.heirsOf(agent.name)).filter(isAllowed).map(idOf);
    const endsChat = chat !== undefined && !isAsImported && agent.name === design.entry;
    const config = {
      // Otherwise a member's turn ends with its first call, whose whole result is posted.
      ...(chat !== undefined && !kept
        ? { reflect_on_tool_use: true, max_tool_iterations: CALLS_PER_TURN }
        : { reflect_on_tool_use: false }),
      tool_call_summary_format: "{result}",
      ...keys,
      ...named,
      system_message: endsChat
        ? `${agent.instructions}\n\nEnd your answer to the user with ${ENDING_WORD}.`.trim()
        : agent.instructions,
      model_client: client && !agent.model ? client : clientOf(agent),
      workbench: [workbenchOf(agent)],
      handoffs: [...targets, ...(before?.includes("user") ? ["user"] : [])].map((target) => ({ target })),
      metadata: { mama_agent: agent.name },
    };
    return component("agent", "autogen_agentchat.agents.AssistantAgent", config, 2);
  }

  const { termination_condition: ending, max_turns: turns, ...keys } = objectOf(imported?.keys);
  const selector = shape.team === "SelectorGroupChat" && agents[0] ? selectorOf(clientOf(agents[0])) : {};
  const team = component("team", `autogen_agentchat.teams.${shape.team}`, {
    ...selector,
    ...(isAsImported && keys),
    participants: shape.members.map(participantOf),
    termination_condition: (isAsImported && ending) || endingOf(design, shape, idOf),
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
    ...caveatsOn(design, shape),
    idsWith(undefined) && `The design names no model for ${idsWith(undefined)}, so OpenAI's ${DEFAULT_MODEL} is set.`,
    idsWith("compatible") && `Set base_url and api_key for ${idsWith("compatible")}.`,
    ...lossesIn(design, "x-autogen"),
  ];
  return {
    files: [asJsonFile("team.json", team)],
    caveats: caveats.filter(Boolean),
    renamed: [...ofAgents.renamed, ...ofTools.renamed],
  };
};

toAutoGen.widens = asFreeText;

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
  const server: JsonObject =
    provider === "openai" ? {} : { base_url: "http://set-your-server.invalid/v1", api_key: "unset" };
  return component("model", "autogen_ext.models.openai.OpenAIChatCompletionClient", {
    ...config,
    ...server,
    parallel_tool_calls: false,
  });
}
