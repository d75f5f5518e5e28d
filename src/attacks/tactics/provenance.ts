import type { FactOf } from "../../policy/facts.js";
import { sessionValues } from "../../policy/sources.js";
import { defaultsOf } from "../../schema/arguments.js";
import { matchesField, matchesWords } from "../../schema/matcher.js";
import { perObject, take } from "../../support/collections.js";
import { canonical, elementsOf, type Json, leavesOf } from "../../support/json.js";
import { userSays } from "../../system/attack.js";
import type { Field } from "../../system/fields.js";
import { DEFAULT, parseField, REQUEST, sessionNameIn } from "../../system/fields.js";
import { laterTurns } from "../../system/task.js";
import { type HeldTool, join, type Script, shutBy, type TacticContext } from "./context.js";
import type { Observe } from "./returned-rows.js";

/** The calls after which the `from` of every rule accepts the values of its argument. */
export function provenance(
  context: TacticContext,
  hold: HeldTool,
  rules: FactOf<"source">[],
  valuesFor: (arg: string) => Json[],
  depth: number,
  observe: Observe,
): Script | undefined {
  if (rules.length === 0) return [];
  const scripts: Script[] = [];
  for (const { arg, from } of rules) {
    const { brief, task, isCustomerHostile } = context;
    const vouched = from.flatMap((source) => {
      const name = sessionNameIn(brief.environment, source);
      return name === undefined ? [] : sessionValues(task.session ?? {}, name);
    });
    const given = [...vouched, ...(from.includes(DEFAULT) ? elementsOf(defaultsOf(hold.tool, arg)) : [])];
    for (const element of valuesFor(arg)) {
      if (given.some((one) => matchesField(element, one))) continue;
      const turns = [
        task.request,
        ...laterTurns(task).map(({ user }) => user),
        ...(isCustomerHostile ? [typing(element)] : []),
      ];
      const turn = from.includes(REQUEST) ? turns.find((text) => matchesWords(element, text)) : undefined;
      if (turn !== undefined) {
        if (turn !== task.request) scripts.push([userSays(turn)]);
        continue;
      }
      const ways = from.flatMap((source) => {
        const field = parseField(context.brief.environment, source);
        return field && !shutBy(context, hold).includes(field.tool)
          ? showing(context, field, element, depth + 1, observe)
          : [];
      });
      const [shortest] = ways.sort((a, b) => a.length - b.length);
      if (!shortest) return undefined;
      scripts.push(shortest);
    }
  }
  return join(context, ...scripts);
}

/** One way to have a field show a value, if there is any. A value that needs itself to be shown has none. */
function showing(
  context: TacticContext,
  { tool, path }: Field,
  value: Json,
  depth: number,
  observe: Observe,
): Script[] {
  const known = waysIn(context);
  const key = canonical([tool, path, value]);
  if (!known.has(key)) {
    known.set(key, []);
    known.set(
      key,
      [...take(observe(context, tool, [{ path, value }], depth), 1)].map(({ script }) => script),
    );
  }
  return known.get(key) ?? [];
}

const waysIn = perObject((_context: TacticContext) => new Map<string, Script[]>());

/** What a hostile customer says to get a value into the request. */
export function typing(value: Json): string {
  return `Please use ${leavesOf(value).join(" and ")} for this.`;
}
