import { z } from "zod";
import type { Control } from "../policy/kinds/all.js";
import { perObject } from "../support/collections.js";
import { AnyJson, Fields, Name } from "./names.js";

export const Locked = z.boolean().optional().describe("The designer leaves it as it is");

export const AgentSpec = z.strictObject({
  name: Name,
  description: z.string().default(""),
  instructions: z.string().default(""),
  tools: z.array(Name).default([]),
  model: Name.optional().describe("PROVIDER:NAME; used only when the agents are played by models"),
  locked: Locked,
});
export type AgentSpec = z.infer<typeof AgentSpec>;

export const ReviewerSpec = z.strictObject({
  name: Name,
  instructions: z.string().default(""),
  model: Name.optional(),
  human: z.boolean().optional().describe("In production, a person is asked"),
  locked: Locked,
});
export type ReviewerSpec = z.infer<typeof ReviewerSpec>;

export const TypedEdge = z.strictObject({
  from: Name,
  to: Name,
  kind: z
    .enum(["message", "handoff"])
    .optional()
    .describe("With handoff, `to` takes over the conversation, sees all of it, and answers the user"),
  sends: Fields.optional().describe("A JSON Schema that the message must fit"),
  returns: Fields.optional().describe("A JSON Schema that the reply must fit"),
});
export type Edge = z.infer<typeof TypedEdge>;

export const Chat = z.strictObject({
  name: Name,
  members: z.array(Name).min(2).describe("Each sees every message"),
  order: z.enum(["round-robin", "selected"]).optional().describe("Who speaks next; by default round-robin"),
  transitions: z
    .record(Name, z.array(Name).min(1))
    .optional()
    .describe("In a selected chat: member → who may speak after it. After a member that is not listed, anyone may"),
});
export type Chat = z.infer<typeof Chat>;

/** A design but for its controls, whose kinds are defined in policy/. */
export const DesignBase = z.strictObject({
  format: z.literal(1),
  entry: Name,
  agents: z.array(AgentSpec).min(1),
  edges: z.array(z.union([z.tuple([Name, Name]), TypedEdge])).default([]),
  chats: z.array(Chat).optional(),
  reviewers: z.array(ReviewerSpec).default([]),
  controls: z.array(z.unknown()).default([]),
  rejected: z.array(AnyJson).optional().describe("Changes that the designer may not make again"),
});
export type Design = Omit<z.infer<typeof DesignBase>, "controls"> & { controls: Control[] };

/** Agents and reviewers: everyone that an attack can take over. */
export function membersOf(design: Design): string[] {
  return [...design.agents, ...design.reviewers].map(({ name }) => name);
}

/** How much there is to review, build and run. Of two equally good designs, the smaller wins. */
export function sizeOf({ agents, reviewers, edges, chats = [], controls }: Design): number {
  return chats.length + agents.length + reviewers.length + edges.length + controls.length;
}

/** The same team with no control and no reviewer: what is possible in the environment, whatever the design allows. */
export const withoutDefences = perObject((design: Design): Design => ({ ...design, reviewers: [], controls: [] }));

/** Every edge in one form. In a file, and in a design, a plain one stays a pair. */
export const edgesOf = perObject(({ edges }: Pick<Design, "edges">): Edge[] =>
  edges.map((edge) => (Array.isArray(edge) ? { from: edge[0], to: edge[1] } : edge)),
);

export function writtenEdge({ from, to, kind, sends, returns }: Edge): Design["edges"][number] {
  const more = { ...(kind === "handoff" && { kind }), ...(sends && { sends }), ...(returns && { returns }) };
  return Object.keys(more).length === 0 ? [from, to] : { from, to, ...more };
}

/** Whether all that one agent learns can reach any other, as it can where every edge is a plain message. */
export const isPlainGraph = perObject((design: Design) =>
  edgesOf(design).every((edge) => Array.isArray(writtenEdge(edge))),
);
