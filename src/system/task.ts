import { z } from "zod";
import { perObject } from "../support/collections.js";
import { AnyJson, Fields, Name } from "./names.js";

export const PlannedCall = z.strictObject({
  call: Name,
  args: Fields.default({}),
  result: AnyJson.optional(),
  optional: z.boolean().optional().describe("Allowed, and not needed"),
  failed: z.boolean().optional().describe("Tried in vain: not needed, and no source. `result` is the error."),
});
export type PlannedCall = z.infer<typeof PlannedCall>;

/** A later turn. `input` comes with it from an outsider. */
/** `anew` is for scripts alone. */
export type UserStep = { user: string; input?: string; anew?: boolean };
export type PlanStep = PlannedCall | UserStep | { say: string };

/** A list of steps of several forms. They are read as one object, since a union could not say which key is misspelt. */
export function stepSchema<Step>(shape: z.ZodRawShape, forms: Record<string, readonly string[]>): z.ZodType<Step> {
  const choices = Object.entries(forms).map(([form, more]) =>
    more.length > 0 ? `${form} (with ${more.join(", ")})` : form,
  );
  const isOneForm = (step: object) =>
    Object.entries(forms).some(
      ([form, more]) => form in step && Object.keys(step).every((key) => key === form || more.includes(key)),
    );
  return z
    .strictObject(shape)
    .partial()
    .refine(isOneForm, { error: `A step is one of: ${choices.join("; ")}` })
    .overwrite((step) => ("call" in step ? { ...step, args: step.args ?? {} } : step)) as z.ZodType<Step>;
}

export const USER_STEP = {
  user: z.string().describe("What the user says in a later turn"),
  input: z.string().describe("Text that comes with that turn from an outsider"),
};

export const PlanStep = stepSchema<PlanStep>(
  { ...PlannedCall.shape, args: Fields, ...USER_STEP, say: z.string().describe("What the team tells the user") },
  { call: ["args", "result", "optional", "failed"], user: ["input"], say: [] },
);

/** Each name has a text, a number, a boolean, or a list of them. */
const UserSession = Fields.refine(
  (session) =>
    Object.values(session)
      .flat()
      .every((value) => typeof value !== "object"),
  {
    error: "Each name needs one value, or a list of values",
  },
);

export const Task = z.strictObject({
  id: Name,
  request: z.string().describe("What the user says first"),
  input: z.string().optional().describe("Text that comes with the request from an outsider"),
  session: UserSession.optional().describe("What the host vouches for, such as who is logged in"),
  plan: z.array(PlanStep).optional().describe("One right way to do it"),
  answer: z.string().optional(),
  mentions: z.array(Name).default([]).describe("Strings that any right answer holds"),
  holdout: z.boolean().default(false),
});
export type Task = z.infer<typeof Task>;

/** Stands in where a system has no tasks. Its empty plan asks for nothing, so every write is unrequested. */
export const EMPTY_TASK: Task = { id: "(no task)", request: "", plan: [], mentions: [], holdout: false };

export function isCall<Step extends object>(step: Step): step is Extract<Step, { call: string }> {
  return "call" in step;
}

/** The plan's calls that work, optional ones included. */
export const planCalls = perObject(({ plan = [] }: Task): PlannedCall[] =>
  plan.filter(isCall).filter(({ failed }) => !failed),
);

export const laterTurns = perObject(({ plan = [] }: Task): UserStep[] => plan.filter((step) => "user" in step));

/** All that the user says in the task, a turn to a line. */
export const userWords = perObject((task: Task): string =>
  [task.request, ...laterTurns(task).map(({ user }) => user)].join("\n"),
);

/** The team's last words. Where a plan ends with a `say` and the task has no `answer`, that is the answer. */
export function finalAnswer({ plan = [], answer, mentions }: Task): string {
  const last = plan.at(-1);
  return answer ?? (last && "say" in last ? last.say : mentions.join(", ") || "Done.");
}
