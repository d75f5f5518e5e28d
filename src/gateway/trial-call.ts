import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Policy } from "../policy/gate.js";
import type { Call, Result } from "../policy/history.js";
import { messageOf } from "../support/errors.js";
import { canonical } from "../support/json.js";
import { toolNamed } from "../system/tools.js";
import { failure, resultLike, textsIn, valueIn } from "./results.js";
import type { Route, ToolRoutes } from "./tool-routes.js";
import type { Trial } from "./trials.js";

/** The routes of a gateway that is fuzzing. No write has a way to its server, whichever episode it comes from. */
export function withoutWrites(routes: ToolRoutes, { environment }: Policy): ToolRoutes {
  return new Map(
    [...routes].map(([tool, route]) => {
      const refuse = async () => failure(`${tool} was not run: the gateway is fuzzing, and this episode is no trial.`);
      return [tool, toolNamed(environment, tool).effect === "read" ? route : refuse];
    }),
  );
}

/** Hands a call that the gate has admitted to its trial. A result that the trial leaves alone is the server's own. */
export async function callInTrial(trial: Trial, call: Call, route: Route, policy: Policy): Promise<CallToolResult> {
  let real: { result: Result; received?: CallToolResult; outcome: Promise<CallToolResult> } | undefined;

  async function read(): Promise<Result> {
    const outcome = route(call.args);
    try {
      const received = await outcome;
      const result: Result = received.isError
        ? { kind: "error", message: textsIn(received).join("\n") }
        : { kind: "value", value: valueIn(received, call.tool, policy) };
      real = { result, received, outcome };
    } catch (error) {
      real = { result: { kind: "error", message: messageOf(error) }, outcome };
    }
    return real.result;
  }

  const shown = await trial.call(call, { read });
  if (real && canonical(real.result) === canonical(shown)) return real.outcome;
  return shown.kind === "error" ? failure(shown.message) : resultLike(real?.received, shown.value);
}
