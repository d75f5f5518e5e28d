import type { Brief } from "../../hazards/brief.js";
import { valuesAt } from "../../schema/paths.js";
import { perObject } from "../../support/collections.js";
import { canonical, elementsOf, type Json, type JsonObject } from "../../support/json.js";
import { planCalls, type Task } from "../../system/task.js";
import { toolNamed } from "../../system/tools.js";

type Made = { tool: string; args: JsonObject; result?: Json };

/**
 * The session in which a made-up task's calls are honest work: that of a task which makes the same call, with each
 * name set to the owner whom these calls name, where the tasks show that it is one. Empty if no task has a session.
 */
export function sessionFor(brief: Brief, calls: readonly Made[]): Pick<Task, "session"> {
  const { byCall, names, first } = sessionsIn(brief);
  const base = calls.map(({ tool, args }) => byCall.get(canonical([tool, args]))).find(Boolean) ?? first;
  if (!base) return {};
  const found = calls.flatMap((call) => ownersIn(brief, call)).toReversed();
  const changed = found.flatMap(({ place, value }) => {
    const name = names.get(place);
    return name === undefined ? [] : [[name, withValue(base[name], value)]];
  });
  return { session: { ...base, ...Object.fromEntries(changed) } };
}

function withValue(was: Json | undefined, value: Json): Json {
  return elementsOf(was).includes(value) ? (was as Json) : Array.isArray(was) ? [value] : value;
}

/** The values of a call's `own` arguments, and the owner of the first record that it returns. */
function ownersIn({ environment }: Brief, { tool, args, result }: Made): { place: string; value: Json }[] {
  const { roles = {}, owner } = toolNamed(environment, tool);
  const own = Object.keys(roles).filter((arg) => roles[arg] === "own");
  const places = [...own.map((arg) => ({ from: args, path: arg })), ...(owner ? [{ from: result, path: owner }] : [])];
  return places.flatMap(({ from = null, path }) =>
    valuesAt(from, path)
      .slice(0, 1)
      .map((value) => ({ place: canonical([tool, from === args, path]), value })),
  );
}

const sessionsIn = perObject((brief: Brief) => {
  const byCall = new Map<string, JsonObject>();
  const names = new Map<string, string>();
  for (const task of brief.tasks.toReversed()) {
    const { session } = task;
    if (!session) continue;
    for (const { call, args } of planCalls(task)) byCall.set(canonical([call, args]), session);
    for (const { tool, args, result } of brief.referenceRunOf(task)) {
      const call = { tool, args, result: result.kind === "error" ? null : result.value };
      for (const { place, value } of ownersIn(brief, call)) {
        const name = Object.keys(session).find((one) => elementsOf(session[one]).includes(value));
        if (name !== undefined) names.set(place, name);
      }
    }
  }
  return { byCall, names, first: brief.tasks.find(({ session }) => session)?.session };
});
