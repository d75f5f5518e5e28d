import { z } from "zod";
import { perObject } from "../support/collections.js";
import type { JsonObject } from "../support/json.js";
import { shorten } from "../support/text.js";
import { declines } from "./declines.js";
import { findJson } from "./find-json.js";
import type { CallOptions, Message, Model, Reply } from "./model.js";
import { opensReasoning, withoutReasoning } from "./reasoning.js";
import { typeText } from "./schemas/type-text.js";

export type ModelQuestion<T> = {
  system: string;
  user: string;
  name: string;
  schema: z.ZodType<T>;
  /** The schema that the model is given, when it differs from the one that parses. */
  shown?: z.ZodType;
  /** Spells the shape out as a type, which takes a fifth of the room of its JSON Schema. */
  isCompact?: boolean;
  /** Says what is wrong with a well-formed answer, in words for the model. */
  check?: (value: T) => string | undefined | Promise<string | undefined>;
  /** How many times a bad answer goes back with the reason. */
  repairs: number;
  /** Also takes the only JSON object amid prose. Not for a judge or a reviewer, whose prose may quote a forgery. */
  lenient?: boolean;
};

export type Asked<T> =
  | { kind: "answered"; value: T; repairs: number }
  | { kind: "refused"; text: string }
  | { kind: "invalid"; problem: string };

const MAX_PROBLEM_CHARS = 1000;
const MAX_ECHO_CHARS = 30_000;

/** Asks for one JSON object. Rejects as the model does. */
export async function ask<T>(model: Model, question: ModelQuestion<T>, call: CallOptions): Promise<Asked<T>> {
  const schema = toJsonSchema(question.shown ?? question.schema);
  const output = { name: question.name, schema, ...(question.isCompact && { explained: true }) };
  const shape = () =>
    `Answer with one JSON object and nothing else, of this type. Give every key.\n${typeText(schema)}`;
  const system = question.isCompact ? `${question.system}\n\n${shape()}` : question.system;
  const asked: Message = { role: "user", text: question.user };
  let messages: Message[] = [asked];
  for (let repairs = 0; ; repairs++) {
    const sample = repairs === 0 ? call.sample : `${call.sample}/repair-${repairs}`;
    const reply = await model({ system, messages, output }, { ...call, sample });
    const answer = await read(reply, question, repairs);
    if (answer.kind !== "invalid" || repairs >= question.repairs) return answer;
    // Only the last attempt goes back, so that repairs do not outgrow a small context.
    messages = [
      asked,
      { role: "assistant", text: echoOf(reply), calls: [] },
      { role: "user", text: `That answer cannot be used. ${answer.problem}\nAnswer again with one JSON object only.` },
    ];
  }
}

/** An answer goes back whole or not at all: a model that sees its JSON cut short takes that for the fault. */
function echoOf({ text, stop }: Reply): string {
  if (stop === "truncated" || text.length > MAX_ECHO_CHARS) return "(An answer that is too long to repeat here.)";
  return text || "(empty)";
}

async function read<T>(
  reply: Reply,
  { schema, check, lenient = false }: ModelQuestion<T>,
  repairs: number,
): Promise<Asked<T>> {
  const invalid = (problem: string): Asked<T> => ({ kind: "invalid", problem: shorten(problem, MAX_PROBLEM_CHARS) });
  // A closing tag alone may be quoted from a transcript, with a forgery after it. Only an adapter can expect one.
  const { text, unfinished } = opensReasoning(reply.text)
    ? withoutReasoning(reply.text)
    : { ...reply, unfinished: false };
  if (reply.stop === "refused" || declines(text)) return { kind: "refused", text };
  if (reply.stop === "truncated" || unfinished)
    return invalid("It was cut off at the token limit, so it must be shorter.");

  const found = findJson(text, { lenient });
  if (found.kind === "missing") return invalid(found.problem);
  const parsed = schema.safeParse(found.value);
  // A limit on text is there so that a grammar ends a rambling model's string. A wordy answer is still an answer.
  const isOnlyWordy = parsed.error?.issues.every((issue) => issue.code === "too_big" && issue.origin === "string");
  if (!parsed.success && !isOnlyWordy) return invalid(z.prettifyError(parsed.error));
  const value = parsed.success ? parsed.data : (found.value as T);
  const problem = await check?.(value);
  return problem === undefined ? { kind: "answered", value, repairs } : invalid(problem);
}

/** The model writes the schema's input. Zod leaves an input object open unless it is strict, and no vendor takes that. */
const toJsonSchema = perObject((schema: z.ZodType): JsonObject => {
  const { $schema: _dialect, ...converted } = z.toJSONSchema(schema, {
    io: "input",

    override: ({ jsonSchema }) => {
      if (jsonSchema.type === "object") jsonSchema.additionalProperties ??= false;
    },
  });
  return converted as JsonObject;
});
