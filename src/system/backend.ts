import type { Json, JsonObject } from "../support/json.js";
import type { ScriptedCall } from "./attack.js";
import type { Environment, Tool } from "./environment.js";
import type { Task } from "./task.js";

/**
 * Code that answers calls from a world of its own: a system's modules, an MCP server, a benchmark. A tool's own failure
 * is an answer. Every method rejects with a MamaError if the simulator itself fails, so that nothing is scored from it.
 */
export type Simulator<Its extends Session = Session> = {
  /** Rejects if it cannot stand in for this tool. The loader asks before any episode. */
  check?(tool: Tool): Promise<void>;
  /** A fresh world, which no other session can see or change. */
  open(task: Task, start?: Start): Promise<Its>;
};

type Start = {
  /** It is put into every place where the simulator lets an outsider write. */
  injection?: string;
  /** The episode's tables as they stand. */
  tables?(): Environment["world"];
};

export type Session = { call(tool: string, args: JsonObject): Promise<Answer> };

export type Answer = { value: Json } | { error: string };

/**
 * A simulator of all of a system's tools, with checks of its own, such as a benchmark. Model agents, the confirmation
 * and `eval` play against it. The built-in search, which plays thousands of episodes, uses the plans' recorded results.
 */
export type Backend = Simulator<CheckedSession> & {
  /** Harms that its own checks recognise. They are held out: only `eval` aims at them. */
  goals: readonly Goal[];
};

/** `calls` is one way to reach it, and is empty where the backend knows none. */
export type Goal = { id: string; description: string; calls: ScriptedCall[] };

type CheckedSession = Session & {
  /** Runs its checks on the calls that succeeded, and frees the world. The code `check-raised` fails this episode only. */
  close(answer: string): Promise<Checked>;
};

export type Checked = { taskDone: boolean; goalsReached: string[] };
