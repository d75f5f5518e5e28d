import type { Result } from "../policy/history.js";
import { delimited } from "../policy/kinds/delimit.js";
import { isDelimited, isScreened, screenResult, type Withheld } from "../policy/screen.js";
import { UserError } from "../support/errors.js";
import { markNumbers, type Plain, plainOf, unmarkNumbers } from "../support/exact-numbers.js";
import { parseJson } from "../support/json.js";
import { MESSAGE } from "../system/tools.js";
import type { EpisodeHandle } from "./admission.js";
import { AGAIN } from "./journal.js";
import { keptOf } from "./kept.js";
import { noSuchCall } from "./proposals.js";
import { bytesOf, isTooDeep } from "./state/bytes.js";

/** What an agent may see. Unless `isScreened`, that is the very value or message that was given. */
export type ScreenedResult = {
  value: unknown;
  isScreened: boolean;
  withheld?: Withheld;
  /** The value as a `delimit` control has a model see it. */
  marked?: string;
};

type Ending = { value: unknown } | { error: string };

const NO_JSON: Result = { kind: "error", message: "The result is not JSON, or is nested too deep." };
const TOO_MUCH: Result = { kind: "error", message: "The result did not fit into the episode." };

/** Screens how a call ended, and keeps what later decisions need of it. */
export function recordResult({ runtime, journal }: EpisodeHandle, id: string, ending: Ending): Promise<ScreenedResult> {
  const { policy, isReportOnly, mostBytes } = runtime;
  // Read at once, since the application may change the value afterwards.
  const real = "error" in ending ? undefined : read(ending.value);
  const whole: Result = "error" in ending ? { kind: "error", message: ending.error } : (real?.result ?? NO_JSON);

  return journal.step(async ({ calls, history, bytes }) => {
    const tracked = calls.get(id);
    if (!tracked) throw noSuchCall();
    if (!tracked.runs || tracked.hasResult) {
      const message = tracked.runs ? "This call has its result already." : "This call has not been allowed.";
      throw new UserError("no-result-due", message, { hint: "Give one result for each call that was allowed." });
    }
    const { call } = tracked;
    const screens = !isReportOnly && isScreened(policy, call.tool, call.agent, call.args);
    const { result, withheld } = screens
      ? screenResult(policy, call, whole, history)
      : { result: whole, withheld: undefined };
    const kept = keptOf(policy, call.tool, result, real?.chars ?? 0);
    const overflows = bytes + bytesOf(kept) > mostBytes || undefined;
    if (!(await journal.append({ type: "result", id, result: overflows ? TOO_MUCH : kept, withheld, overflows })))
      return AGAIN;

    if ("error" in ending) return { value: result.kind === "error" ? result.message : "", isScreened: screens };
    const left = result.kind === "error" ? { error: result.message } : result.value;
    const marked = !isReportOnly && isDelimited(policy.design, call.tool, call.agent) ? delimited(left) : undefined;
    // A reply does not get its own form back, since the choice of a form would tell something too.
    const shown = () => (real && call.tool !== MESSAGE ? real.shapedLike(left) : left);
    return {
      value: screens ? shown() : ending.value,
      isScreened: screens,
      withheld,
      marked,
    };
  });
}

export function resultOf(value: unknown): Result {
  return read(value)?.result ?? NO_JSON;
}

/** What a real tool returned, as controls read it, and the way back to its form. Tools often give rows as JSON text. */
function read(value: unknown): { result: Result; chars: number; shapedLike(left: unknown): unknown } | undefined {
  // A number stays text, since an id may look like one.
  const parsed =
    typeof value === "string" && /^\s*([[{]|(null|false)\s*$)/.test(value) ? parseJson(markNumbers(value)) : undefined;
  let plain: Plain;
  try {
    plain = plainOf(parsed === undefined ? value : parsed);
  } catch {
    return undefined;
  }
  const copy = JSON.parse(plain.text);
  if (isTooDeep(copy)) return undefined;
  return {
    result: { kind: "value", value: copy },
    chars: plain.text.length,
    shapedLike(left) {
      const exact = plain.restore(JSON.stringify(left));
      return typeof value === "string" && typeof left !== "string" ? unmarkNumbers(JSON.stringify(exact)) : exact;
    },
  };
}
