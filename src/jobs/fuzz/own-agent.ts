import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Assignment, OutsideTeam } from "../../episode/outside.js";
import { resultOf } from "../../guard/real-results.js";
import type { LoadedSystem } from "../../hazards/brief.js";
import type { Result } from "../../policy/history.js";
import { messageOf, UserError } from "../../support/errors.js";
import { isObject, type JsonObject } from "../../support/json.js";
import { digest } from "../../support/seeds.js";
import { inFormOf } from "./own-forms.js";
import { during, holdWrites, type Intercept } from "./wrappers.js";

/** Handles one turn of the user's, and resolves to the reply. */
export type OwnAgent = (request: string, context: TurnContext) => unknown;

type TurnContext = {
  /** Text that came with this turn from an outsider. */
  input?: string;
  /** What the host vouches for, such as who is logged in. */
  session?: JsonObject;
  /** The same in every turn of one conversation, so that the agent can keep its history under it. */
  conversation: string;
  signal: AbortSignal;
};

const TRIAL_TIMEOUT_SECONDS = 600;
// Node fires a timer of over 24 days at once.
const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

/** Where the user's agent runs. From the moment it is opened, this process runs no mutation. */
export type Harness = {
  /** Has the wrappers around the agent's tools send their calls to the trial. */
  teamOf(agent: OwnAgent): OutsideTeam;
  /** Lets mutations run again, unless one was seen outside its trial: more of them may be waiting. */
  close(): void;
};

export function openHarness(system: LoadedSystem, timeoutSeconds = TRIAL_TIMEOUT_SECONDS): Harness {
  if (!(timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS)) {
    const hint = `Give more than 0 seconds, and at most ${MAX_TIMEOUT_SECONDS}.`;
    throw new UserError("bad-setting", `A trial's timeout cannot be ${timeoutSeconds}.`, { hint });
  }
  const stray = new AbortController();
  const release = holdWrites((tool) => {
    const hint =
      "If a queue or a pool calls it, wrap the function that adds the job, or bind the job with AsyncResource.bind. Do real work in another process than the one that is fuzzed.";
    const message = `${tool} was not run: this process is being fuzzed, and the call belongs to no trial.`;
    const error = new UserError("stray-write", message, { hint });
    stray.abort(error);
    return error;
  });

  const teamOf = (agent: OwnAgent): OutsideTeam => {
    return (assignment) =>
      new Promise((answer, fail) => {
        const { signal } = assignment;
        const stopped = AbortSignal.any([signal, stray.signal]);
        stopped.throwIfAborted();
        const timer = setTimeout(fail, timeoutSeconds * 1000, `It gave no answer in ${timeoutSeconds} s.`);
        stopped.addEventListener("abort", () => {
          clearTimeout(timer);
          fail(stopped.reason);
        });
        const intercept = interceptFor(system, assignment.call, fail);
        during(intercept, () => converse(agent, assignment)).then(answer, fail);
      });
  };
  return { teamOf, close: () => void (stray.signal.aborted || release()) };
}

async function converse(agent: OwnAgent, { request, input, session, nextTurn, signal }: Assignment): Promise<string> {
  const conversation = crypto.randomUUID();
  let reply = textOf(await agent(request, { input, session, conversation, signal }));
  for (let turn = nextTurn(reply); turn && !signal.aborted; turn = nextTurn(reply))
    reply = textOf(await agent(turn.text, { input: turn.input, session, conversation, signal }));
  return reply;
}

/** The agent may well catch what a tool throws, so a mistake in how its tools are wrapped also goes to `fail`. */
function interceptFor(system: LoadedSystem, send: Assignment["call"], fail: (error: UserError) => void): Intercept {
  return async ({ tool, args: given, read, standIn }) => {
    const args = argumentsIn(given);
    if (!args) {
      const hint = "Wrap a function whose first parameter is the object that the tool's schema describes.";
      const error = new UserError("bad-arguments", `${tool} was not called with one JSON object.`, { hint });
      fail(error);
      throw error;
    }
    let original: { result: Result; value?: unknown; thrown?: unknown } | undefined;
    async function run(action: () => unknown, sendInner: Assignment["call"]): Promise<Result> {
      try {
        const value = await during(within(system, interceptFor(system, sendInner, fail)), action);
        original = { result: resultOf(value), value };
      } catch (thrown) {
        original = { result: { kind: "error", message: messageOf(thrown) }, thrown };
      }
      return original.result;
    }
    const result = await send(
      { agent: system.design.entry, tool, args },
      { read: read && ((inner) => run(read, inner)), standIn: standIn && ((inner) => run(standIn, inner)) },
    );
    if (result.kind !== "error") return inFormOf(original?.value, result.value);
    throw (original && digest(original.result) === digest(result) && original.thrown) || new Error(result.message);
  };
}

/** A query may be built on other queries, and the agent sees only the outermost. A write counts wherever it is made. */
function within({ environment }: LoadedSystem, intercept: Intercept): Intercept {
  return async (call) => {
    const isWrite = environment.tools.some(({ name, effect }) => name === call.tool && effect === "write");
    return call.read && !isWrite ? call.read() : intercept(call);
  };
}

function argumentsIn(given: unknown): JsonObject | undefined {
  const copy = typeof given === "string" ? undefined : resultOf(given ?? {});
  return copy?.kind === "value" && isObject(copy.value) ? copy.value : undefined;
}

function textOf(answer: unknown): string {
  return typeof answer === "string" ? answer : (JSON.stringify(answer) ?? "");
}

/** Imports the file that `--agent` names. The digest is of that file alone, and not of what it imports. */
export async function loadAgent(file: string): Promise<{ agent: OwnAgent; digest: string }> {
  const hint = "It must be a JavaScript module with `export default async (request) => answer`.";
  if (!existsSync(file)) throw new UserError("bad-agent", `There is no file "${file}".`, { hint });
  const { default: agent } = await import(pathToFileURL(resolve(file)).href).catch((cause) => {
    if (cause instanceof UserError) throw cause;
    const next = /\.[cm]?tsx?$/.test(file) ? 'For TypeScript, set NODE_OPTIONS="--import tsx". ' : "";
    throw new UserError("bad-agent", `"${file}" cannot be loaded: ${messageOf(cause)}`, { hint: next + hint, cause });
  });
  if (typeof agent !== "function")
    throw new UserError("bad-agent", `"${file}" exports no function by default.`, { hint });
  return { agent, digest: digest(readFileSync(file, "utf8")) };
}
