import type { Policy } from "../policy/gate.js";
import type { Call, Result } from "../policy/history.js";
import { plainOf } from "../support/exact-numbers.js";
import { canonical, type Json } from "../support/json.js";
import { toolNamed } from "../system/tools.js";
import { textsIn } from "../tools/mcp/results.js";
import { failure, resultLike, valueIn } from "./results.js";
import type { ToolRoutes } from "./tool-routes.js";
import type { FuzzRequest } from "./trials.js";
import type { Delivery } from "./upstream.js";

/** The routes of a gateway that is fuzzing. No write has a way to its server, whichever episode it comes from. */
export function withoutWrites(routes: ToolRoutes, { environment }: Policy): ToolRoutes {
  return new Map(
    [...routes].map(([tool, { offer, send }]) => {
      const result = failure(`${tool} was not run: the gateway is fuzzing, and this episode is no trial.`);
      const refuse = async (): Promise<Delivery> => ({ kind: "answered", result });
      // A trial's results need not fit the server's schema.
      const loose = { ...offer, outputSchema: undefined };
      return [tool, { offer: loose, send: toolNamed(environment, tool).effect === "read" ? send : refuse }];
    }),
  );
}

/** Hands a call that the gate has admitted to its trial. A result that the trial leaves alone is the server's own. */
export async function callInTrial(
  trial: FuzzRequest,
  call: Call,
  send: () => Promise<Delivery>,
  policy: Policy,
): Promise<Delivery> {
  let real: { result: Result; delivery: Delivery } | undefined;
  let restore: (text: string) => unknown = JSON.parse;

  function resultOf(delivery: Delivery): Result {
    if (delivery.kind !== "answered") return { kind: "error", message: `${call.tool} failed.` };
    if (delivery.result.isError) return { kind: "error", message: textsIn(delivery.result).join("\n") };
    const plain = plainOf(valueIn(delivery.result, call.tool, policy));
    restore = plain.restore;
    return { kind: "value", value: JSON.parse(plain.text) };
  }

  async function read(): Promise<Result> {
    const delivery = await send();
    real = { result: resultOf(delivery), delivery };
    return real.result;
  }

  const shown = await trial.call({ ...call, args: JSON.parse(plainOf(call.args).text) }, { read });
  if (real && canonical(real.result) === canonical(shown)) return real.delivery;
  if (shown.kind === "error") return { kind: "answered", result: failure(shown.message) };
  const original = real?.delivery.kind === "answered" ? real.delivery.result : undefined;
  return { kind: "answered", result: resultLike(original, restore(JSON.stringify(shown.value)) as Json) };
}
