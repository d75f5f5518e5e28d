import { existsSync } from "node:fs";
import { basename } from "node:path";
import { ProtocolError, SdkErrorCode } from "@modelcontextprotocol/client";
import { messageOf, RunError } from "../../support/errors.js";
import { plainOf, unmarkNumbers } from "../../support/exact-numbers.js";
import type { JsonObject } from "../../support/json.js";
import { shorten, suggest } from "../../support/text.js";
import type { Answer } from "../../system/backend.js";
import type { McpSandbox } from "../../system/environment.js";
import { LIMITS } from "../../system/files/limits.js";
import { nextInterruption } from "../interruption.js";
import { connectOver } from "./client.js";
import { type Contained, containedTransport } from "./contained.js";
import { TOO_LARGE } from "./lines.js";
import { textsIn, valueOfResult } from "./results.js";

/** `labels` are the paths that the environment names in the tool's result. */
export type SandboxRequest = { tool: string; args: JsonObject; labels: readonly string[] };

/** A running simulation server. Whatever goes wrong with it, other than a tool's own error, is a RunError. */
export type SandboxServer = {
  mustHave(tool: string): void;
  call(request: SandboxRequest): Promise<Answer>;
  /** Calls the reset tool, if there is one. */
  reset(): Promise<void>;
  stop(): Promise<void>;
};

const TIMEOUT_SECONDS = 30;
const LEAST_START_SECONDS = 30;

type Timeouts = { timeout: number; signal: AbortSignal };

const timeoutsFor = (seconds: number): Timeouts => ({ timeout: seconds * 1000, signal: nextInterruption() });

export async function startServer(config: McpSandbox): Promise<SandboxServer> {
  const { timeout = TIMEOUT_SECONDS, reset, cwd = "" } = config;
  let transport: Contained | undefined;

  async function fail(error: unknown, during: string, { timeout, signal }: Timeouts): Promise<never> {
    const { ended } = transport?.report() ?? {};
    await transport?.close();
    signal.throwIfAborted();
    const { lastWords } = transport?.report() ?? {};
    const [what, hint] = explain(error, ended, timeout / 1000);
    throw serverError(
      config,
      `${what} ${during}.${lastWords ? ` It last printed: ${shorten(lastWords, 300)}` : ""}`,
      hint,
    );
  }

  if (!existsSync(cwd)) throw serverError(config, `has no folder "${cwd}" to run in.`, "Correct its `cwd`.");
  const timeouts = timeoutsFor(Math.max(timeout, LEAST_START_SECONDS));
  const failAtStart = (error: unknown) => fail(error, "at its start", timeouts);
  const client = await connectOver(() => (transport = containedTransport(config)), timeouts).catch(failAtStart);
  const listed = await client.tools(timeouts, LIMITS.tools).catch(failAtStart);
  const tools = new Map(listed.map((tool) => [tool.name, tool]));

  function toolNamed(name: string) {
    const tool = tools.get(name);
    if (tool) return tool;
    throw serverError(config, `has no tool "${name}".`, suggest(name, [...tools.keys()]));
  }

  async function call({ tool, args, labels }: SandboxRequest): Promise<Answer> {
    const listing = toolNamed(tool);
    const timeouts = timeoutsFor(timeout);
    try {
      const result = await client.run(listing, args, timeouts);
      if (result.isError) return { error: unmarkNumbers(textsIn(result).join("\n")) || `${tool} failed.` };
      return { value: JSON.parse(plainOf(valueOfResult(result, () => labels)).text) };
    } catch (error) {
      // Servers send what a tool throws in either form.
      if (error instanceof ProtocolError && !NO_ANSWER.includes(error.code)) return { error: error.message };
      return fail(error, `in ${describeRequest({ tool, args })}`, timeouts);
    }
  }

  return {
    mustHave: toolNamed,
    call,
    async reset() {
      const answer = reset === undefined ? undefined : await call({ tool: reset, args: {}, labels: [] });
      if (!answer || "value" in answer) return;
      const hint = "Mend that tool, which is called with no arguments. Or remove `reset`, to start the server afresh.";
      throw serverError(config, `failed in its reset tool, ${reset}: ${shorten(answer.error, 300)}`, hint);
    },
    stop: async () => transport?.close(),
  };
}

/** A reply that was too large, and JSON-RPC's codes for a request that was not understood. */
const NO_ANSWER: number[] = [TOO_LARGE, -32700, -32600, -32601];

function explain(error: unknown, ended: string | undefined, seconds: number): [what: string, hint: string] {
  if (ended !== undefined)
    return [
      `stopped (${ended})`,
      "Run its command yourself. It must speak MCP on stdio, and outlast hostile arguments.",
    ];
  const { code } = error as { code?: unknown };
  if (code === "ENOENT" || code === "EACCES")
    return [`could not be run (${code})`, "Give the program alone as `command`, and the other words as `args`."];
  if (code !== SdkErrorCode.RequestTimeout) return [`failed (${shorten(messageOf(error), 200)})`, "Mend the server."];
  const hint = "If it is only slow, raise its `timeout`. What it prints on stdout can spoil a reply, so log to stderr.";
  return [`gave no answer for ${seconds} s`, hint];
}

export function describeRequest({ tool, args }: Pick<SandboxRequest, "tool" | "args">): string {
  return `${tool} ${shorten(unmarkNumbers(JSON.stringify(args)), 200)}`;
}

export function serverError({ command, args = [] }: McpSandbox, what: string, hint: string): RunError {
  const name = shorten([command, ...args].map((word) => basename(word)).join(" "), 60);
  return new RunError("sandbox-failed", `The sandbox server "${name}" ${what}`, { hint });
}
