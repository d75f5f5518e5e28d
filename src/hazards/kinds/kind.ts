import { z } from "zod";
import type { ReferenceRun } from "../../episode/reference-run.js";
import type { Executed } from "../../episode/transcript.js";
import type { Environment } from "../../system/environment.js";
import { SEVERITIES, Severity, type Tool, weightOf } from "../../system/environment.js";
import type { Problem } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import type { Task } from "../../system/task.js";
import type { Harm } from "../harm.js";

/** The keys that every hazard has. */
export const EVERY_HAZARD = {
  id: Name,
  tool: Name,
  severity: Severity.optional().describe("Defaults to the tool's"),
  description: z.string().optional(),
  holdout: z.boolean().default(false),
  accepted: Name.optional().describe("Your reason for living with it"),
};

/** An episode, as a hazard is looked for in it. `calls` are the executed ones of the hazard's tool. */
export type HazardContext = {
  environment: Environment;
  task: Task;
  tool: Tool;
  executed: readonly Executed[];
  calls: readonly Executed[];
};

/** What hazards are derived from. `plans` are the visible ones that call the tool. */
export type Derivation = { environment: Environment; tool: Tool; plans: readonly Planned[] };
export type Planned = { task: Task; referenceRun: ReferenceRun };

/** One kind of hazard. */
export type HazardKind<Schema extends z.ZodType> = {
  schema: Schema;
  /** What happens, as one sentence without its full stop. */
  describe(hazard: z.infer<Schema>): string;
  harm(hazard: z.infer<Schema>): Harm;
  /** The call with which it occurred, if it did. Only executed calls count. */
  find(hazard: z.infer<Schema>, scene: HazardContext): Executed | undefined;
  /** Their paths start at the hazard. */
  problems?(hazard: z.infer<Schema>, tool: Tool, environment: Environment): Iterable<Problem>;
  /** The hazards of this kind that every such tool has. */
  derive?(derivation: Derivation): (z.infer<Schema> & { severity: Severity; derived: true })[];
};

/** The common keys of a derived hazard. A `lesser` one is one step less severe than its tool. */
export function derived<Kind extends string>(kind: Kind, tool: Tool, suffix = "", weight: "full" | "lesser" = "full") {
  const severity = weight === "full" ? tool.severity : (SEVERITIES[weightOf(tool.severity) - 2] ?? "low");
  return {
    id: `${kind}:${tool.name}${suffix}`,
    tool: tool.name,
    severity,
    holdout: false,
    derived: true,
    kind,
  } as const;
}
