import type { CallToolResult } from "@modelcontextprotocol/server";
import { describeControl, factsIn, nameOf } from "../policy/controls.js";
import type { Fact } from "../policy/facts.js";
import { fieldsReadBy } from "../policy/facts.js";
import type { Policy } from "../policy/gate.js";
import type { Withheld } from "../policy/screen.js";
import { unmarkNumbers } from "../support/exact-numbers.js";
import { isObject, type Json, objectOf } from "../support/json.js";
import { isWrapped, jsonIn, valueOfResult, WRAPPER } from "../tools/mcp/results.js";

/** The one value that the gate takes a result for. */
export function valueIn(result: CallToolResult, tool: string, policy: Policy): Json {
  return valueOfResult(result, () => pathsNamed(policy, tool));
}

/**
 * A result made from the screened value alone, so that no other block can carry what was taken out. A filter gives its
 * rule whenever nothing is left, and not only when it took a row out: that would tell whose records exist.
 */
export function screenedResult(
  { value: left, withheld }: { value: Json; withheld?: Withheld },
  filters: Fact[],
  onNotice: (text: string) => void,
): CallToolResult {
  // What is left of prose comes as JSON text.
  const value = typeof left === "string" ? (left === "null" ? null : (jsonIn(left) ?? left)) : left;
  const noting = ({ content, ...rest }: CallToolResult, note: string) => ({
    ...rest,
    content: [...content, { type: "text" as const, text: note }],
  });
  if (withheld && !filters.some(({ control }) => nameOf(control) === withheld.by)) {
    const reason = `${withheld.reason}.`;
    onNotice(reason);
    return objectOf(value).error === reason ? failure(reason) : noting(resultFrom(value), reason);
  }
  const isNothing = value === null || (typeof value === "object" && Object.keys(value).length === 0);
  if (filters.length === 0 || !isNothing) return resultFrom(value);
  return noting(
    resultFrom([]),
    `There is nothing to show: ${filters.map(({ control }) => describeControl(control)).join(", and ")}.`,
  );
}

function resultFrom(value: Json): CallToolResult {
  const content = [{ type: "text" as const, text: unmarkNumbers(JSON.stringify(value)) }];
  return { content, structuredContent: isObject(value) ? value : { [WRAPPER]: value } };
}

/** A result that holds `value` in the form that the server gave its own, if it gave one. */
export function resultLike(original: CallToolResult | undefined, value: Json): CallToolResult {
  const text = typeof value === "string" ? value : unmarkNumbers(JSON.stringify(value));
  const content = [{ type: "text" as const, text }];
  const given = original?.structuredContent;
  if (original && !given) return { content };
  const wasUnwrapped = isWrapped(given) && !isWrapped(value);
  if (!wasUnwrapped) return { ...resultFrom(value), content };
  return { content, structuredContent: { [WRAPPER]: typeof given[WRAPPER] === "string" ? text : value } };
}

export function failure(text: string): CallToolResult {
  return { isError: true, content: [{ type: "text", text }] };
}

function pathsNamed({ environment, design }: Policy, tool: string): string[] {
  const fields = factsIn(design)
    .filter(({ is }) => is !== "after" && is !== "notAfter")
    .flatMap((fact) => fieldsReadBy(environment, fact));
  return fields.flatMap((field) => (field.tool === tool ? [field.path] : []));
}
