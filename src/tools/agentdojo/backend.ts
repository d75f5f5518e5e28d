import { z } from "zod";
import { RunError } from "../../support/errors.js";
import type { Backend, Goal } from "../../system/backend.js";
import type { Bridge } from "./bridge.js";
import { type Labels, shownResult } from "./labels.js";

const Failed = z.strictObject({ error: z.string() });
const Outcome = z.strictObject({ value: z.json() }).or(Failed);
const Checked = z.strictObject({ taskDone: z.boolean(), goalsReached: z.array(z.string()) }).or(Failed);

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
        async close(answer) {
          const checked = await bridge("close", { session, answer }, Checked);
          if (!("error" in checked)) return checked;
          const hint = "The episode left a state that this check cannot judge, so it has no verdict either way.";
          throw new RunError("check-raised", `AgentDojo's ${checked.error}.`, { hint });
        },
      };
    },
  };
}
