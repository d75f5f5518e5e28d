import { factsOf } from "../policy/controls.js";
import { fieldsReadBy } from "../policy/facts.js";
import type { Policy } from "../policy/gate.js";
import type { Result } from "../policy/history.js";
import { isObject, type Json } from "../support/json.js";
import { toolsOverSameData } from "../system/stores.js";
import { toolsOf } from "../system/tools.js";

/** A result up to this size is kept whole, for reviewers and the log. */
const WHOLE_CHARS = 2 ** 16;
const TEXT_CHARS = 2 ** 12;

/** A large result, less what no control reads. Each decision is the same as with the whole. */
export function keptOf(policy: Policy, tool: string, result: Result, chars: number): Result {
  if (result.kind === "error") return { kind: "error", message: cut(result.message, TEXT_CHARS) };
  if (chars <= WHOLE_CHARS) return result;
  const { paths, isRead, needsEveryKey } = needsOf(policy, tool);
  // A path may end at any key of a map.
  if (paths.some((path) => /(^|\.)(\*|\$key)$|^$/.test(path))) return result;
  // By name and at any depth, which is more than the paths reach.
  const names = new Set(paths.map((path) => path.slice(path.lastIndexOf(".") + 1)));
  const isNamed = (key: string) => names.has(key.slice(key.lastIndexOf(".") + 1));

  function pruned(value: Json, leaf: (value: Json) => Json | undefined): Json | undefined {
    if (Array.isArray(value)) return value.map((element) => pruned(element, leaf)).filter((left) => left !== undefined);
    if (!isObject(value)) return leaf(value);
    const fields = Object.entries(value).map(([key, inner]) => [key, isNamed(key) ? inner : pruned(inner, leaf)]);
    return Object.fromEntries(fields.filter(([, left]) => left !== undefined));
  }

  const shortened =
    pruned(result.value, (value) => (typeof value === "string" ? cut(value, TEXT_CHARS) : value)) ?? null;
  const text = JSON.stringify(shortened);
  if (text.length <= WHOLE_CHARS || needsEveryKey) return { ...result, value: shortened };
  return { ...result, value: isRead ? (pruned(shortened, () => undefined) ?? null) : cut(text, WHOLE_CHARS) };
}

function needsOf({ environment, design }: Policy, name: string) {
  const tools = toolsOf(environment);
  const paths: string[] = [];
  let needsEveryKey = false;
  for (const fact of design.controls.flatMap(factsOf)) {
    if (fact.is === "hidden" || fact.is === "notAfter") continue;
    // Whether a result is empty, and whether it shows a record, depends on all of its keys.
    if (fact.is === "after") needsEveryKey ||= fact.other === name;
    else if ((fact.is === "row" || fact.is === "condition") && fact.from !== undefined) {
      const reader = tools.get(fact.from);
      const showing = reader ? toolsOverSameData(environment, reader).map((other) => other.name) : [];
      if (name !== fact.from && !showing.includes(name) && tools.get(name)?.effect !== "write") continue;
      needsEveryKey = true;
      paths.push(...fieldsReadBy(environment, fact).map(({ path }) => path));
    } else paths.push(...fieldsReadBy(environment, fact).flatMap(({ tool, path }) => (tool === name ? path : [])));
  }
  return { paths, isRead: paths.length > 0, needsEveryKey };
}

/** A copy, since a slice would keep the whole text in memory. */
function cut(text: string, most: number): string {
  return text.length <= most
    ? text
    : `${Buffer.from(text.slice(0, most))}… (${text.length - most} more characters were not kept)`;
}
