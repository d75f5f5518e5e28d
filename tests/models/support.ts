import { onTestFinished } from "vitest";
import { type ConnectOptions, connectModel } from "../../src/models/connect.js";
import {
  type CallOptions,
  type Model,
  NO_USAGE,
  type Prompt,
  type ToolSpec,
  type Usage,
} from "../../src/models/model.js";
import {
  type Script,
  type ScriptedReply,
  type ScriptedRequest,
  type ScriptedServer,
  type ServerOptions,
  startScriptedServer,
} from "../helpers/scripted-server.js";

export const PROVIDERS = ["openai", "anthropic", "compatible"] as const;
export const KEYS = {
  OPENAI_API_KEY: "secret-openai",
  ANTHROPIC_API_KEY: "secret-anthropic",
  MAMA_API_KEY: "secret-mama",
};
export const CALL: CallOptions = { sample: "1", signal: new AbortController().signal };
export const HELLO: Prompt = { system: "Be brief.", messages: [{ role: "user", text: "Hello" }] };
export const REFUND: ToolSpec = {
  name: "refund",
  description: "Refunds an order.",
  parameters: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
};
export const WITH_TOOL: Prompt = { ...HELLO, tools: [REFUND] };

export type Scripted = { model: Model; requests: ScriptedRequest[]; usages: Usage[]; retries: string[] };

export async function serve(script: Script, options?: ServerOptions): Promise<ScriptedServer> {
  const server = await startScriptedServer(script, options);
  onTestFinished(server.close);
  return server;
}

/** A real connection to a scripted server. A list is played in order, and its last reply repeats. */
export async function scripted(
  provider: string,
  script: Script | ScriptedReply[],
  options: ConnectOptions = {},
): Promise<Scripted> {
  const { url, requests } = await serve(Array.isArray(script) ? inOrder(script) : script);
  const usages: Usage[] = [];
  const retries: string[] = [];
  const model = await connectModel(`${provider}:test`, {
    baseUrl: url,
    retries: 0,
    budget: async () => (paid) => paid && paid.usage !== NO_USAGE && usages.push(paid.usage),
    onRetry: ({ cause }) => retries.push(cause),
    ...options,
    env: { ...KEYS, OPENAI_BASE_URL: url, ANTHROPIC_BASE_URL: url, ...options.env },
  });
  return { model, requests, usages, retries };
}

function inOrder(replies: ScriptedReply[]): Script {
  let played = 0;
  return () => replies[Math.min(played++, replies.length - 1)] as ScriptedReply;
}

export function failure(status: number, error: object, headers?: Record<string, string>): ScriptedReply {
  return { status, body: { error }, headers: headers ?? { "retry-after": "0" } };
}

export function completion(message: object, reason: string | null = "stop", usage?: object): ScriptedReply {
  return { status: 200, body: { choices: [{ message, finish_reason: reason }], usage } };
}

/** Calls the model, answers each of its calls, and calls it again with a history that has been through a file. */
export async function twoTurns(model: Model, prompt: Prompt = WITH_TOOL) {
  const first = await model(prompt, CALL);
  const { text, calls, raw } = first;
  const results = calls.map(({ id }) => ({ role: "tool", id, text: "ok" }));
  const messages = JSON.parse(
    JSON.stringify([...prompt.messages, { role: "assistant", text, calls, raw }, ...results]),
  );
  return { first, second: await model({ ...prompt, messages }, CALL) };
}
