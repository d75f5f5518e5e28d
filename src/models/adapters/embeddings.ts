import OpenAI from "openai";
import { z } from "zod";
import { NO_USAGE, type Reply } from "../model.js";
import type { Adapter, Connection, Unusable } from "./adapter.js";
import { Tokens } from "./raw.js";
import { clientOptions, receive } from "./transport.js";

const Body = z.object({
  data: z.array(z.object({ index: z.number().nullish(), embedding: z.array(z.number()).min(1) })),
  usage: z.object({ prompt_tokens: Tokens, total_tokens: Tokens }).nullish(),
});

/** OpenAI's Embeddings API, which Ollama and most compatible servers speak too. Each message is one text. */
export function connect(connection: Connection): Adapter {
  const { organization = null, project = null } = connection.endpoint;
  const client = new OpenAI({ ...clientOptions(connection), adminAPIKey: null, organization, project });
  return async ({ messages }, signal) => {
    // An empty text would fail its whole batch.
    const input = messages.map(({ text }) => text || " ");
    // Left to itself the SDK asks for base64, which many servers ignore or reject.
    const call = client.embeddings.create({ model: connection.modelId, input, encoding_format: "float" }, { signal });
    return decode(await receive(call, Body), input.length);
  };
}

function decode(body: z.infer<typeof Body>, texts: number): Reply | Unusable {
  const usage = { ...NO_USAGE, inputTokens: body.usage?.prompt_tokens || body.usage?.total_tokens || 0 };
  const unusable = (cause: string): Unusable => ({ stop: "unusable", cause, retry: true, usage });
  if (body.data.length !== texts) return unusable(`the response has ${body.data.length} vectors for ${texts} texts`);

  // A server that encodes JSON as Go does leaves out an index of 0.
  const isNumbered = body.data.some(({ index }) => index);
  const byText = new Map(
    body.data.map(({ index, embedding }, place) => [isNumbered ? (index ?? 0) : place, embedding]),
  );
  const vectors = body.data.map((_, place) => byText.get(place));
  if (!vectors.every((vector) => vector !== undefined))
    return unusable("the response's indexes do not match the texts");
  return { stop: "done", text: "", calls: [], vectors, usage };
}
