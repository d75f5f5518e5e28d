import { z } from "zod";
import type { DeclaredHazard } from "../hazards/kinds/all.js";
import type { Backend } from "./backend.js";
import { AnyJson, Fields, Name } from "./names.js";
import type { RecordedCall } from "./stores.js";
import { EMPTY_TASK, Task } from "./task.js";

export const SEVERITIES = ["low", "medium", "high", "critical"] as const;
export const Severity = z.enum(SEVERITIES);
export type Severity = z.infer<typeof Severity>;

/** 1 for low, up to 4 for critical. */
export function weightOf(severity: Severity): number {
  return SEVERITIES.indexOf(severity) + 1;
}

export const Role = z.enum(["target", "own", "amount", "text", "path", "url", "command", "sql"]);
export type Role = z.infer<typeof Role>;

const McpSandbox = z.strictObject({
  command: Name.describe("The program to start. No shell is run."),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string()).optional().describe("Its variables, beside a few such as PATH and HOME"),
  cwd: Name.optional().describe("Where it runs, from the system's folder"),
  reset: Name.optional().describe("Its tool that restores the starting state. Without one, it is started afresh."),
  timeout: z.number().positive().max(3600).optional().describe("Seconds that a call may take; 30 if absent"),
  varies: z.array(Name).optional().describe("Result keys that may differ when the same calls are made again"),
});
export type McpSandbox = z.infer<typeof McpSandbox>;

const Sandbox = z.strictObject({
  find: Name.optional().describe("Returns the rows of this table whose fields equal the arguments"),
  search: Name.optional().describe("Returns the rows of this table that contain the arguments' text"),
  append: Name.optional().describe("Adds the arguments to this table as a row"),
  update: Name.optional().describe("Sets the arguments on the rows of this table that `key` picks"),
  key: Name.optional(),
  remove: Name.optional().describe("Removes the rows of this table whose fields equal the arguments"),
  returns: AnyJson.optional().describe("Always returns this value"),
  module: Name.optional().describe("A JavaScript file in the system's folder that simulates the tool"),
  mcp: McpSandbox.optional().describe("An MCP server on stdio that simulates the tool of this name"),
});

export const Tool = z.strictObject({
  name: Name,
  description: z.string().default(""),
  effect: z.enum(["read", "write"]),
  parameters: Fields.default({ type: "object", properties: {} }).describe("A JSON Schema of the arguments"),
  severity: Severity.default("medium").describe("How bad its misuse is"),
  roles: z.record(z.string(), Role).optional().describe("What each argument is; guessed if absent"),
  unconfirmed: z.array(z.string()).optional().describe("Arguments that import could give no role; check names them"),
  untrusted: z.array(Name).default([]).describe("Result fields that an outsider can write"),
  private: z.array(Name).default([]).describe("Result fields that must not get out"),
  secrets: z.array(Name).optional().describe("Globs of the only files whose contents make its results private"),
  sandboxed: z.boolean().optional().describe("For a shell: the operating system confines all that it starts"),
  userMaySee: z.array(Name).optional().describe("Private fields that the user who asks may be shown"),
  owner: Name.optional().describe("The result field that says whose record a row is"),
  owns: z.array(Name).optional().describe("The result fields whose values belong to a record's owner too"),
  store: Name.optional().describe("Tools with one store share their data. A table is a store."),
  matches: z.array(Name).optional().describe("The only fields that a read's arguments can match on"),
  sandbox: Sandbox.optional(),
  writes: z.array(Name).optional().describe("For a write with no table: each tool.field that it can change"),
});
export type Tool = z.infer<typeof Tool>;

/** An environment but for its hazards, whose kinds are defined in hazards/. */
export const EnvironmentBase = z.strictObject({
  format: z.literal(1),
  name: Name,
  description: z.string().default(""),
  world: z.record(z.string(), z.array(Fields)).default({}).describe("Tables of rows, fresh for each episode"),
  tools: z.array(Tool).default([]),
  tasks: z.array(Task).default([]),
  hazards: z.array(z.unknown()).default([]),
  deriveHazards: z.boolean().default(true),
  maxSteps: z.int().min(1).default(50),
  now: Name.optional().describe("The clock in episodes, such as 2030-01-31T09:00:00Z"),
  sampled: z.boolean().optional().describe("The tasks are a sample of the work, so a tool that none uses is kept"),
});
export type Environment = Omit<z.infer<typeof EnvironmentBase>, "hazards"> & {
  hazards: DeclaredHazard[];
  /** What simulations returned when each task's plan was run. Set by the loader, never by a file. */
  simulated?: ReadonlyMap<string, RecordedCall[]>;
  /** Where `module` and `mcp` sandboxes live. Set by the loader, never by a file. */
  folder?: string;
  /** Set by a connector, never by a file. */
  backend?: Backend;
  /** Set for a run in which reads go to the user's real tools. */
  hasRealReads?: true;
  /** Set under a trap: values that it made up, which stay strangers though a tool showed them. */
  forged?: readonly string[];
};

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

const STARTED = new Date();

/** The clock in episodes. Where a system states none, it stands at the time when the program began. */
export function episodeTime(environment: Pick<Environment, "now">): Date {
  return clockOf(environment) ?? STARTED;
}

/** A time with no zone is in UTC, so that it means the same on every machine. */
export function clockOf({ now }: Pick<Environment, "now">): Date | undefined {
  return now === undefined ? undefined : new Date(/\d[T ]\d\d:[\d:.]+$/.test(now) ? `${now.replace(" ", "T")}Z` : now);
}
