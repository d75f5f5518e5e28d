import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  deserializeMessage,
  type JSONRPCMessage,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import spawn from "cross-spawn";
import { Agent, fetch } from "undici";
import { unmarkNumbers } from "../../support/exact-numbers.js";
import { createMessageBuffer, splitLines } from "./lines.js";

// The SDK's own transports round long numbers, and on stdio they hang up on everyone when one message is too large.

export type ServerAddress =
  | { kind: "stdio"; command: string; args: string[]; env: Record<string, string>; cwd?: string }
  | { kind: "http"; url: URL; headers: Record<string, string> };

const EXIT_MS = 2000;
// Each request has a time limit of its own, which may be longer than the five minutes that fetch would wait.
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

export function httpTransport(url: URL, headers: Record<string, string>): Transport {
  return new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch: exactFetch });
}

/** A command inherits only the SDK's short list of harmless variables, such as PATH and HOME. */
export function commandTransport({ command, args, env, cwd }: ServerAddress & { kind: "stdio" }): Transport {
  let child: ChildProcess | undefined;
  const transport: Transport = {
    async start() {
      const stdio = ["pipe", "pipe", "inherit"] as ("pipe" | "inherit")[];
      child = spawn(command, args, { env: { ...getDefaultEnvironment(), ...env }, cwd, stdio, windowsHide: true });
      child.on("error", () => {}).on("close", () => transport.onclose?.());
      child.stdin?.on("error", () => {});
      if (child.stdout) deliver(child.stdout, transport);
      await once(child, "spawn");
    },
    send: async (message) => void child?.stdin?.write(lineOf(message)),
    async close() {
      const running = child;
      if (running?.pid === undefined || running.exitCode !== null || running.signalCode !== null) return;
      const exited = once(running, "exit").then(() => true);
      running.stdin?.end();
      for (const signal of ["SIGTERM", "SIGKILL"] as const)
        if (!(await Promise.race([exited, sleep(EXIT_MS, false, { ref: false })]))) running.kill(signal);
      // A process that it started may hold the pipe open.
      running.stdout?.destroy();
    },
  };
  return transport;
}

export function streamTransport(input: Readable, output: Writable): Transport {
  const transport: Transport = {
    start: async () => deliver(input, transport),
    send: async (message) => void output.write(lineOf(message)),
    close: async () => transport.onclose?.(),
  };
  return transport;
}

function lineOf(message: JSONRPCMessage): string {
  return `${unmarkNumbers(JSON.stringify(message))}\n`;
}

function deliver(input: Readable, transport: Transport): void {
  const onLine = (line: string) => {
    try {
      transport.onmessage?.(deserializeMessage(line));
    } catch {
      // Servers print other things too.
    }
  };
  input.on("data", splitLines(onLine)).on("error", () => {});
}

async function exactFetch(url: string | URL, { method, body, headers, signal, redirect }: RequestInit = {}) {
  const response = await fetch(url, {
    ...{ method, signal, redirect, dispatcher },
    // Newer revisions repeat some arguments in headers.
    headers: [...new Headers(headers)].map(([name, value]) => [name, unmarkNumbers(value)]),
    body: typeof body === "string" ? unmarkNumbers(body) : undefined,
  });
  const isEvents = /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
  const exact = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(isEvents ? byLine() : asOne());
  return new Response(exact, { status: response.status, headers: [...response.headers] });
}

function byLine(): TransformStream<Uint8Array, Uint8Array> {
  let take: (chunk: Uint8Array) => void;
  return new TransformStream({
    start(stream) {
      take = splitLines((line) => stream.enqueue(Buffer.from(`${line}\n`)));
    },
    transform: (chunk) => take(chunk),
  });
}

function asOne(): TransformStream<Uint8Array, Uint8Array> {
  const message = createMessageBuffer();
  return new TransformStream({
    transform: (chunk) => message.add(chunk),
    flush: (stream) => stream.enqueue(Buffer.from(message.take())),
  });
}
