import { Agent, fetch } from "undici";
import type { z } from "zod";
import { messageOf, RunError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import type { Endpoint } from "../endpoint.js";
import { Fault } from "../fault.js";
import { parseJson } from "../find-json.js";
import type { Connection } from "./adapter.js";
import { classify, redact } from "./classify.js";

// Node's own fetch gives up after 300 seconds, whatever the deadline is.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|CONNECT_TIMEOUT|CERT|SSL|bad port/;
const SDK_GRACE_MS = 5000;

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
  const parsed = schema.safeParse(await response.json());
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
  return new Response(text, { headers: { "content-type": "application/json" } });
}

type Exchanged = { status: number; headers: Headers; text: string };

async function exchange(endpoint: Endpoint, url: string, init: RequestInit): Promise<Exchanged> {
  const headers = endpoint.onlyHeaders
    ? { accept: "application/json", "content-type": "application/json", ...endpoint.onlyHeaders }
    : Object.fromEntries(new Headers(init.headers));
  try {
    // A followed redirect would carry the prompt, and `x-api-key`, to a host that the user did not name.
    const options = { method: "POST", body: String(init.body), headers, redirect: "manual" } as const;
    const response = await fetch(url, { ...options, signal: init.signal, dispatcher });
    return { status: response.status, headers: new Headers([...response.headers]), text: await response.text() };
  } catch (error) {
    throw connectionFault(error instanceof Error ? (error.cause ?? error) : error, endpoint);
  }
}

function connectionFault(cause: unknown, endpoint: Endpoint): Fault {
  const code = isObject(cause) && typeof cause.code === "string" ? cause.code : "";
  const reason = redact(messageOf(cause) || code, endpoint);
  const hint = "Check that the server is running, and that the address is right.";
  const fatal = UNREACHABLE.test(`${code} ${reason}`)
    ? new RunError("model-unreachable", `Cannot reach ${endpoint.url.origin} (${reason}).`, { hint })
    : undefined;
  return new Fault("transient", `the connection failed: ${reason}`, { fatal });
}
