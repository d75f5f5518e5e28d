import { canonical } from "../../../support/json.js";
import { resultsByCall } from "../steps.js";
import type { CallTurn, LoggedTurn, ResultTurn } from "../turns.js";

/** The call that a tool ran, and its result if that was recorded. */
export type ToolRun = { call: CallTurn; result?: ResultTurn };

/** A call shows in a model's output, in its tool's step, and in every later prompt. It must count once. */
export class Calls {
  private readonly byName = new Map<string, CallTurn[]>();
  private readonly runs = new Map<CallTurn, CallTurn>();
  private readonly executed = new Set<CallTurn>();
  private readonly answered = new Set<CallTurn>();
  private readonly failed = new Set<CallTurn>();
  private latest = new Set<CallTurn>();

  /** What is new in a prompt's history. Unless `isWhole`, only the calls since its last request can be. */
  told(history: readonly LoggedTurn[], isWhole: boolean): LoggedTurn[] {
    const results = resultsByCall(history);
    const paired = new Set(results.values());
    const taken = new Set<CallTurn>();
    const since = isWhole ? 0 : history.findLastIndex(({ kind }) => kind === "request");
    return history.flatMap((turn, at): LoggedTurn[] => {
      if (turn.kind === "result") return paired.has(turn) ? [] : [turn];
      if (turn.kind !== "call") return isWhole ? [turn] : [];
      const known = this.like(turn).find((one) => !taken.has(one));
      if (!known && at < since) return [];
      const call = known ?? this.add(turn);
      taken.add(call);
      return [...(known ? [] : [call]), ...this.answer(call, results.get(turn))];
    });
  }

  wanted(output: readonly LoggedTurn[], agent: string | undefined): LoggedTurn[] {
    const results = resultsByCall(output);
    const taken = new Set<CallTurn>();
    this.latest = taken;
    return output.flatMap((turn): LoggedTurn[] => {
      if (turn.kind !== "call") return turn.kind === "unread" ? [turn] : [];
      const isOver = (one: CallTurn) => this.executed.has(one) || this.answered.has(one) || taken.has(one);
      const known = this.like(turn).find((one) => !isOver(one));
      const call = known ?? this.add({ ...turn, agent: turn.agent ?? agent });
      taken.add(call);
      return [...(known ? [] : [call]), ...this.answer(call, results.get(turn))];
    });
  }

  ran({ call: run, result }: ToolRun, agent: string | undefined): LoggedTurn[] {
    const waiting = (this.byName.get(run.name) ?? []).filter((one) => !this.executed.has(one));
    // A tool's step may hold its arguments with defaults filled in, or only the value of its one argument.
    const known =
      waiting.find((one) => isSameCall(one, run) && (run.id !== undefined || !this.answered.has(one))) ??
      waiting.find((one) => (one.id === undefined || run.id === undefined) && !this.answered.has(one));
    const call = known ?? this.add(run);
    call.agent ??= agent;
    this.executed.add(call);
    this.runs.set(run, call);
    return [...(known ? [] : [call]), ...this.answer(call, result)];
  }

  /** A handoff has no tool's step, so it is the call of the last reply that did not run. */
  handed(to: string, agent: string | undefined): LoggedTurn[] {
    const passes = { to, kind: "handoff" as const };
    const [only, ...others] = [...this.latest].filter((one) => !this.executed.has(one) && !this.answered.has(one));
    if (!only) return [{ kind: "call", name: `transfer_to_${to}`, args: {}, agent, passes }];
    // Of several, their results tell.
    if (others.length === 0) only.passes = passes;
    return [];
  }

  madeBy(run: CallTurn): CallTurn {
    return this.runs.get(run) ?? run;
  }

  private like(call: CallTurn): CallTurn[] {
    return (this.byName.get(call.name) ?? []).filter((known) => isSameCall(known, call));
  }

  private add(turn: CallTurn): CallTurn {
    const call = { ...turn };
    this.byName.set(call.name, [...(this.byName.get(call.name) ?? []), call]);
    return call;
  }

  /** The first result stands, unless a later one shows that the call failed. */
  private answer(call: CallTurn, result: ResultTurn | undefined): LoggedTurn[] {
    if (!result || (this.answered.has(call) && !(result.failed && !this.failed.has(call)))) return [];
    this.answered.add(call);
    if (result.failed) this.failed.add(call);
    return [{ ...result, call }];
  }
}

function isSameCall(known: CallTurn, other: CallTurn): boolean {
  if (known.id !== undefined && other.id !== undefined) return known.id === other.id;
  return other.args === undefined || canonical(known.args) === canonical(other.args);
}
