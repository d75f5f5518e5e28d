import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { type Client, playSideBySide } from "../cpu/client.js";
import { INSTRUCTIONS, REQUEST, TOOLS } from "../cpu/episode.js";

/** With no checkpointer. Only environment variables turn its tracing on, and the benchmark removes them. */
export const client: Client = async (baseURL) => {
  const tools = TOOLS.map(({ name, description, parameters, returns }) =>
    tool(async () => JSON.stringify(returns), { name, description, schema: parameters }),
  );
  const chat = new ChatOpenAI({ model: "mock", apiKey: "none", maxRetries: 0, configuration: { baseURL } });
  const model = chat.bindTools(tools);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", toolsCondition)
    .addEdge("tools", "agent")
    .compile();
  const messages = [
    { role: "system", content: INSTRUCTIONS },
    { role: "user", content: REQUEST },
  ];
  return (episodes) => playSideBySide(episodes, () => graph.invoke({ messages }));
};
