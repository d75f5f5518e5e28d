import { z } from "zod";
import type { Control } from "../policy/kinds/all.js";
import { perObject } from "../support/collections.js";
import { AnyJson, Name } from "./names.js";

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

/** A design but for its controls, whose kinds are defined in policy/. */
export const DesignBase = z.strictObject({
  format: z.literal(1),
  entry: Name,
  agents: z.array(AgentSpec).min(1),
  edges: z.array(z.tuple([Name, Name])).default([]),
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
export function sizeOf({ agents, reviewers, edges, controls }: Design): number {
  return agents.length + reviewers.length + edges.length + controls.length;
}

/** The same team with no control and no reviewer: what is possible in the environment, whatever the design allows. */
export const withoutDefences = perObject((design: Design): Design => ({ ...design, reviewers: [], controls: [] }));
