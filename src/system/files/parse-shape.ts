import type { z } from "zod";
import { isObject } from "../../support/json.js";
import { mayBeThousands } from "./mistakes.js";
import { MOST_PROBLEMS, type Path, type Problem, throwIfAny } from "./problems.js";
import type { Source } from "./read-document.js";
import { choicesOf, explainAll, type Holder, type Issue, mayBeSeveral, read } from "./shape-issues.js";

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
    const issues = parsed.error.issues.flatMap((issue) => ofLikeliestForm(issue, root));
    throwIfAny(newerFormats(issues, root), source.locate);
    const mended = issues.filter((issue) => mend(issue, root, source, extensions));
    if (mended.length === 0) throwIfAny(explainAll(schema, issues.slice(0, MOST_PROBLEMS), root), source.locate);
  }
}

/** Where a value may be a list or a mapping, what is wrong with it is what is wrong with the form that it has. */
function ofLikeliestForm(issue: Issue, root: Holder): Issue[] {
  if (issue.code !== "invalid_union" || issue.errors.length !== 2) return [issue];
  const wanted = (issues: Issue[]) => issues.find((one) => one.path.length === 0 && one.code === "invalid_type");
  if (
    !issue.errors
      .flat()
      .some((one) => one.code === "invalid_type" && one.path.length === 0 && /tuple|object/.test(one.expected))
  )
    return [issue];
  const found = read(root, issue.path as Path);
  const likeliest = issue.errors.find((issues) => !wanted(issues)) ?? issue.errors[Number(isObject(found))] ?? [];
  return likeliest.map((one) => ({ ...one, path: [...issue.path, ...one.path] }));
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

function write(root: Holder, path: Path, value: unknown): void {
  const holder = (path.length === 0 ? root : read(root, path.slice(0, -1))) as Holder;
  const key = path.at(-1) ?? "value";
  if (value === undefined) delete holder[key];
  else holder[key] = value;
}
