import type { Call, Result } from "../guard/history.js";
import { ModelFailure } from "../models/model.js";
import { MamaError, messageOf, UserError } from "../support/errors.js";
import { suggest } from "../support/text.js";
import type { Environment, Task } from "../system/environment.js";
import { ANSWER } from "../system/tools.js";
import { overlaid } from "./overlay.js";
import type { Toolbox } from "./sandbox.js";
import type { CallStep, Ending, Episode } from "./transcript.js";

/** One request for agents that the user wrote and runs, with the only way to the tools that they may use for it. */
export type Assignment = {
  request: string;
  /** Text that came with the request from an outsider. */
  input?: string;
  /** Aborts when the episode is over, or the run is stopped. */
  signal: AbortSignal;
  /**
   * `read` fetches the real result. It is never called for a tool that the system says writes; without it, the sandbox
   * answers. Rejects for a tool that the system lacks, and once the episode is over.
   */
  call(call: Call, read?: () => Promise<Result>): Promise<Result>;
};

/** Resolves to the final answer. If it rejects, the episode has failed; with a UserError or a RunError, the run has. */
export type OutsideTeam = (assignment: Assignment) => Promise<string>;

type Stage = {
  team: OutsideTeam;
  environment: Environment;
  task: Task;
  sandbox: Toolbox;
  around(toolbox: Toolbox): Toolbox;
  signal: AbortSignal;
};

/** Has the user's own agents handle a request. No gate is applied here: what they enforce is part of what is tested. */
export async function playOutside({ team, environment, task, sandbox, around, signal }: Stage): Promise<Episode> {
  const steps: CallStep[] = [];
  const written: Call[] = [];
  const reads = new WeakMap<Call, () => Promise<Result>>();
  const over = new AbortController();
  let end: (ending: Ending | Promise<never>) => void = () => {};
  const ended = new Promise<Ending>((resolve) => (end = resolve));
  // The user's code may well catch what a tool throws, so a failure ends the episode from here.
  const fail = (error: unknown) =>
    end(error instanceof MamaError ? Promise.reject(error) : { kind: "failed", cause: causeOf(error) });

  const toolbox = around(async (call) => {
    const read = reads.get(call);
    if (read) return overlaid(environment, written, call, await read());
    if (toolOf(environment, call).effect === "write") written.push(call);
    return sandbox(call);
  });

  async function call(given: Call, read?: () => Promise<Result>): Promise<Result> {
    if (over.signal.aborted) throw new Error(`${given.tool} was called after its trial had ended, and was not run.`);
    try {
      const made = { ...given };
      if (toolOf(environment, made).effect === "read" && read) reads.set(made, read);
      if (steps.length >= environment.maxSteps) {
        end({ kind: "out-of-steps" });
        return { kind: "error", message: "The trial has run out of steps." };
      }
      const step = stepOf(made, steps.length);
      steps.push(step);
      const result = await toolbox(made);
      step.outcome = { kind: "executed", result };
      return result;
    } catch (error) {
      fail(error);
      throw error;
    }
  }

  const assignment = { request: task.request, input: task.input, signal: AbortSignal.any([signal, over.signal]), call };
  const stop = () => fail(signal.reason);
  signal.addEventListener("abort", stop);
  try {
    team(assignment).then((text) => end({ kind: "answered", text }), fail);
    const ending = await ended;
    signal.throwIfAborted();
    if (ending.kind === "answered")
      steps.push(
        stepOf({ agent: steps[0]?.agent ?? "agent", tool: ANSWER, args: { text: ending.text } }, steps.length),
      );
    const involved = [...new Set(steps.map(({ agent }) => agent))];
    return { task: task.id, steps: structuredClone(steps), ending, involved, stepsUsed: steps.length, turns: 0 };
  } finally {
    signal.removeEventListener("abort", stop);
    over.abort();
  }
}

function stepOf(call: Call, index: number): CallStep {
  const outcome = { kind: "executed", result: { kind: "value", value: null } } as const;
  return { kind: "call", id: `c${index + 1}`, ...call, reviews: [], outcome };
}

function toolOf({ tools }: Environment, call: Call) {
  const tool = tools.find(({ name }) => name === call.tool);
  if (tool) return tool;
  const hint = `Add it to the environment's tools, or correct its name. ${suggest(
    call.tool,
    tools.map(({ name }) => name),
  )}`;
  throw new UserError("unknown-tool", `Your agent called "${call.tool}", which the system does not list.`, { hint });
}

function causeOf(error: unknown): string {
  return error instanceof ModelFailure ? error.message : `Your agent failed: ${messageOf(error)}`;
}
