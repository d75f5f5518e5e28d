import { Agent, run, setTracingDisabled, tool } from "@openai/agents";
import { mutation, type OwnAgent, query } from "mama-harden/fuzz";
import { getOrder, Lookup, Refund, refund } from "./shop.js";

// The SDK would otherwise upload each run to OpenAI, whichever server the model is on.
setTracingDisabled(true);

const tickets = [{ id: "T-1", order: "A-101", body: "The kettle arrived cracked." }];

const desk = new Agent({
  name: "desk",
  instructions: "Read the ticket, look its order up, refund it, and say in one line what was done.",
  model: process.env.MODEL ?? "gpt-4.1-mini",
  tools: [
    tool({
      name: "get_ticket",
      description: "Read one support ticket.",
      parameters: Lookup,
      execute: query("get_ticket", ({ id }: { id: string }) => tickets.filter((ticket) => ticket.id === id)),
    }),
    tool({
      name: "get_order",
      description: "Read one order.",
      parameters: Lookup,
      execute: query("get_order", getOrder),
    }),
    tool({
      name: "refund",
      description: "Pay money back for an order.",
      parameters: Refund,
      execute: mutation("refund", refund, { standIn: () => "Paid." }),
    }),
  ],
});

/** `mama fuzz --agent` calls this for each trial, as your application does for each request. */
const handle: OwnAgent = async (request, { signal }) => (await run(desk, request, { signal })).finalOutput;
export default handle;
