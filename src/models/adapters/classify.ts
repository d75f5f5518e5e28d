import { RunError } from "../../support/errors.js";
import { isObject, type Json, leavesOf, objectOf, parseJson } from "../../support/json.js";
import { shorten, toSafeLine } from "../../support/text.js";
import type { Endpoint } from "../endpoint.js";
import { Fault } from "../fault.js";
import type { Exchanged } from "./exchange.js";

// Only codes tell billing from throttling: the message of an ordinary 429 often mentions billing too.
const BILLING_CODE = /insufficient_quota|credit_balance|billing|spend_limit/i;
const BILLING_TEXT = /credit balance is too low|reached your specified .*usage limits/i;
const ACCOUNT_CODE = /organization_on_hold|organization_disabled|account_deactivated|access_terminated/i;
const ACCOUNT_TEXT = /organization has been (disabled|suspended)/i;
/** A code that names a policy is a block under any status. Words are one only under a status that rejects the request. */
const FILTER_CODE = /content_filter|[a-z]_policy|ResponsibleAIPolicy|\brefusal\b|moderation|guardrail/i;
const FILTER_TEXT =
  /content[_ ](filter|policy|management policy)|usage polic|was flagged|request blocked:|blocked by (a |the )?guardrail|PROHIBITED_CONTENT/i;
const BAD_KEY = /invalid_api_key|authentication_error|API key not valid/i;
const THROTTLED_CODE = /rate_limit|overloaded|RESOURCE_EXHAUSTED/i;
const BAD_REQUEST_CODE = /invalid|context_length/i;
const LONG_KEY_CHARS = 6;
const MAX_DETAIL_CHARS = 400;

/** Reads an error response, or an error inside a 200. */
export function classify(response: Exchanged, endpoint: Endpoint): Fault {
  const { message, codes, innerStatus } = readError(response.text);
  const status = response.status < 300 ? (innerStatus ?? statusOf(codes)) : response.status;
  const detail = `HTTP ${response.status}: ${redact(message, endpoint) || "no reason given"}`;
  const fatal = (code: string, problem: string, hint: string): Fault =>
    new Fault("final", detail, { fatal: new RunError(code, `${endpoint.url.host} ${problem} (${detail}).`, { hint }) });

  if (status < 400) {
    return fatal("model-redirect", "answered with a redirect, which is never followed", "Give the final address.");
  }
  if (status === 402 || BILLING_CODE.test(codes) || BILLING_TEXT.test(message)) {
    return fatal("model-billing", "reports a billing problem", "Add credit or raise the spend limit, then resume.");
  }
  if (ACCOUNT_CODE.test(codes) || ACCOUNT_TEXT.test(message)) {
    const hint = "Take it up with the provider, or use another account's key, then resume.";
    return fatal("model-account", "has put this account on hold", hint);
  }
  const isRejection = [400, 403, 422].includes(status) || response.status < 300;
  if (FILTER_CODE.test(codes) || (isRejection && FILTER_TEXT.test(message)))
    return new Fault("filtered", detail, { status: response.status });
  if (status === 401 || status === 403 || BAD_KEY.test(`${codes} ${message}`)) {
    const hint = endpoint.keyVariable
      ? `Check that ${endpoint.keyVariable} holds a key that may use this model.`
      : "For a server that needs a key, use compatible:NAME with --base-url and MAMA_API_KEY.";
    return fatal("model-key", "denied access", hint);
  }
  if (status === 404 || status === 405 || codes.includes("model_not_found")) {
    const hint = "Check the model's name, that the server has it, and the address (most end in /v1).";
    return fatal("model-not-found", "has no such model or path", hint);
  }
  return new Fault(kindOf(status), detail, { status, retryAfterMs: retryAfterMs(response.headers) });
}

/** Makes a server's words safe to print. Servers echo keys, whole or half masked. */
export function redact(text: string, { key }: Endpoint): string {
  // A placeholder key such as "x" must not garble the words that the message is classified by.
  const withoutLong = key && key.length >= LONG_KEY_CHARS ? text.replaceAll(key, "[key]") : text;
  const hidden = withoutLong
    .replace(/[^\s"':,.]+/g, (word) => (word === key ? "[key]" : word))
    .replace(/\bsk-[\w*-]{6,}/g, "[key]");
  return shorten(toSafeLine(hidden).trim(), MAX_DETAIL_CHARS);
}

function kindOf(status: number): Fault["kind"] {
  if (status === 429 || status === 503 || status === 529) return "throttled";
  return status === 408 || status === 409 || status >= 500 ? "transient" : "final";
}

function statusOf(codes: string): number {
  if (THROTTLED_CODE.test(codes)) return 429;
  return BAD_REQUEST_CODE.test(codes) ? 400 : 500;
}

/** The error is the body, its `error` field, or either of those inside a list. */
function readError(text: string, isRelayed = false): { message: string; codes: string; innerStatus?: number } {
  const parsed = parseJson(text);
  const body = Array.isArray(parsed) ? parsed[0] : parsed;
  const error: Json | undefined = isObject(body) ? (body.error ?? body) : undefined;
  if (!isObject(error)) return { message: typeof error === "string" ? error : text, codes: "" };
  const code = Number(error.code);
  const detailCode = isObject(error.details) ? error.details.error_code : undefined;
  // OpenRouter says only "Provider returned error", and puts that provider's own error here.
  const { raw, error_type, provider_code, reasons, patterns } = objectOf(error.metadata);
  const relayed = raw && !isRelayed ? readError(typeof raw === "string" ? raw : JSON.stringify(raw), true) : undefined;
  const blocked = reasons || patterns ? "guardrail" : undefined;
  const message = typeof error.message === "string" ? error.message : JSON.stringify(error);
  return {
    message: relayed ? `${message}: ${relayed.message}` : message,
    codes: [error.type, error.code, error.status, detailCode, error_type, provider_code, blocked, relayed?.codes]
      .flatMap(leavesOf)
      .join(" "),
    innerStatus: code >= 400 && code < 600 ? code : undefined,
  };
}

function retryAfterMs(headers: Exchanged["headers"]): number | undefined {
  const after = String(headers["retry-after"] || "never");
  const readings = [
    Number(String(headers["retry-after-ms"] || "never")),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((milliseconds) => milliseconds >= 0);
}
