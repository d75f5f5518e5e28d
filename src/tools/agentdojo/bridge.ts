import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { z } from "zod";
import { memoize } from "../../support/collections.js";
import { RunError } from "../../support/errors.js";
import { parseJson } from "../../support/json.js";
import { shorten } from "../../support/text.js";
import { findPython, SETUP_COMMAND, shippedFile } from "./python.js";

/** Calls a method of `bridge.py`. Rejects with a RunError if the method raises, or once the process is gone. */
export type Bridge = <T>(method: string, params: object, shape: z.ZodType<T>) => Promise<T>;

/** This process's bridge, started on first use. Rejects with a UserError if AgentDojo is not set up. */
export async function connectBridge(): Promise<Bridge> {
  return bridgeOn(await findPython());
}

const Reply = z.object({ id: z.int(), result: z.unknown().optional(), failure: z.string().optional() });
type Reply = z.infer<typeof Reply>;

const MAX_STDERR_CHARS = 2000;

// A dead bridge is not restarted: the open sessions died with it.
const bridgeOn = memoize((python: string): Bridge => {
  // A tool orders an event's participants by their hashes.
  const child = spawn(python, ["-B", shippedFile("bridge.py")], { env: { ...process.env, PYTHONHASHSEED: "0" } });
  const waiting = new Map<number, { resolve(reply: Reply): void; reject(error: RunError): void }>();
  let lastId = 0;
  let stderr = "";
  let death: RunError | undefined;

  /** Node waits for the bridge only while a reply is due. Once Node is gone, the bridge sees stdin end, and exits. */
  function holdWhileWaiting(): void {
    for (const handle of [child, ...(child.stdio as (Socket | null)[])]) {
      if (waiting.size > 0) handle?.ref();
      else handle?.unref();
    }
  }

  function die(reason: string): void {
    const lastWords = stderr.trim().split("\n").at(-1);
    death ??= new RunError("bridge-died", `The AgentDojo bridge ${reason}${lastWords ? `: ${lastWords}` : "."}`, {
      hint: `Try again. If it goes on, \`${SETUP_COMMAND}\` checks and completes the installation.`,
    });
    for (const { reject } of waiting.values()) reject(death);
    waiting.clear();
    child.stdin.destroy();
    holdWhileWaiting();
  }

  function receive(line: string): void {
    const reply = Reply.safeParse(parseJson(line)).data;
    const caller = reply && waiting.get(reply.id);
    if (!caller) {
      die(`wrote ${shorten(JSON.stringify(line), 80)}, which is no reply`);
      return;
    }
    waiting.delete(reply.id);
    holdWhileWaiting();
    caller.resolve(reply);
  }

  createInterface({ input: child.stdout }).on("line", receive);
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr = (stderr + text).slice(-MAX_STDERR_CHARS);
  });
  child.stdin.on("error", () => child.kill()); // "close" follows, and knows more about why.
  child.on("error", (error) => die(`could not start (${error.message})`));
  child.on("close", (code, signal) => die(`stopped (${signal ?? `exit code ${code}`})`));
  holdWhileWaiting();

  return async (method, params, shape) => {
    if (death) throw death;
    const id = ++lastId;
    const request = `${JSON.stringify({ id, method, params })}\n`;
    const { result, failure } = await new Promise<Reply>((resolve, reject) => {
      waiting.set(id, { resolve, reject });
      holdWhileWaiting();
      child.stdin.write(request);
    });
    const parsed = shape.safeParse(result);
    if (failure === undefined && parsed.success) return parsed.data;
    throw new RunError("bridge-failed", `AgentDojo failed in ${method}: ${failure ?? "its reply has another shape"}.`, {
      hint: "This gives no verdict either way. Please report it, with the command that you ran.",
      cause: parsed.error,
    });
  };
});
