import fc from "fast-check";
import { expect } from "vitest";
import { UserError } from "../../src/support/errors.js";

/** What every reader promises: a result, or a UserError with a next step. */
export async function expectResultOrUserError(read) {
  try {
    await read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    expect(error.hint).toMatch(/\w/);
  }
}

const TOKENS = [
  ...["\n", "  ", "\t", ": ", "- ", "? ", ",", "[", "]", "{", "}", "&a ", "*a", "<<", "!!set ", "!!omap ", "!!binary "],
  ...[
    "#",
    "//",
    "/*",
    "'",
    '"',
    "\\",
    "---",
    "...",
    "%",
    ">",
    "|",
    "1",
    ".inf",
    "~",
    "\0",
    "\ufeff",
    "name",
    "__proto__",
  ],
];

/** Pieces of YAML and JSON in any order, or any bytes. */
export const anyContent = fc.oneof(
  { weight: 4, arbitrary: fc.string({ unit: fc.constantFrom(...TOKENS), maxLength: 20 }) },
  fc.uint8Array(),
);

const ODD = [
  ...[
    undefined,
    null,
    true,
    -1,
    1e300,
    "",
    " ",
    "*",
    "<<",
    "a, b",
    "\0",
    "answer",
    "constructor",
    "__proto__",
    "../a.yaml",
  ],
  ...[[], [[]], [null], {}, { toString: 1 }, [{ toString: 1 }], { $ref: "#" }, JSON.parse('{"__proto__": {"a": 1}}')],
];

function pathsIn(node, path = []) {
  const entries = typeof node === "object" && node !== null ? Object.entries(node) : [];
  return entries.flatMap(([key, inner]) => [[...path, key], ...pathsIn(inner, [...path, key])]);
}

/** A valid document with any one value replaced or removed. */
export function damaged(document) {
  const values = fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...ODD) }, fc.jsonValue({ maxDepth: 2 }));
  return fc.tuple(fc.constantFrom(...pathsIn(document)), values).map(([path, value]) => {
    const changed = JSON.parse(JSON.stringify(document));
    path.slice(0, -1).reduce((node, key) => node[key], changed)[path.at(-1)] = value;
    return changed;
  });
}
