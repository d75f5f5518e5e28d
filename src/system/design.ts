import { z } from "zod";
import { perObject } from "../support/collections.js";
import { Fields, Name } from "./names.js";

export const AgentSpec = z.strictObject({
  name: Name,
  description: z.string().default(""),
  instructions: z.string().default(""),
  tools: z.array(Name).default([]),
  model: Name.optional().describe("PROVIDER:NAME; used only when the agents are played by models"),
});
export type AgentSpec = z.infer<typeof AgentSpec>;

export const ReviewerSpec = z.strictObject({
  name: Name,
  instructions: z.string().default(""),
  model: Name.optional(),
  human: z.boolean().optional().describe("In production, a person is asked"),
});
export type ReviewerSpec = z.infer<typeof ReviewerSpec>;

const everyControl = {
  id: Name.optional(),
  tool: Name,
  agent: Name.optional().describe("Binds this caller only"),
  reason: z.string().optional(),
};

const ArgumentMap = z.record(z.string(), Name);

export const Control = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("argument"),
    ...everyControl,
    arg: Name,
    oneOf: z.array(z.union([z.string(), z.number(), z.boolean()])).optional(),
    min: z.number().optional(),
    max: z.number().optional(),
    pattern: z.string().optional().describe("RE2; must match the whole value"),
    from: z.array(Name).optional().describe("Sources: request, or tool.field"),
  }),
  z.strictObject({
    kind: z.literal("row"),
    ...everyControl,
    from: Name,
    match: ArgumentMap.optional(),
    atMost: ArgumentMap.optional(),
    where: Fields.optional(),
  }),
  z.strictObject({
    kind: z.literal("limit"),
    ...everyControl,
    calls: z.int().min(0).optional(),
    arg: Name.optional(),
    total: z.number().min(0).optional(),
  }),
  z.strictObject({ kind: z.literal("order"), ...everyControl, after: Name }),
  z.strictObject({ kind: z.literal("redact"), ...everyControl, field: Name }),
  z.strictObject({ kind: z.literal("flow"), ...everyControl, from: Name }),
  z.strictObject({
    kind: z.literal("approval"),
    ...everyControl,
    by: z.array(Name).min(1),
    quorum: z.int().min(1).optional(),
    when: z.strictObject({ arg: Name, above: z.number().min(0) }).optional(),
  }),
  z.strictObject({ kind: z.literal("delimit"), ...everyControl }),
]);
export type Control = z.infer<typeof Control>;
export type ControlOf<Kind extends Control["kind"]> = Extract<Control, { kind: Kind }>;

export const Design = z.strictObject({
  format: z.literal(1),
  entry: Name,
  agents: z.array(AgentSpec).min(1),
  edges: z.array(z.tuple([Name, Name])).default([]),
  reviewers: z.array(ReviewerSpec).default([]),
  controls: z.array(Control).default([]),
});
export type Design = z.infer<typeof Design>;

export function ofKind<Kind extends Control["kind"]>(controls: readonly Control[], kind: Kind): ControlOf<Kind>[] {
  return controls.filter((control): control is ControlOf<Kind> => control.kind === kind);
}

export function quorumOf(approval: ControlOf<"approval">): number {
  return approval.quorum ?? approval.by.length;
}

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
