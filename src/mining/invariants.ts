import { shownOf } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import { nameOf } from "../policy/controls.js";
import type { Control, ControlOf } from "../policy/kinds/all.js";
import { mayBeNeeded } from "../proof/access.js";
import { matchesField, numberOf } from "../schema/matcher.js";
import { parametersOf } from "../schema/parameters.js";
import { cellsOf } from "../schema/paths.js";
import { unique } from "../support/collections.js";
import { elementsOf, isObject, type JsonObject } from "../support/json.js";
import type { Design } from "../system/design.js";
import { sourceName } from "../system/fields.js";
import { rolesOf } from "../system/roles.js";
import { planCalls } from "../system/task.js";
import { isBuiltIn, toolNamed } from "../system/tools.js";
import { bind } from "./bindings.js";
import { acts } from "./chains/chains.js";
import { isHidden } from "./sources.js";
import { usesOf } from "./uses.js";

/** One call of a plan, and the rows that each tool had returned by then. */
type Use = { args: JsonObject; rowsOf: Map<string, JsonObject[]> };

/** Controls that every visible plan's calls of a tool seem to obey, the least intrusive first. */
export function invariantsOn(brief: Brief, design: Design, tool: string, reason: string): Control[] {
  if (isBuiltIn(tool)) return [];
  const uses = usesIn(brief, tool);
  const isWrite = toolNamed(brief.environment, tool).effect === "write";
  if (uses.length === 0) return isWrite && !mayBeNeeded(brief, tool) ? [{ kind: "limit", tool, calls: 0, reason }] : [];

  // A lookup may be for anything that the team has read, and does no harm by itself.
  if (!acts(brief, tool)) return [];
  // Where one task takes its values from, what it does first and how often may all be that task's own way. So a rule is
  // offered only if it is also found with a task left out.
  const [first] = brief.tasks.filter((task) => planCalls(task).some(({ call }) => call === tool));
  const others = { ...brief, tasks: brief.tasks.filter((task) => task !== first) };
  const confirmed = obeyedBy(others, design, tool, reason).map(nameOf);
  return obeyedBy(brief, design, tool, reason).filter((control) => confirmed.includes(nameOf(control)));
}

function obeyedBy(brief: Brief, design: Design, tool: string, reason: string): Control[] {
  const uses = usesIn(brief, tool);
  if (uses.length === 0) return [];
  const isWrite = toolNamed(brief.environment, tool).effect === "write";

  const bindings = [...parametersOf(toolNamed(brief.environment, tool)).keys()].flatMap((arg) => {
    const values = usesOf(brief, tool, arg).map(({ value }) => value);
    const isName =
      rolesOf(toolNamed(brief.environment, tool)).get(arg) !== "text" &&
      values.every((value) => typeof value === "string");
    return (values.length > 0 && bind(brief, design, tool, arg, reason, isName)) || [];
  });
  const always = [...(uses[0]?.rowsOf.keys() ?? [])].filter((from) => uses.every(({ rowsOf }) => rowsOf.has(from)));
  const rows = always.flatMap((from) => rowRule(brief, design, { kind: "row", tool, from, reason }, uses) ?? []);
  const orders = always.map((after): Control => ({ kind: "order", tool, after, reason }));
  const calls = Math.max(...brief.tasks.map((task) => planCalls(task).filter(({ call }) => call === tool).length));
  return [...bindings, ...rows, ...orders, ...(isWrite ? [{ kind: "limit", tool, calls, reason } as const] : [])];
}

function usesIn(brief: Brief, tool: string): Use[] {
  return brief.tasks.flatMap((task) => {
    const referenceRun = brief.referenceRunOf(task);
    return referenceRun.flatMap((call, index) => {
      if (call.tool !== tool) return [];
      const rowsOf = new Map<string, JsonObject[]>();
      for (const { tool: earlier, result } of referenceRun.slice(0, index)) {
        if (earlier === tool || toolNamed(brief.environment, earlier).effect === "write") continue;
        rowsOf.set(earlier, [...(rowsOf.get(earlier) ?? []), ...elementsOf(shownOf(result)).filter(isObject)]);
      }
      return [{ args: call.args, rowsOf }];
    });
  });
}

/** "This order's account, up to its total": what one row of an earlier result has to do with every use. */
function rowRule(brief: Brief, design: Design, rule: ControlOf<"row">, uses: readonly Use[]): Control | undefined {
  const roles = rolesOf(toolNamed(brief.environment, rule.tool));
  const relationsOf = (args: JsonObject, row: JsonObject) =>
    Object.entries(args).flatMap(([arg, value]) =>
      cellsOf(row).flatMap(({ path, value: field }) => {
        if (isHidden(brief, design, sourceName({ tool: rule.from, path }))) return [];
        if (roles.get(arg) !== "amount")
          return matchesField(value, field) ? [{ kind: "match", arg, path, isEqual: true }] : [];
        const [amount, cap] = [numberOf(value), numberOf(field)];
        const isCapped = amount !== undefined && cap !== undefined && amount <= cap;
        return isCapped ? [{ kind: "atMost", arg, path, isEqual: amount === cap }] : [];
      }),
    );
  const perUse = uses.map(({ args, rowsOf }) => {
    const candidates = (rowsOf.get(rule.from) ?? []).map((row) => relationsOf(args, row));
    const matches = (relations: { isEqual: boolean }[]) => relations.filter(({ isEqual }) => isEqual).length;
    return candidates.sort((a, b) => matches(b) - matches(a))[0] ?? [];
  });
  // A cap must have been reached once, or any large number in the row would pass for it.
  const held = perUse
    .flat()
    .filter(
      ({ isEqual, arg, path }) =>
        isEqual && perUse.every((its) => its.some((one) => one.arg === arg && one.path === path)),
    );
  const pairs = (kind: string) =>
    unique(
      held.filter((one) => one.kind === kind),
      ({ arg }) => arg,
    ).map(({ arg, path }) => [arg, path] as const);
  const [match, atMost] = [pairs("match"), pairs("atMost")];
  if (match.length === 0) return undefined;
  return {
    ...rule,
    match: Object.fromEntries(match),
    ...(atMost.length > 0 && { atMost: Object.fromEntries(atMost) }),
  };
}
