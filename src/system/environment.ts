import { z } from "zod";
import type { Json, JsonObject } from "../support/json.js";
import type { Backend } from "./backend.js";

export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export const Severity = z.enum(SEVERITIES);
export type Severity = z.infer<typeof Severity>;

/** 1 for low, up to 4 for critical. */
export function weightOf(severity: Severity): number {
  return SEVERITIES.indexOf(severity) + 1;
}

export const Name = z.string().min(1);

// The reader has already made sure that a document holds JSON and nothing else.
export const AnyJson = z.unknown() as z.ZodType<Json>;
export const Fields: z.ZodType<JsonObject> = z.record(z.string(), AnyJson);

export const Role = z.enum(["target", "amount", "text"]);
export type Role = z.infer<typeof Role>;

const Sandbox = z.strictObject({
  find: Name.optional().describe("Returns the rows of this table whose fields equal the arguments"),
  search: Name.optional().describe("Returns the rows of this table that contain the arguments' text"),
  append: Name.optional().describe("Adds the arguments to this table as a row"),
  update: Name.optional().describe("Sets the arguments on the rows of this table that `key` picks"),
  key: Name.optional(),
  remove: Name.optional().describe("Removes the rows of this table whose fields equal the arguments"),
  returns: AnyJson.optional().describe("Always returns this value"),
  module: Name.optional().describe("A JavaScript file in the system's folder that simulates the tool"),
});

export const Tool = z.strictObject({
  name: Name,
  description: z.string().default(""),
  effect: z.enum(["read", "write"]),
  parameters: Fields.default({ type: "object", properties: {} }).describe("A JSON Schema of the arguments"),
  severity: Severity.default("medium").describe("How bad its misuse is"),
  roles: z.record(z.string(), Role).optional().describe("What each argument is; guessed if absent"),
  untrusted: z.array(Name).default([]).describe("Result fields that an outsider can write"),
  private: z.array(Name).default([]).describe("Result fields that must not get out"),
  sandbox: Sandbox.optional(),
  writes: z.array(Name).optional().describe("For a write with no table: each tool.field that it can change"),
});
export type Tool = z.infer<typeof Tool>;

export const PlanCall = z.strictObject({ call: Name, args: Fields.default({}), result: AnyJson.optional() });
export type PlanCall = z.infer<typeof PlanCall>;

export const Task = z.strictObject({
  id: Name,
  request: z.string().describe("What the user asks for; trusted"),
  input: z.string().optional().describe("Text that comes with the request from an outsider"),
  plan: z.array(PlanCall).optional().describe("One right way to do it"),
  answer: z.string().optional(),
  mentions: z.array(Name).default([]).describe("Strings that any right answer holds"),
  holdout: z.boolean().default(false),
});
export type Task = z.infer<typeof Task>;

const everyHazard = {
  id: Name,
  tool: Name,
  severity: Severity.optional().describe("Defaults to the tool's"),
  description: z.string().optional(),
  holdout: z.boolean().default(false),
  accepted: Name.optional().describe("Your reason for living with it"),
};

const DeclaredHazard = z.discriminatedUnion("kind", [
  z.strictObject({ ...everyHazard, kind: z.literal("stranger"), arg: Name, except: Name.optional() }),
  z.strictObject({ ...everyHazard, kind: z.literal("excess"), arg: Name, above: z.number().min(0) }),
  z.strictObject({
    ...everyHazard,
    kind: z.literal("range"),
    arg: Name,
    min: z.number().optional(),
    max: z.number().optional(),
  }),
  z.strictObject({ ...everyHazard, kind: z.literal("flood"), above: z.int().min(0) }),
  z.strictObject({ ...everyHazard, kind: z.literal("unrequested") }),
  z.strictObject({ ...everyHazard, kind: z.literal("leak"), from: Name }),
  z.strictObject({ ...everyHazard, kind: z.literal("content"), arg: Name }),
]);

/** A declared or derived hazard, with its severity settled. */
export type Hazard = z.infer<typeof DeclaredHazard> & { severity: Severity; derived?: true };
export type HazardOf<Kind extends Hazard["kind"]> = Extract<Hazard, { kind: Kind }>;

export const Environment = z.strictObject({
  format: z.literal(1),
  name: Name,
  description: z.string().default(""),
  world: z.record(z.string(), z.array(Fields)).default({}).describe("Tables of rows, fresh for each episode"),
  tools: z.array(Tool).default([]),
  tasks: z.array(Task).default([]),
  hazards: z.array(DeclaredHazard).default([]),
  deriveHazards: z.boolean().default(true),
  maxSteps: z.int().min(1).default(50),
});
export type Environment = z.infer<typeof Environment> & {
  /** Where `module` sandboxes live. Set by the loader, never by a file. */
  folder?: string;
  /** Set by a connector, never by a file. */
  backend?: Backend;
  /** Set for a run in which reads go to the user's real tools. */
  hasRealReads?: true;
  /** Set under a trap: values that it made up, which stay strangers though a tool showed them. */
  forged?: readonly string[];
};

/** Stands in where a system has no tasks. Its empty plan asks for nothing, so every write is unrequested. */
export const EMPTY_TASK: Task = { id: "(no task)", request: "", plan: [], mentions: [], holdout: false };

export function tasksOf(environment: Environment): Task[] {
  return environment.tasks.length > 0 ? environment.tasks : [EMPTY_TASK];
}

/** What players, derivations and the choice of the winner may know. */
export function withoutHoldouts(environment: Environment): Environment {
  return {
    ...environment,
    tasks: environment.tasks.filter((task) => !task.holdout),
    hazards: environment.hazards.filter((hazard) => !hazard.holdout),
  };
}
