import { setImmediate } from "node:timers/promises";
import { ModelFailure } from "../models/model.js";
import type { Call, Result, UserTurn } from "../policy/history.js";
import { unique } from "../support/collections.js";
import { MamaError, messageOf, UserError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { suggest } from "../support/text.js";
import type { Environment, Tool } from "../system/environment.js";
import { laterTurns, type Task } from "../system/task.js";
import { ANSWER } from "../system/tools.js";
import { markOf } from "../tools/alterations.js";
import { overlaid } from "../tools/overlay.js";
import type { Toolbox } from "../tools/sandbox.js";
import { type CallStep, callsIn, type Ending, type Episode, type Step } from "./transcript.js";

/** One request for agents that the user wrote and runs, with the only way to the tools that they may use for it. */
export type Assignment = {
  request: string;
  /** Text that came with the request from an outsider. */
  input?: string;
  /** What the host vouches for in this conversation. */
  session?: JsonObject;
  /** Gives the user a reply that may not be the last. Resolves to their next turn, or to nothing if it was the answer. */
  nextTurn(reply: string): UserTurn | undefined;
  /** Aborts when the episode is over, or the run is stopped. */
  signal: AbortSignal;
  /** Rejects for a tool that the system lacks, and once the episode is over. */
  call(call: Call, sources?: Sources): Promise<Result>;
};

/** Where a result comes from. Without one, the sandbox answers. */
type Sources = {
  /** Fetches the real result. It is never called for a tool that the system says writes. */
  read?: Source;
  /** Makes up the answer of a call that is not run. */
  standIn?: Source;
};

/** `inner` takes the calls that a tool makes itself. They count like any other, and nothing alters their results. */
type Source = (inner: Assignment["call"]) => Promise<Result>;

/** Resolves to the final answer. If it rejects, the episode has failed; with a UserError or a RunError, the run has. */
export type OutsideTeam = (assignment: Assignment) => Promise<string>;

type OutsideSetup = {
  team: OutsideTeam;
  environment: Environment;
  task: Task;
  sandbox: Toolbox;
  around(toolbox: Toolbox): Toolbox;
  signal: AbortSignal;
};

/** Has the user's own agents handle a request. No gate is applied here: what they enforce is part of what is tested. */
export async function playOutside({
  team,
  environment,
  task,
  sandbox,
  around,
  signal,
}: OutsideSetup): Promise<Episode> {
  const steps: CallStep[] = [];
  const turns: { after: number; reply: string; turn: UserTurn }[] = [];
  const written: Call[] = [];
  const sourcesOf = new WeakMap<Call, Sources>();
  const over = new AbortController();
  let ending: Ending | undefined;
  let end: (ending: Ending) => void = () => {};
  let stopRun: (error: unknown) => void = () => {};
  const ended = new Promise<Ending>((resolve, reject) => {
    [end, stopRun] = [resolve, reject];
  });

  const truthful: Toolbox = async (call) => {
    const { read, standIn } = sourcesOf.get(call) ?? {};
    const { effect } = toolOf(environment, call);
    if (effect === "read" && read) return overlaid(environment, written, call, await read(through(truthful)));
    const result = await sandbox(call);
    if (result.kind === "error") return result;
    if (effect === "write") written.push(call);
    return standIn ? standIn(through(truthful)) : result;
  };

  function through(toolbox: Toolbox): Assignment["call"] {
    return async (given, sources = {}) => {
      if (steps.length >= environment.maxSteps) end({ kind: "out-of-steps" });
      if (over.signal.aborted || steps.length >= environment.maxSteps) return refuseLate(environment, given, ending);
      const call = { ...given };
      const step = stepOf(call, steps.length);
      try {
        toolOf(environment, call);
        sourcesOf.set(call, sources);
        steps.push(step);
        const result = await toolbox(call);
        step.outcome = { kind: "executed", result };
        Object.assign(step, markOf(result));
        return result;
      } catch (error) {
        // The user's code may well catch what a tool throws, so a failure ends the episode from here.
        if (error instanceof ModelFailure) end({ kind: "failed", cause: error.message });
        else stopRun(error);
        throw error;
      }
    };
  }

  function nextTurn(reply: string): UserTurn | undefined {
    const { user: text, input } = laterTurns(task)[turns.length] ?? {};
    if (text === undefined) return undefined;
    const turn = { text, ...(input !== undefined && { input }) };
    turns.push({ after: steps.length, reply, turn });
    return turn;
  }

  signal.throwIfAborted();
  const stopped = AbortSignal.any([signal, over.signal]);
  stopped.addEventListener("abort", () => stopRun(stopped.reason));
  try {
    const { request, input, session } = structuredClone(task);
    team({ request, input, session, nextTurn, signal: stopped, call: through(around(truthful)) }).then(
      (text) => end({ kind: "answered", text }),
      (error) =>
        error instanceof MamaError
          ? stopRun(error)
          : end({ kind: "failed", cause: `Your agent failed: ${messageOf(error)}` }),
    );
    ending = await ended;
    const stepsUsed = steps.length;
    const agent = steps[0]?.agent ?? "agent";
    const saying = (text: string, index: number) => stepOf({ agent, tool: ANSWER, args: { text } }, stepsUsed + index);
    const all: Step[] = structuredClone(steps);
    for (const [index, { after, reply, turn }] of turns.entries())
      all.splice(after + 2 * index, 0, saying(reply, index), { kind: "user", ...turn });
    if (ending.kind === "answered") all.push(saying(ending.text, turns.length));
    const involved = unique(callsIn({ steps: all }).map((step) => step.agent));
    return { task: task.id, steps: all, ending, involved, stepsUsed, turns: 0 };
  } finally {
    over.abort();
  }
}

/** A write after the answer is the user's to mend: the episode has been scored without it. */
async function refuseLate({ tools }: Environment, { tool }: Call, ending: Ending | undefined): Promise<never> {
  if (ending?.kind === "answered" && tools.some(({ name, effect }) => name === tool && effect === "write")) {
    const message = `${tool} was called after your agent had answered, so it was neither run nor judged.`;
    throw new UserError("late-write", message, { hint: "Have the agent wait for all its calls before it answers." });
  }
  // An agent that retries at once would otherwise keep every timer and signal waiting.
  await setImmediate();
  throw new Error(`${tool} was called after its trial had ended, and was not run.`);
}

function stepOf(call: Call, index: number): CallStep {
  const outcome = { kind: "executed", result: { kind: "value", value: null } } as const;
  return { kind: "call", id: `c${index + 1}`, ...call, reviews: [], outcome };
}

function toolOf({ tools }: Environment, call: Call): Tool {
  const tool = tools.find(({ name }) => name === call.tool);
  if (tool) return tool;
  const names = tools.map(({ name }) => name);
  const hint = `Add it to the environment's tools, or correct its name. ${suggest(call.tool, names)}`;
  throw new UserError("unknown-tool", `Your agent called "${call.tool}", which the system does not list.`, { hint });
}
