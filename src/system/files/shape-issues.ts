import type { z } from "zod";
import { isObject } from "../../support/json.js";
import { suggest } from "../../support/text.js";
import { MOST_PROBLEMS, type Path, type Problem } from "./problems.js";

export type Issue = z.core.$ZodIssue;
export type Holder = Record<string | number, unknown>;

/** Zod's issues, in words that the author of the file can act on. */
export function explainAll(schema: z.ZodType, issues: Issue[], root: Holder): Problem[] {
  const unknown = issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return [];
    const path = issue.path as Path;
    const known = keysAt(schema, path, root.value);
    return issue.keys.slice(0, MOST_PROBLEMS).map((key) => ({
      path: [...path, key],
      cause: `Unknown key "${key}".`,
      hint: `${suggest(key, known)} A key of your own must start with "x-".`,
    }));
  });
  // A misspelt key is also a missing one; saying it once is enough.
  const isMisspelt = (issue: Issue) =>
    read(root, issue.path as Path) === undefined &&
    unknown.some(({ hint }) => hint.includes(`"${String(issue.path.at(-1))}"?`));
  const others = issues.filter((issue) => issue.code !== "unrecognized_keys" && !isMisspelt(issue));
  return [...unknown, ...others.map((issue) => explain(issue, read(root, issue.path as Path)))];
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a pair such as [from, to]",
  object: "a mapping (key: value)",
  record: "a mapping (key: value)",
};

function explain(issue: Issue, found: unknown): Problem {
  const path = issue.path as Path;
  const key = path.findLast((part) => typeof part === "string");
  const name = `${typeof path.at(-1) === "number" ? "An entry of " : ""}${key === undefined ? "the file" : `"${key}"`}`;
  const subject = name.replace(/^t/, "T");
  const choices = choicesOf(issue)?.map(String);
  const wanted = choices?.join(" | ") ?? (issue.code === "invalid_type" ? KINDS[issue.expected] : undefined);
  if (found === undefined) return { path, cause: `${subject} is missing.`, hint: `Add ${key}: ${wanted ?? "…"}` };
  if (found === null || found === "") {
    const hint = path.length === 0 ? `It must hold ${wanted}.` : `Give it a value${wanted ? `: ${wanted}` : ""}.`;
    return { path, cause: `${subject} is empty.`, hint };
  }
  const shown = JSON.stringify(found).slice(0, 60);
  if (issue.code === "invalid_type" && issue.expected === "array" && path.length > 0 && mayBeSeveral(found)) {
    const hint = `Write [${shown.replace(/^"|"$/g, "")}] for several, or [${shown}] for one.`;
    return { path, cause: `${subject} is ${shown}, which could be one value or several.`, hint };
  }
  if (choices)
    return {
      path,
      cause: `${subject} cannot be ${shown}.`,
      hint: suggest(typeof found === "string" ? found : shown, choices),
    };
  if (wanted) return { path, cause: `${subject} must be ${wanted}, not ${shown}.`, hint: `Write it as ${wanted}.` };
  return { path, cause: `${subject} cannot be ${shown}. ${issue.message}.`, hint: "Correct the value." };
}

/** The keys that the schema allows at a path. */
function keysAt(schema: z.core.$ZodType | undefined, path: Path, value: unknown): string[] {
  const def = (schema as z.core.$ZodTypes | undefined)?._zod.def;
  const [key, ...rest] = path;
  const inner = key === undefined ? undefined : (value as Holder | undefined)?.[key];
  if (def === undefined) return [];
  if ("innerType" in def) return keysAt(def.innerType, path, value);
  if (def.type === "array") return keysAt(def.element, rest, inner);
  if (def.type === "record") return keysAt(def.valueType, rest, inner);
  if (def.type === "object") return key === undefined ? Object.keys(def.shape) : keysAt(def.shape[key], rest, inner);
  if (def.type !== "union" || !isObject(value)) return [];
  const objects = def.options.filter((one) => one._zod.def.type === "object");
  const option =
    objects.length === 1 ? objects[0] : objects.find((one) => one._zod.propValues?.kind?.has(value.kind as string));
  return keysAt(option, path, value);
}

export const mayBeSeveral = (found: unknown) => typeof found === "string" && found.includes(",");

export function choicesOf(issue: Issue): readonly unknown[] | undefined {
  if (issue.code === "invalid_value") return issue.values;
  return issue.code === "invalid_union" && "options" in issue ? (issue.options as unknown[]) : undefined;
}

export function read(root: Holder, path: Path): unknown {
  return path.reduce((node, key) => (node as Holder | null | undefined)?.[key], root.value);
}
