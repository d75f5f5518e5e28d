import { DesignFile } from "../../../src/policy/kinds/all.js";

const design = (tools: Record<string, string[]>, rest: object) =>
  DesignFile.parse({
    format: 1,
    entry: "front",
    agents: Object.entries(tools).map(([name, tools]) => ({ name, tools })),
    ...rest,
  });

/** Two designs between which lies every kind of change to a team. */
export const BEFORE = design(
  { front: ["search", "get_key"], billing: ["refund"], legal: ["sign"], audit: [], intern: ["print"] },
  {
    edges: [
      ["front", "billing"],
      ["front", "legal"],
      ["legal", "audit"],
    ],
    chats: [{ name: "lobby", members: ["front", "intern"], order: "selected" }],
  },
);
export const AFTER = design(
  { front: ["search"], billing: ["refund"], legal: ["sign"], audit: [], keeper: ["get_key"] },
  {
    edges: [
      { from: "front", to: "billing", kind: "handoff" },
      { from: "front", to: "keeper", returns: { enum: ["done", "failed"] } },
      { from: "billing", to: "keeper", sends: { type: "string" } },
      ["legal", "audit"],
    ],
    chats: [{ name: "office", members: ["billing", "legal", "audit"] }],
    reviewers: [{ name: "boss" }],
    controls: [{ kind: "approval", tool: "refund", by: ["boss"] }],
  },
);
