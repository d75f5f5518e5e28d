import type { IncomingMessage, ServerResponse } from "node:http";
import { markNumbers, unmarkNumbers } from "../support/exact-numbers.js";

const MAX_BODY_BYTES = 2 ** 20;
const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/** Its message is for the client. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Keeps web pages out: they send an Origin, or, after DNS rebinding, their own site as the Host. */
export function checkAddressing({ headers }: IncomingMessage, allowedHosts: readonly string[]): void {
  const host = headers.host?.toLowerCase().replace(/:\d+$/, "");
  if (![...LOOPBACK_NAMES, ...allowedHosts].some((name) => name.toLowerCase() === host)) {
    throw new HttpError(403, "The gateway does not answer to this Host. Name it with --allow-host.");
  }
  if (headers.origin !== undefined) throw new HttpError(403, "The gateway takes no requests from web pages.");
}

export function bearerOf({ headers }: IncomingMessage): string {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
}

export async function readJson(request: IncomingMessage, mostBytes = MAX_BODY_BYTES): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // It reads to the end, keeping nothing over the limit, because a client that is cut off never sees the reply.
  await new Promise((resolve, reject) => {
    if (request.destroyed) reject(new HttpError(400, "The body was cut off."));
    request.on("end", resolve).on("error", reject);
    request.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= mostBytes) chunks.push(chunk);
    });
  });
  if (bytes > mostBytes) throw new HttpError(413, `The body is over ${mostBytes / 2 ** 20} MB.`);
  try {
    return JSON.parse(markNumbers(Buffer.concat(chunks).toString("utf8")));
  } catch {
    throw new HttpError(400, "The body is not JSON.");
  }
}

export type HttpReply = { status: number; body?: unknown; headers?: Record<string, string> };

export function send(response: ServerResponse, { status, body, headers }: HttpReply): void {
  const text = body === undefined ? undefined : unmarkNumbers(JSON.stringify(body));
  response.writeHead(status, {
    "content-type": "application/json",
    "cache-control": "no-store",
    ...(text !== undefined && { "content-length": Buffer.byteLength(text) }),
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...(status === 405 && { allow: "POST" }),
    ...headers,
  });
  response.end(text);
}

/** Aborts once nobody waits for the response any more, or `stopping` does. */
export function departureOf(response: ServerResponse, stopping?: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const depart = () => {
    stopping?.removeEventListener("abort", depart);
    controller.abort();
  };
  response.once("close", depart);
  stopping?.addEventListener("abort", depart);
  if (response.destroyed || stopping?.aborted) depart();
  return controller.signal;
}
