import type { z } from "zod";
import { isObject, type JsonObject, parseJson } from "../../support/json.js";
import type { Endpoint } from "../endpoint.js";
import { Fault } from "../fault.js";
import type { Connection } from "./adapter.js";
import { classify, redact } from "./classify.js";
import { exchange } from "./exchange.js";

const SDK_GRACE_MS = 5000;

/** An SDK gets an empty response and its body waits here, which saves a web stream and a second parse. */
const bodies = new WeakMap<Response, JsonObject>();

type ClientOptions = {
  baseURL: string;
  defaultQuery: Record<string, string>;
  apiKey: string;
  maxRetries: 0;
  timeout: number;
  logLevel: "off";
  fetch: typeof globalThis.fetch;
};

/** What both SDKs are built with, so that retries, deadlines and credentials are decided here and not by them. */
export function clientOptions({ endpoint, timeoutMs }: Connection): ClientOptions {
  return {
    baseURL: endpoint.url.origin + endpoint.url.pathname,
    defaultQuery: Object.fromEntries(endpoint.url.searchParams),
    // Without one, an SDK looks for its vendor's.
    apiKey: endpoint.key ?? "none",
    maxRetries: 0,
    timeout: timeoutMs + SDK_GRACE_MS,
    logLevel: "off",
    fetch: (url, init) => post(endpoint, String(url), init ?? {}),
  };
}

/** Takes the body of an SDK call unparsed, since the SDKs trust its shape. */
export async function receive<T>(call: { asResponse(): Promise<Response> }, schema: z.ZodType<T>): Promise<T> {
  const response = await call.asResponse().catch((error: unknown) => {
    throw error instanceof Error && error.cause instanceof Fault ? error.cause : error;
  });
  const parsed = schema.safeParse(bodies.get(response));
  if (parsed.success) return parsed.data;
  const places = parsed.error.issues.slice(0, 3).map(({ path }) => path.join("."));
  throw new Fault("transient", `the response is malformed at ${places.join(", ")}`);
}

/** Errors are read here because the OpenAI SDK discards a body that is not shaped like OpenAI's own. */
async function post(endpoint: Endpoint, url: string, init: RequestInit): Promise<Response> {
  const { status, headers, text } = await exchange(endpoint, url, init);
  const body = parseJson(text);
  const first = Array.isArray(body) ? body[0] : body;
  if (status >= 300 || (isObject(first) && first.error)) throw classify({ status, headers, text }, endpoint);
  if (!isObject(body)) throw new Fault("transient", `the response is no JSON object: ${redact(text, endpoint)}`);
  const response = new Response();
  bodies.set(response, body);
  return response;
}
