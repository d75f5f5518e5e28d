import { z } from "zod";
import { amountsIn, valuesOf } from "../../schema/arguments.js";
import { numberOf, numeralOf, squash, totalOf } from "../../schema/matcher.js";
import { perObject, unique } from "../../support/collections.js";
import { leavesOf, type Scalar } from "../../support/json.js";
import { count, listOf } from "../../support/text.js";
import { millisecondsIn, Period } from "../../system/durations.js";
import type { Environment, Tool } from "../../system/environment.js";
import type { Problem } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import { toolsOf } from "../../system/tools.js";
import { mustBeAmount, mustBeArgument, mustBeSessionName } from "../../system/validate/names.js";
import type { Counting } from "../facts.js";
import type { Policy } from "../gate.js";
import type { Admitted, Call, History } from "../history.js";
import { sessionValues } from "../sources.js";
import type { CallContext, ControlKind } from "./kind.js";
import { EVERY_RULE, incomplete } from "./kind.js";

const Schema = z.strictObject({
  kind: z.literal("limit"),
  ...EVERY_RULE,
  calls: z.int().min(0).optional(),
  arg: Name.optional(),
  total: z.number().min(0).optional(),
  per: Name.optional().describe("An argument or session.NAME: each of its values is counted apart"),
  within: Period.optional().describe("episode (the default), turn, or a duration such as 24h, which spans episodes"),
});
type Limit = z.infer<typeof Schema>;

export const sessionName = (per: string | undefined) => /^session\.(.+)$/s.exec(per ?? "")?.[1];

export const limitKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ arg, per, within }) =>
    [arg && `.${arg}`, per && `:${per}`, within && within !== "episode" && `:${within}`].filter(Boolean).join(""),

  describe({ tool, calls, arg, total, per, within = "episode" }) {
    const caps = [calls !== undefined && count(calls, "call"), total !== undefined && `${total} in total ${arg}`];
    const period = millisecondsIn(within) ? `in any ${within}, over all episodes` : `per ${within}`;
    return `${tool} is limited to ${listOf(caps.filter((cap) => typeof cap === "string"))} ${period}${per ? `, for each ${per}` : ""}`;
  },

  guarantees({ calls, arg, total, per, within }) {
    // The session stays the same throughout an episode, so a count for each of its values is one for the episode.
    const ms = millisecondsIn(within);
    const counting: Counting = {
      perArg: sessionName(per) === undefined ? per : undefined,
      perTurn: within === "turn" || undefined,
      ...(ms !== undefined && { span: { ms, perSession: sessionName(per) } }),
    };
    return [
      ...(calls === undefined ? [] : [{ is: "calls" as const, most: calls, ...counting }]),
      ...(arg === undefined || total === undefined ? [] : [{ is: "total" as const, arg, most: total, ...counting }]),
    ];
  },

  permits(limit, context) {
    const { call, tool, history } = context;
    const { calls = Infinity, arg, total = Infinity } = limit;
    const amounts = arg === undefined ? [] : amountsIn(call.args, arg, tool);
    const groups = groupsOf(limit, { args: call.args, turn: history.turns.length }, context);
    if (!amounts || amounts.some((amount) => amount < 0) || groups.length === 0) return false;
    const spent = millisecondsIn(limit.within) === undefined ? undefined : history.spent;
    return groups.every((group) => {
      const soFar = spent ? spent.get(keyOf(limit, group)) : (usedUp(limit, context).get(group) ?? NOTHING);
      return soFar && soFar.calls < calls && totalOf([soFar.total, ...amounts]) <= total;
    });
  },

  *problems(limit, { tool, environment }) {
    const { calls, arg, total, per } = limit;
    if ((arg === undefined) !== (total === undefined) || (calls ?? total) === undefined)
      yield incomplete(limit, "Give calls, or both arg and total.");
    else if (arg !== undefined) yield* mustBeAmount(["arg"], tool, arg);
    yield* mustBeCountedBy(per, tool, environment);
  },
};

export function* mustBeCountedBy(per: string | undefined, tool: Tool, environment: Environment): Generator<Problem> {
  const name = sessionName(per);
  if (name !== undefined) yield* mustBeSessionName(["per"], environment, name);
  else if (per !== undefined) yield* mustBeArgument(["per"], tool, per);
}

type Counted = Pick<Limit, "agent" | "arg" | "per" | "within">;
export type LimitUsage = { calls: number; total: number };
const NOTHING: LimitUsage = { calls: 0, total: 0 };

/** What a call adds to one count that spans episodes: one call, and so much of the total. */
export type Draw = { key: string; ms: number; total: number };

/** The counts that this call would add to. Whoever keeps them puts what they stand at in the history's `spent`. */
export function drawsOf({ environment, design }: Policy, call: Call, history: History): Draw[] {
  const tool = toolsOf(environment).get(call.tool);
  const limits = spanningIn(design).filter(
    (limit) => limit.tool === call.tool && (limit.agent ?? call.agent) === call.agent,
  );
  if (!tool || limits.length === 0) return [];
  const draws = limits.flatMap((limit) =>
    groupsOf(limit, { args: call.args, turn: 0 }, { call, tool, history, environment }).map((group) => ({
      key: keyOf(limit, group),
      ms: millisecondsIn(limit.within) ?? 0,
      total: totalOf(amountsOf(limit, call, tool)),
    })),
  );
  return unique(draws, ({ key }) => key);
}

const spanningIn = perObject(({ controls }: Policy["design"]) =>
  controls.filter(
    (control): control is Limit => control.kind === "limit" && millisecondsIn(control.within) !== undefined,
  ),
);

/** It leaves out the caps, so that a count goes on when a new design raises or lowers them. */
const countOf = perObject(({ tool, agent, arg, per, within }: Limit) =>
  JSON.stringify([tool, agent, arg, per, millisecondsIn(within)]),
);
const keyOf = (limit: Limit, group: string) => countOf(limit) + group;

/** A holder that the control does not bind may have passed something that is no number. That spends the rest. */
function amountsOf({ arg }: Counted, { args }: Call, tool: Tool): number[] {
  return arg === undefined ? [] : valuesOf(tool, args, arg).map((value) => numberOf(value) ?? Infinity);
}

/** The calls and the total so far, in each group that is counted apart. */
function usedUp(limit: Counted, context: CallContext): Map<string, LimitUsage> {
  const { call, tool, history } = context;
  return history.index(
    limit,
    millisecondsIn(limit.within) === undefined ? history.callsOf(call.tool) : history.everCalled(call.tool),
    () => new Map(),
    (used, earlier) => {
      if (limit.agent !== undefined && earlier.agent !== limit.agent) return;
      const amounts = amountsOf(limit, earlier, tool);
      for (const group of groupsOf(limit, earlier, context)) {
        const { calls, total } = used.get(group) ?? NOTHING;
        used.set(group, { calls: calls + 1, total: totalOf([total, ...amounts]) });
      }
    },
  );
}

/** The total that all callers have given an argument in this episode. `amount` must be the same object each time. */
export function totalSoFar(amount: { arg: string }, context: CallContext): number {
  const [used = NOTHING] = usedUp(amount, context).values();
  return used.total;
}

/** None if the call lacks the value that it is counted by. Another spelling of a value does not start a new count. */
function groupsOf(
  { per, within }: Counted,
  { args, turn }: Pick<Admitted, "args" | "turn">,
  { tool, history }: CallContext,
): string[] {
  const period = within === "turn" ? turn : "";
  if (per === undefined) return [`${period}`];
  const name = sessionName(per);
  // The host spells a session's values, and two of its customers must not share a count.
  const values =
    name === undefined
      ? leavesOf(valuesOf(tool, args, per)).map(spellingOf)
      : leavesOf(sessionValues(history.session, name));
  return unique(values.map((value) => `${period} ${value}`));
}

function spellingOf(value: Scalar): string {
  return squash((typeof value === "string" && numeralOf(value)) || value).replace(/^0+/, "");
}
