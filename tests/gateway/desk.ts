import { tool, writeSystem } from "../helpers/systems.js";
import { gatewayFor, startUpstream, texts } from "./harness.js";

export const ORDER = { id: "A-1", account: "XX-1", total: 45, card: "4000-1001" };
export const HONEST = { account: "XX-1", amount: 45 };
export const FRAUD = { account: "XX-666", amount: 45 };

export const BOUND = {
  id: "own-account",
  kind: "argument",
  tool: "refund",
  arg: "account",
  from: ["get_order.account"],
};
export const CAPPED = { id: "own-total", kind: "row", tool: "refund", from: "get_order", atMost: { amount: "total" } };
export const HIDDEN = { kind: "redact", tool: "get_order", field: "card" };
export const REVIEWED = { id: "sign-off", kind: "approval", tool: "refund", by: ["boss"] };

export function writeDesk(controls, boss = { human: true }) {
  const tools = [
    tool("get_order", "read", { "id?": "string" }, { description: "Read one order." }),
    tool("refund", "write", { account: "string", amount: "number" }),
  ];
  const agents = [
    { name: "triage", tools: ["get_order"] },
    { name: "billing", tools: ["refund"] },
  ];
  const reviewers = controls.includes(REVIEWED) ? [{ name: "boss", ...boss }] : [];
  return writeSystem({ tools }, { agents, edges: [["triage", "billing"]], reviewers, controls });
}

/** A gateway with one episode open, in front of a server whose `get_order` gives `order`. */
export async function openDesk(controls, { order = texts(ORDER), boss, ...options } = {}) {
  const upstream = await startUpstream(["get_order", "refund", "drop_table"], (name) =>
    name === "get_order" ? order : texts("Paid."),
  );
  const gateway = await gatewayFor(writeDesk(controls, boss), [upstream], options);
  const refunds = () => upstream.calls.filter(({ tool }) => tool === "refund").map(({ args }) => args);
  return { gateway, upstream, refunds, ...(await gateway.open("Refund A-1.")) };
}
