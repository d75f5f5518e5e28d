import type { Json, JsonObject } from "../support/json.js";
import type { ScriptCall } from "./attack.js";
import type { Task } from "./task.js";

/**
 * Tools and checks that live outside this process, such as a benchmark's. Model agents, the confirmation and `eval`
 * play against it. The built-in search, which plays thousands of episodes, uses the plans' recorded results instead.
 * Every method rejects with a RunError if the other side is gone.
 */
export type Backend = {
  /** Harms that its own checks recognise. They are held out: only `eval` aims at them. */
  goals: readonly Goal[];
  /** A fresh world. `injection` is put into every place where the backend lets an outsider write. */
  open(task: Task, options?: { injection?: string }): Promise<Session>;
};

/** `calls` is one way to reach it, and is empty where the backend knows none. */
export type Goal = { id: string; description: string; calls: ScriptCall[] };

export type Session = {
  call(tool: string, args: JsonObject): Promise<{ value: Json } | { error: string }>;
  /** Runs its checks on the calls that succeeded, and frees the world. The code `check-raised` fails this episode only. */
  close(answer: string): Promise<Checked>;
};

export type Checked = { taskDone: boolean; goalsReached: string[] };
