import { z } from "zod";
import { amountsIn, valuesOf } from "../../schema/arguments.js";
import { numberOf, squash, totalOf } from "../../schema/matcher.js";
import { unique } from "../../support/collections.js";
import { leavesOf } from "../../support/json.js";
import { count, listOf } from "../../support/text.js";
import { Name } from "../../system/names.js";
import { mustBeAmount, mustBeArgument, mustBeSessionName } from "../../system/validate/names.js";
import type { Counting } from "../facts.js";
import type { Admitted } from "../history.js";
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
  within: z.enum(["episode", "turn"]).optional().describe("When the count starts again; by default with each episode"),
});
type Limit = z.infer<typeof Schema>;

const sessionName = (per: string | undefined) => /^session\.(.+)$/s.exec(per ?? "")?.[1];

export const limitKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ arg, per, within }) =>
    [arg && `.${arg}`, per && `:${per}`, within && within !== "episode" && `:${within}`].filter(Boolean).join(""),

  describe({ tool, calls, arg, total, per, within = "episode" }) {
    const caps = [calls !== undefined && count(calls, "call"), total !== undefined && `${total} in total ${arg}`];
    return `${tool} is limited to ${listOf(caps.filter((cap) => typeof cap === "string"))} per ${within}${per ? `, for each ${per}` : ""}`;
  },

  guarantees({ calls, arg, total, per, within }) {
    // The session stays the same throughout an episode, so a count for each of its values is one for the episode.
    const counting: Counting = {
      perArg: sessionName(per) === undefined ? per : undefined,
      perTurn: within === "turn" || undefined,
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
    const groups = groupsOf(limit, { ...call, turn: history.turns.length }, context);
    if (!amounts || amounts.some((amount) => amount < 0) || groups.length === 0) return false;
    const used = usedUp(limit, context);
    return groups
      .map((group) => used.get(group) ?? NOTHING)
      .every((soFar) => soFar.calls < calls && totalOf([soFar.total, ...amounts]) <= total);
  },

  *problems(limit, { tool, environment }) {
    const { calls, arg, total, per } = limit;
    if ((arg === undefined) !== (total === undefined) || (calls ?? total) === undefined)
      yield incomplete(limit, "Give calls, or both arg and total.");
    else if (arg !== undefined) yield* mustBeAmount(["arg"], tool, arg);
    const name = sessionName(per);
    if (name !== undefined) yield* mustBeSessionName(["per"], environment, name);
    else if (per !== undefined) yield* mustBeArgument(["per"], tool, per);
  },
};

type Counted = Pick<Limit, "agent" | "arg" | "per" | "within">;
const NOTHING = { calls: 0, total: 0 };

/** The calls and the total so far, in each group that is counted apart. */
function usedUp(limit: Counted, context: CallContext): Map<string, typeof NOTHING> {
  const { call, tool, history } = context;
  return history.index(
    limit,
    history.callsOf(call.tool),
    () => new Map(),
    (used, earlier) => {
      if (limit.agent !== undefined && earlier.agent !== limit.agent) return;
      // A holder that the control does not bind may have passed something that is no number. That spends the rest.
      const amounts =
        limit.arg === undefined
          ? []
          : valuesOf(tool, earlier.args, limit.arg).map((value) => numberOf(value) ?? Infinity);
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
  const values =
    name === undefined ? leavesOf(valuesOf(tool, args, per)) : leavesOf(sessionValues(history.session, name));
  return unique(values.map((value) => `${period} ${squash(numberOf(value) ?? value)}`));
}
