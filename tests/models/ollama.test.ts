import fc from "fast-check";
import { expect, test } from "vitest";
import { mayBeCut } from "../../src/models/adapters/prompt-size.js";
import { connectModel } from "../../src/models/connect.js";
import type { Message, Prompt } from "../../src/models/model.js";
import { CALL, serve } from "./support.js";

const WINDOW = 2048;
const SENTENCE = "The customer wrote about order 1182, and wants it refunded. ";

/** Does what Ollama does: drops the oldest messages until the rest fit, then tokens, and counts what is left. */
function read(
  { system, messages }: { system: string; messages: { text: string }[] },
  charsPerToken = 4,
  halves = false,
) {
  const size = (text: string) => Math.ceil(text.length / charsPerToken) + 4;
  const from = (first: number) => messages.slice(first).reduce((all, { text }) => all + size(text), size(system));
  const first = messages.findIndex((_, index) => from(index) <= WINDOW);
  return { isCut: first !== 0, tokens: first >= 0 ? from(first) : halves ? WINDOW / 2 + 2 : WINDOW };
}

const talk = (...lengths: number[]): Prompt => ({
  system: "Be brief.",
  messages: lengths.map((length): Message => ({ role: "user", text: SENTENCE.repeat(length) })),
});

const RUNNING = {
  models: [
    { name: "other:latest", context_length: 1e6 },
    { name: "small:latest", context_length: WINDOW },
  ],
};

async function ollama(provider: string, bodies: Record<string, unknown>) {
  const asked: string[] = [];
  const paths = Object.entries(bodies).map(([path, body]) => [path, () => asked.push(path) && { status: 200, body }]);
  const { url } = await serve(
    (request) => ({
      status: 200,
      body: {
        system_fingerprint: "fp_ollama",
        choices: [{ message: { content: "Hi" }, finish_reason: "stop" }],
        usage: { prompt_tokens: read(request).tokens, completion_tokens: 1 },
      },
    }),
    { paths: Object.fromEntries(paths) },
  );
  return { model: await connectModel(`${provider}:small`, { baseUrl: `${url}/v1`, env: {} }), asked };
}

test.each(["ollama", "compatible"])("through %s, losing one short message fails the call", async (provider) => {
  const { model, asked } = await ollama(provider, { "/api/ps": RUNNING });
  expect((await model(talk(2, 25, 25, 25), CALL)).text).toBe("Hi");
  const long = talk(2, 45, 45, 44);
  expect(read(long)).toEqual({ isCut: true, tokens: 2029 });
  await expect(model(long, CALL)).rejects.toThrow(/2048 tokens; raise its context length/);
  expect(asked).toEqual(["/api/ps"]);
});

test("a server that does not list the length is asked for the model's own setting", async () => {
  const { model } = await ollama("ollama", {
    "/api/ps": { models: [] },
    "/api/show": { parameters: `stop    "x"\nnum_ctx    ${WINDOW}` },
  });
  await expect(model(talk(2, 45, 45, 44), CALL)).rejects.toThrow(/2048 tokens/);
});

test("no cut passes, whatever the conversation and the tokenizer", () => {
  const lengths = fc.array(fc.integer({ min: 1, max: 160 }), { minLength: 1, maxLength: 6 });
  const law = fc.property(lengths, fc.integer({ min: 2, max: 7 }), fc.boolean(), (sizes, charsPerToken, halves) => {
    const prompt = talk(...sizes);
    const { isCut, tokens } = read(prompt, charsPerToken, halves);
    return !isCut || mayBeCut(prompt, { inputTokens: tokens, cachedTokens: 0, outputTokens: 0 }, WINDOW);
  });
  fc.assert(law, { numRuns: 300 });
});

test("a reply that outgrows the context has pushed the prompt out", () => {
  expect(mayBeCut(talk(1), { inputTokens: 30, cachedTokens: 0, outputTokens: WINDOW }, WINDOW)).toBe(true);
});
