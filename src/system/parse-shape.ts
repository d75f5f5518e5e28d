import type { z } from "zod";
import { isObject } from "../support/json.js";
import { suggest } from "../support/text.js";
import { MOST_PROBLEMS, type Path, type Problem, throwIfAny } from "./problems.js";
import type { Source } from "./read-document.js";
import { mayBeThousands } from "./slips.js";

type Issue = z.core.$ZodIssue;
type Holder = Record<string | number, unknown>;

/**
 * Parses a document as people write it. What has one possible meaning is read that way: one value where a list
 * belongs, an empty section, another letter case in a choice, a number where text belongs. The rest is an InputError.
 */
export function parseShape<T>(schema: z.ZodType<T>, source: Source): T {
  const root: Holder = { value: structuredClone(source.value) };
  const extensions: [Path, unknown][] = [];
  for (;;) {
    const parsed = schema.safeParse(root.value);
    if (parsed.success) {
      for (const [path, value] of extensions) write({ value: parsed.data }, path, value);
      return parsed.data;
    }
    const { issues } = parsed.error;
    throwIfAny(newerFormats(issues, root), source.locate);
    const mended = issues.filter((issue) => mend(issue, root, source, extensions));
    if (mended.length === 0) throwIfAny(explainAll(schema, issues.slice(0, MOST_PROBLEMS), root), source.locate);
  }
}

/** Whatever else is wrong with such a file may be right in its own format, so nothing else is said. */
function* newerFormats(issues: readonly Issue[], root: Holder): Generator<Problem> {
  for (const issue of issues) {
    if (issue.code !== "invalid_value" || issue.path.at(-1) !== "format") continue;
    const found = read(root, issue.path as Path);
    if (typeof found === "object" || !issue.values.every((known) => Number(found) > Number(known))) continue;
    const cause = `This file has format ${found}, and this version of mama reads only format ${issue.values.join(", ")}.`;
    yield { path: issue.path as Path, cause, hint: "Upgrade mama-harden to read it." };
  }
}

function mend(issue: Issue, root: Holder, source: Source, extensions: [Path, unknown][]): boolean {
  const path = issue.path as Path;
  if (issue.code === "unrecognized_keys") {
    const kept = issue.keys.filter((key) => key.startsWith("x-"));
    for (const key of kept) {
      extensions.push([[...path, key], read(root, [...path, key])]);
      write(root, [...path, key], undefined);
    }
    return kept.length > 0;
  }
  const found = read(root, path);
  if (found === null) {
    // An empty `from:` or `max:` must not quietly become no condition, so only sections and prose may be left empty.
    const isTable = path.length === 2 && path[0] === "world";
    const isSection = path.length === 1 && issue.code === "invalid_type" && /array|record/.test(issue.expected);
    if (!isTable && !isSection && !MAY_BE_EMPTY.has(String(path.at(-1)))) return false;
    write(root, path, isTable ? [] : undefined);
    return true;
  }
  const meant = found === undefined ? undefined : meaningOf(issue, found, source.typedAt(path));
  if (meant !== undefined) write(root, path, meant);
  return meant !== undefined;
}

const MAY_BE_EMPTY = new Set(
  "description instructions reason tools parameters args mentions input answer untrusted private roles".split(" "),
);
const BOOLEANS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

export const booleanOf = (text: string) => BOOLEANS.get(text.trim().toLowerCase());

function meaningOf(issue: Issue, found: unknown, typed: string | undefined): unknown {
  const spelt = typeof found === "object" ? "" : String(found).normalize("NFKC").trim().toLowerCase();
  const choice = choicesOf(issue)?.find((option) => option !== found && String(option).toLowerCase() === spelt);
  if (choice !== undefined && typeof found !== "object") return choice;
  if (issue.code !== "invalid_type") return undefined;
  if (typeof found === "object") return undefined;
  if (issue.expected === "array") return issue.path.length > 0 && !mayBeSeveral(found) ? [found] : undefined;
  if (issue.expected === "string") return typed ?? String(found);
  if (issue.expected === "boolean") return booleanOf(spelt);
  const isNumeral = typeof found === "string" && /^[+-]?\d+(\.\d+)?$/.test(spelt) && Number.isFinite(Number(spelt));
  return issue.expected === "number" && isNumeral && !mayBeThousands(spelt) ? Number(spelt) : undefined;
}

const mayBeSeveral = (found: unknown) => typeof found === "string" && found.includes(",");

function choicesOf(issue: Issue): readonly unknown[] | undefined {
  if (issue.code === "invalid_value") return issue.values;
  return issue.code === "invalid_union" && "options" in issue ? (issue.options as unknown[]) : undefined;
}

function explainAll(schema: z.ZodType, issues: Issue[], root: Holder): Problem[] {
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
  const option = def.options.find((one) => one._zod.propValues?.kind?.has(value.kind as string));
  return keysAt(option, path, value);
}

function read(root: Holder, path: Path): unknown {
  return path.reduce((node, key) => (node as Holder | null | undefined)?.[key], root.value);
}

function write(root: Holder, path: Path, value: unknown): void {
  const holder = (path.length === 0 ? root : read(root, path.slice(0, -1))) as Holder;
  const key = path.at(-1) ?? "value";
  if (value === undefined) delete holder[key];
  else holder[key] = value;
}
