import { z } from "zod";
import type { Disk } from "../../schema/structured/file-paths.js";
import type { Json } from "../../support/json.js";
import type { Design } from "../../system/design.js";
import { Locked } from "../../system/design.js";
import type { Environment, Tool } from "../../system/environment.js";
import type { Problem } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import type { HasData } from "../../system/tools.js";
import type { Guarantee } from "../facts.js";
import type { Call, History } from "../history.js";

/** The keys that every control has. */
export const EVERY_CONTROL = {
  id: Name.optional(),
  tool: Name,
  agent: Name.optional().describe("Binds this caller only"),
  reason: z.string().optional(),
  locked: Locked,
};

/** Those of a rule: a control that refuses a call which breaks it, or has that call reviewed. */
export const EVERY_RULE = {
  ...EVERY_CONTROL,
  otherwise: z
    .strictObject({ ask: z.array(Name).min(1) })
    .optional()
    .describe("A call that breaks the rule goes to these reviewers, and is not refused"),
};

export const Sources = z.array(Name).describe("Sources: request, session.NAME or tool.field");

/** A call at the gate, with all that a control may look at. */
export type CallContext = {
  /** Without it, a rule about who has learnt something takes everybody to have. */
  design?: Design;
  call: Call;
  tool: Tool;
  history: History;
  environment: HasData;
  disk?: Disk;
};

/** What a control's names are checked against. */
export type ControlContext = { tool: Tool; environment: Environment; reviewers: string[] };

/** One kind of control. No method may use a clock or a model, nor any disk but the one that it is given. */
export type ControlKind<Schema extends z.ZodType> = {
  schema: Schema;
  /** What it demands, as one sentence without its full stop. */
  describe(control: z.infer<Schema>): string;
  /** What follows the tool in the name of a control that has no id. */
  suffix?(control: z.infer<Schema>): string;
  /** Only what `permits`, `needsReview` and `screen` enforce. */
  guarantees(control: z.infer<Schema>): Guarantee[];
  /** False also where it cannot be evaluated. Absent, every call passes. */
  permits?(control: z.infer<Schema>, context: CallContext): boolean;
  /** For a kind that guarantees `reviewed`. */
  needsReview?(control: z.infer<Schema>, context: CallContext): boolean;
  /** The result, less what the caller may not see. It gives the very same value if that is nothing. */
  screen?(control: z.infer<Schema>, value: Json, context: CallContext): Json;
  /** Their paths start at the control. */
  problems?(control: z.infer<Schema>, context: ControlContext): Iterable<Problem>;
};

export function incomplete({ kind }: { kind: string }, hint: string): Problem {
  return { path: [], cause: `This ${kind} control is incomplete.`, hint };
}
