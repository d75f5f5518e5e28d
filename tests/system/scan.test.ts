import { appendFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDocument, stringify } from "yaml";
import { readSystem } from "../../src/hazards/load.js";
import { LIMITS, limitOfList } from "../../src/system/files/limits.js";
import { Meter } from "../../src/system/files/meter.js";
import { scanJson } from "../../src/system/files/scan-json.js";
import { scanYaml } from "../../src/system/files/scan-yaml.js";
import { writeSystem } from "../helpers/systems.js";

const fail = (_offset, { cause }) => {
  throw new Error(cause);
};

function refusalUnder(limits, scan): string | undefined {
  const real = { ...LIMITS };
  Object.assign(LIMITS, limits);
  try {
    scan();
    return undefined;
  } catch (error) {
    return error.message;
  } finally {
    Object.assign(LIMITS, real);
  }
}

const isNested = (value) => typeof value === "object" && value !== null;
const depthOf = (value) => (isNested(value) ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0);

// Text that looks like structure, and is none.
const pieces = fc.constantFrom(
  "- ",
  "[",
  "{",
  "]",
  ": ",
  ", ",
  "\n",
  "\n\n  ",
  "&a ",
  "*a1",
  "#",
  "'",
  '"',
  "|",
  "word ",
);
const text = fc.oneof(
  fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join("")),
  fc.constantFrom("a", "b", "one - two - three - four - five - six - seven", "- a\n- b\n- c: d\n- e\n"),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.nat(), fc.constant(null)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.oneof(text, fc.constantFrom("tools", "plan")), tie("value"), {
      maxKeys: 4,
      noNullPrototype: true,
    }),
  ),
}));
const style = fc.record({
  collectionStyle: fc.constantFrom("block", "flow", "any"),
  defaultStringType: fc.constantFrom("PLAIN", "BLOCK_LITERAL", "BLOCK_FOLDED", "QUOTE_SINGLE", "QUOTE_DOUBLE"),
  defaultKeyType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE"),
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
  lineWidth: fc.constantFrom(0, 20),
  minContentWidth: fc.constant(5),
});

test("the scanners pass a document that is at its limits, in any style, and refuse one that is an item over", () => {
  const law = fc.property(fc.array(value, { minLength: 1, maxLength: 5 }), value, style, (tools, shared, options) => {
    // The same object twice is written as an alias.
    const document = { first: shared, tools, again: [[shared]] };
    const exact = { nesting: depthOf(document), tools: tools.length };
    const yaml = stringify(document, options);
    // The library writes some odd texts wrongly.
    const read = parseDocument(yaml, { logLevel: "silent" });
    fc.pre(read.errors.length === 0 && JSON.stringify(read.toJS()) === JSON.stringify(document));
    const scans = [
      () => scanYaml(yaml, fail, limitOfList),
      () => scanJson(JSON.stringify(document), fail, new Meter(fail, limitOfList)),
    ];
    for (const scan of scans) {
      expect(refusalUnder(exact, scan), yaml).toBeUndefined();
      expect(refusalUnder({ tools: tools.length - 1 }, scan), yaml).toContain("tools");
      expect(refusalUnder({ nesting: exact.nesting - 1 }, scan), yaml).toContain("deep");
    }
  });
  fc.assert(law, { seed: 1, numRuns: 200 });
});

test.each(["- { id: 1, at: 'a, b: {c}' }", "- id: 1\n  at: a - b", '- {id: "[", at: b}'])(
  "rows such as %j count the same as plain lines and through the lexer",
  (row) => {
    for (const end of ["\n", " # A note: [\n", "\t# A tab is not plain.\n"]) {
      const scan = (values) => refusalUnder({ values }, () => scanYaml(`${row}${end}`.repeat(20), fail));
      expect([scan(100), scan(99)]).toEqual([undefined, expect.stringContaining("values")]);
    }
  },
);

test("an alias counts as what it stands for, and a name that is used again as its newest node", () => {
  const list = `[${Array(30).fill(1)}]`;
  const scan = (yaml) => refusalUnder({ values: 100 }, () => scanYaml(yaml, fail));
  expect(scan(`a: &a\n  - ${list}\nb: [*a, *a]`)).toBeUndefined();
  expect(scan(`a: &a\n  - ${list}\nb: [*a, *a, *a]`)).toContain("values");
  expect(scan(`a: &a ${list}\nb: &a\nc: ${list}\nd: [*a, *a, *a]`)).toBeUndefined();
});

test("rows count over all tables, and a large file is refused at the list's key before it is parsed", () => {
  const folder = writeSystem({});
  appendFileSync(
    join(folder, "environment.yaml"),
    `world:\n  a: [${"{},".repeat(60_000)}]\n  b:\n${"  - {}\n".repeat(40_001)}`,
  );
  expect(() => readSystem(folder)).toThrow(/environment.yaml:5: There are over 100,000 rows/);
});
