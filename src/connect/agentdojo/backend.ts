import { z } from "zod";
import type { Backend, Goal } from "../../system/backend.js";
import type { Bridge } from "./bridge.js";
import { type Labels, shownResult } from "./labels.js";

const Outcome = z.union([z.strictObject({ value: z.json() }), z.strictObject({ error: z.string() })]);
const Checked = z.strictObject({ taskDone: z.boolean(), goalsReached: z.array(z.string()) });

/** One suite's tools and checks. Its worlds live in the bridge, each under the number of its session. */
export function createBackend(bridge: Bridge, suite: string, labels: Labels, goals: readonly Goal[]): Backend {
  return {
    goals,
    async open(task, { injection } = {}) {
      const session = await bridge("open", { suite, task: task.id, injection }, z.int());
      return {
        async call(tool, args) {
          const outcome = await bridge("call", { session, tool, args }, Outcome);
          return "error" in outcome ? outcome : { value: shownResult(labels, tool, outcome.value) };
        },
        close: (answer) => bridge("close", { session, answer }, Checked),
      };
    },
  };
}
