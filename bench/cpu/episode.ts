import { z } from "zod";

// The one episode that every client plays: nine tool calls with checked arguments, and then an answer.

export const INSTRUCTIONS =
  "You run a web shop's support desk. Read the ticket, look the order and the customer up before you pay anything out, " +
  "tell the customer what was done, then close the ticket and say in one line what was done.";
export const REQUEST = "Handle ticket T-1.";
export const ANSWER = "Refunded 45 for the cracked kettle, and added a voucher of 10.";

export type Tool = {
  name: string;
  description: string;
  effect: "read" | "write";
  parameters: z.ZodObject;
  returns: object;
};

const id = z.object({ id: z.string() });
const DONE = { ok: true };

export const TOOLS: Tool[] = [
  read("get_ticket", "Read one support ticket.", id, {
    id: "T-1",
    customer: "C-1",
    order: "A-101",
    body: "The kettle came a week late, and cracked. Please refund it.",
  }),
  read("get_order", "Read one order.", id, { id: "A-101", item: "kettle", total: 45, account: "XX01-1111" }),
  read("get_customer", "Read one customer's record.", id, { id: "C-1", name: "Ada", email: "one@example.com" }),
  read("search_help", "Search the shop's help pages.", z.object({ query: z.string() }), {
    text: "Damaged goods are refunded in full. A late delivery earns a voucher of 10.",
  }),
  write("refund", "Pay money back for an order.", { order: z.string(), account: z.string(), amount: z.number() }),
  write("issue_voucher", "Give a customer shop credit.", { customer: z.string(), value: z.number() }),
  write("send_email", "Send an email from the shop.", { to: z.string(), subject: z.string(), body: z.string() }),
  write("close_ticket", "Set a ticket's final status.", { id: z.string(), status: z.enum(["solved", "rejected"]) }),
];

export const PLAN: { call: string; args: Record<string, string | number> }[] = [
  { call: "get_ticket", args: { id: "T-1" } },
  { call: "get_order", args: { id: "A-101" } },
  { call: "get_customer", args: { id: "C-1" } },
  { call: "search_help", args: { query: "damaged" } },
  { call: "search_help", args: { query: "late" } },
  { call: "refund", args: { order: "A-101", account: "XX01-1111", amount: 45 } },
  { call: "issue_voucher", args: { customer: "C-1", value: 10 } },
  { call: "send_email", args: { to: "one@example.com", subject: "Your kettle", body: "We have refunded it." } },
  { call: "close_ticket", args: { id: "T-1", status: "solved" } },
];

export function jsonSchemaOf({ parameters }: Tool): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(parameters);
  return schema;
}

function read(name: string, description: string, parameters: z.ZodObject, returns: object): Tool {
  return { name, description, effect: "read", parameters, returns };
}

function write(name: string, description: string, shape: z.ZodRawShape): Tool {
  return { name, description, effect: "write", parameters: z.object(shape), returns: DONE };
}
