import { listOf } from "../support/text.js";
import type { Edge } from "../system/design.js";
import type { Change } from "../system/patch.js";
import { describeControl } from "./controls.js";

export function describeChange(change: Change): string {
  switch (change.op) {
    case "add-agent":
      return `${change.name} joins as an agent${change.tools.length > 0 ? `, with ${listOf(change.tools)}` : ""}`;
    case "remove-agent":
    case "remove-reviewer":
      return `${change.name} is removed`;
    case "add-reviewer":
      return `"${change.name}" joins, to review calls`;
    case "rewrite-instructions":
      return `${change.name} has new instructions`;
    case "add-edge":
      return describeEdge(change);
    case "remove-chat":
      return `the chat ${change.name} is closed`;
    case "remove-edge":
      return `${change.from} cannot message ${change.to}`;
    case "grant-tool":
      return `${change.agent} gets ${change.tool}`;
    case "revoke-tool":
      return `${change.agent} loses ${change.tool}`;
    case "move-tool":
      return `${change.tool} moves from ${change.from} to ${change.to}`;
    case "add-control":
      return describeControl(change.control);
    case "remove-control":
      return `dropped: ${describeControl(change.control)}`;
  }
}

export function describeEdge({ from, to, kind, sends, returns }: Edge): string {
  const typed = [
    sends && `the message must fit ${JSON.stringify(sends)}`,
    returns && `the reply must fit ${JSON.stringify(returns)}`,
  ];
  const way = kind === "handoff" ? `${from} can hand the conversation to ${to}` : `${from} can message ${to}`;
  return [way, ...typed.filter(Boolean)].join(", and ");
}
