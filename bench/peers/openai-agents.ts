import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import { type Client, playSideBySide } from "../cpu/client.js";
import { INSTRUCTIONS, PLAN, REQUEST, TOOLS } from "../cpu/episode.js";

setTracingDisabled(true);

export const client: Client = async (baseURL) => {
  const modelProvider = new OpenAIProvider({ baseURL, apiKey: "none", useResponses: false });
  const runner = new Runner({ modelProvider, tracingDisabled: true });
  const tools = TOOLS.map(({ name, description, parameters, returns }) =>
    tool({ name, description, parameters, execute: async () => JSON.stringify(returns) }),
  );
  const agent = new Agent({ name: "desk", model: "mock", instructions: INSTRUCTIONS, tools });
  return (episodes) => playSideBySide(episodes, () => runner.run(agent, REQUEST, { maxTurns: PLAN.length + 1 }));
};
