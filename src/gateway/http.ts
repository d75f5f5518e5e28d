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

export async function readJson(request: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  // It reads to the end, keeping nothing over the limit, because a client that is cut off never sees the reply.
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_BODY_BYTES) throw new HttpError(413, "The body is over 1 MB.");
  try {
    return JSON.parse(markNumbers(Buffer.concat(chunks).toString("utf8")));
  } catch {
    throw new HttpError(400, "The body is not JSON.");
  }
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  const text = unmarkNumbers(JSON.stringify(body));
  response.writeHead(status, {
    "content-type": "application/json",
    "cache-control": "no-store",
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...(status === 405 && { allow: "POST" }),
  });
  response.end(text);
}

/** Aborts once nobody waits for the response any more. */
export function departureOf(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  response.once("close", () => controller.abort());
  return controller.signal;
}
