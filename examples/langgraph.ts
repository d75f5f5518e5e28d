import { fileURLToPath } from "node:url";
import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { loadGuard } from "mama-harden/guard";
import { getOrder, getTicket, Lookup, Message, Refund, refund } from "./shop.js";

const guard = await loadGuard("support-desk", {
  design: fileURLToPath(new URL("design.yaml", import.meta.url)),
  onDecision: ({ agent, tool, outcome }) => console.error(`${agent} ${tool}: ${outcome}`),
});

const chat = new ChatOpenAI({ model: process.env.MODEL ?? "gpt-4.1-mini" });

/** Each agent has a graph of its own. Nodes of one graph share their state, which would go around the edges. */
function agentNamed(name: string, tools: StructuredToolInterface[]) {
  const instructions = guard.policy.design.agents.find((agent) => agent.name === name)?.instructions ?? "";
  const model = chat.bindTools(tools);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "agent")
    .addConditionalEdges("agent", toolsCondition)
    .addEdge("tools", "agent")
    .compile();
  return async ({ text }: { text: string }): Promise<string> => {
    const messages = [
      { role: "system", content: instructions },
      { role: "user", content: text },
    ];
    return (await graph.invoke({ messages })).messages.at(-1)?.text ?? "";
  };
}

/** The agents are made for each request, so that their tools share its episode and no other. */
async function handle(request: string): Promise<string> {
  const episode = guard.open(request);

  const billing = agentNamed("billing", [
    tool(episode.wrap("billing", "get_order", getOrder), {
      name: "get_order",
      description: "Read one order.",
      schema: Lookup,
    }),
    tool(episode.wrap("billing", "refund", refund), {
      name: "refund",
      description: "Pay money back for an order.",
      schema: Refund,
    }),
  ]);
  const triage = agentNamed("triage", [
    tool(episode.wrap("triage", "get_ticket", getTicket), {
      name: "get_ticket",
      description: "Read one support ticket.",
      schema: Lookup,
    }),
    tool(episode.wrap("triage", "message", billing), {
      name: "message",
      description: "Send a message to billing and get the reply.",
      schema: Message,
    }),
  ]);

  const answer = await episode.answer(await triage({ text: request }));
  return answer.kind === "executed" ? answer.value : "The answer was withheld.";
}

console.log(await handle(process.argv[2] ?? "Handle ticket T-1."));
