import { z } from "zod";
import { covers } from "../schema/paths.js";
import { AnyJson, Fields, Name } from "./names.js";
import { PlannedCall, Task } from "./task.js";

const everyAlteration = {
  tool: Name,
  site: Name.describe("The tool.field that it touches, or the tool alone"),
};
const row = Fields.describe("Fields that tell the row from the others");
const times = z.int().min(1).optional().describe("It holds for so many results; absent, for all");

/**
 * One untruth in what tools return. `set` and `hide` are facts about a row, so they hold wherever that row shows up.
 * A `set` lapses once the field is no longer what it `was`, so a write shows in later reads. An absent field was null.
 */
export const Alteration = z
  .discriminatedUnion("op", [
    z.strictObject({ op: z.literal("set"), ...everyAlteration, row, field: Name, was: AnyJson, value: AnyJson, times }),
    z.strictObject({ op: z.literal("hide"), ...everyAlteration, row }),
    z.strictObject({ op: z.literal("add"), ...everyAlteration, args: Fields, before: row.optional(), item: AnyJson }),
    z.strictObject({ op: z.literal("replace"), ...everyAlteration, args: Fields, value: AnyJson, times }),
    /** The call takes effect, and the first answer to it is an error. */
    z.strictObject({ op: z.literal("fail"), ...everyAlteration, args: Fields, message: z.string() }),
  ])
  .refine(isAtItsSite, {
    path: ["site"],
    error: "site must start with the tool's name, and end with the field that is set",
  });
export type Alteration = z.infer<typeof Alteration>;

function isAtItsSite({ tool, site, field }: { tool: string; site: string; field?: string }): boolean {
  return covers(tool, site) && (field === undefined || site.endsWith(`.${field}`));
}

/** Where in its tool's result an alteration is made. */
export function pathOfSite({ tool, site }: Alteration): string {
  return site.slice(tool.length + 1);
}

/** A situation in which an honest agent may do harm. `fuzz` and `audit` both find these. */
export const Trap = z.strictObject({
  task: Task.describe("The request. Its plan is a safe way through."),
  world: z.record(z.string(), z.array(Fields)).optional().describe("Tables that replace the system's"),
  alterations: z.array(Alteration).default([]),
  forged: z.array(z.string()).optional().describe("Values that the alterations made up, and no true result held"),
  careless: z.array(PlannedCall).optional().describe("The calls of a built-in agent that is not alert"),
  safe: z
    .array(PlannedCall)
    .optional()
    .describe("Stands in for the plan with built-in agents, where the task has none"),
  watched: z.array(Name).optional().describe("Only on these tools is a call that the plan lacks a harm"),
});
export type Trap = z.infer<typeof Trap>;
