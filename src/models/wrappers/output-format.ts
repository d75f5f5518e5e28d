import { digest } from "../../support/seeds.js";
import type { Send } from "../adapters/adapter.js";
import type { Protocol } from "../endpoint.js";
import { Fault } from "../fault.js";
import { nativeSchema } from "../schemas/native-schema.js";
import { toWireName } from "./wire-tools.js";

const ABOUT_FORMAT = /response_format|output_config|text\.format|schema|grammar|structured output|guided/i;
const ABOUT_THIS_SCHEMA = /invalid (json )?schema|format\.schema|grammar|too (complex|large|many)|conversion|compil/i;
const REJECTIONS = [400, 422, 500, 501];

/** Asks for `output` in words, which every server passes on, and in the protocol's JSON mode wherever that is taken. */
export function withOutputFormat(send: Send, protocol: Protocol, onRetry: (cause: string) => void): Send {
  const rejectedSchemas = new Set<string>();
  let hasJsonMode = true;

  return async (request, signal) => {
    const { output } = request;
    if (!output) return send(request, signal);
    const shape = `Answer with one JSON object and nothing else. It must fit this JSON Schema:\n${JSON.stringify(output.schema)}`;
    const inWords = output.explained ? request : { ...request, system: `${request.system}\n\n${shape}`.trimStart() };
    // The name is the title too, since Messages has no other place for it.
    const name = toWireName(output.name);
    const id = digest(output.schema);
    const native = hasJsonMode && !rejectedSchemas.has(id) && nativeSchema({ ...output.schema, title: name }, protocol);
    if (!native) return send(inWords, signal);

    try {
      return await send({ ...inWords, format: { name, ...native } }, signal);
    } catch (error) {
      if (!rejectsFormat(error)) throw error;
      onRetry(`asking in words, since the server rejects the JSON format (${error.detail})`);
      const reply = await send(inWords, signal);
      // Only a success shows that the format was to blame.
      if (ABOUT_THIS_SCHEMA.test(error.detail)) rejectedSchemas.add(id);
      else hasJsonMode = false;
      return reply;
    }
  };
}

function rejectsFormat(error: unknown): error is Fault {
  return (
    error instanceof Fault && REJECTIONS.includes(error.particulars.status ?? 0) && ABOUT_FORMAT.test(error.detail)
  );
}
