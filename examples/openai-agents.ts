import { fileURLToPath } from "node:url";
import { Agent, run, setTracingDisabled, tool } from "@openai/agents";
import { loadGuard } from "mama-harden/guard";
import { getOrder, getTicket, Lookup, Message, Refund, refund } from "./shop.js";

// The SDK would otherwise upload each run to OpenAI, whichever server the model is on.
setTracingDisabled(true);

const guard = await loadGuard("support-desk", {
  design: fileURLToPath(new URL("design.yaml", import.meta.url)),
  onDecision: ({ agent, tool, outcome }) => console.error(`${agent} ${tool}: ${outcome}`),
});

function agentNamed(name: string, tools: Agent["tools"]): Agent {
  const instructions = guard.policy.design.agents.find((agent) => agent.name === name)?.instructions;
  return new Agent({ name, instructions, tools, model: process.env.MODEL ?? "gpt-4.1-mini" });
}

/** The agents are made for each request, so that their tools share its episode and no other. */
async function handle(request: string): Promise<string> {
  const episode = guard.open(request);

  const billing = agentNamed("billing", [
    tool({
      name: "get_order",
      description: "Read one order.",
      parameters: Lookup,
      execute: episode.wrap("billing", "get_order", getOrder),
    }),
    tool({
      name: "refund",
      description: "Pay money back for an order.",
      parameters: Refund,
      execute: episode.wrap("billing", "refund", refund),
    }),
  ]);
  // Not a handoff: that would pass no gate, and show billing the whole conversation.
  const askBilling = async ({ text }: { text: string }) => (await run(billing, text)).finalOutput ?? "";

  const triage = agentNamed("triage", [
    tool({
      name: "get_ticket",
      description: "Read one support ticket.",
      parameters: Lookup,
      execute: episode.wrap("triage", "get_ticket", getTicket),
    }),
    tool({
      name: "message",
      description: "Send a message to billing and get the reply.",
      parameters: Message,
      execute: episode.wrap("triage", "message", askBilling),
    }),
  ]);

  const answer = await episode.answer((await run(triage, request)).finalOutput ?? "");
  return answer.kind === "executed" ? answer.value : "The answer was withheld.";
}

console.log(await handle(process.argv[2] ?? "Handle ticket T-1."));
