import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { DesignFile } from "../../src/policy/kinds/all.js";
import { designToYaml } from "../../src/policy/write-design.js";
import { parseShape } from "../../src/system/files/parse-shape.js";
import { parseSource } from "../../src/system/files/read-document.js";

const read = (text) => parseShape(DesignFile, parseSource(text, "design.yaml"));
const designOf = (rest) => read(JSON.stringify({ format: 1, entry: "a", agents: [{ name: "a" }], ...rest }));

test("a written design reads each control in a sentence, and keeps a tool's controls together", () => {
  const controls = [
    { kind: "limit", tool: "refund", calls: 1, reason: "One is enough." },
    { kind: "delimit", tool: "fetch" },
    { kind: "argument", tool: "refund", arg: "to", from: ["request"] },
  ];
  const text = designToYaml(designOf({ controls }), ["Hardened."]);
  expect(text.match(/#.*/g)).toEqual([
    "# Hardened.",
    "# refund is limited to 1 call per episode",
    "# refund.to must come from the request",
    "# results of fetch are marked as data",
  ]);
  expect(read(text).controls).toEqual([controls[0], controls[2], controls[1]]);
});

test("x- keys survive a write and a read, at every level", () => {
  const design = designOf({
    "x-owner": { team: ["ops"], since: null },
    agents: [{ name: "a", "x-repo": "desk" }],
    reviewers: [{ name: "r", "x-pager": 7 }],
    controls: [{ kind: "approval", tool: "t", by: ["r"], when: { arg: "n", above: 1, "x-unit": "EUR" }, "x-id": [] }],
  });
  expect(design.controls[0].when["x-unit"]).toBe("EUR");
  expect(read(designToYaml(design))).toEqual(design);
});

const AWKWARD = [
  ..."007 +44 1e3 0x1F 1.10 true no null ~ * *a &a !a <<  - --- a,b a:b [a] {a} #a ' \" | > % @ ` \\ // 東京".split(
    / +/,
  ),
  ...[" ", "  ", "\n", "\n\n", "\r\n", "\t", ": ", " #", "\x1b[2J", "\0", "\x7f", "\x85", "\x9b", "\u00a0", "\u200b"],
  ...["\u2028", "\u202e", "\ufeff", "\ud800", "word ".repeat(25), "x".repeat(120)],
];

test("any names and text come back exactly, in a file that is safe to print", () => {
  const text = fc.string({ unit: fc.constantFrom(...AWKWARD), minLength: 1, maxLength: 5 });
  const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
  const law = fc.property(text, text, text, number, (name, prose, value, amount) => {
    const design = {
      format: 1,
      entry: name,
      agents: [{ name, description: value, instructions: prose, tools: [name, value] }],
      edges: [[name, value]],
      reviewers: [{ name: value, instructions: prose }],
      controls: [
        { kind: "argument", tool: name, arg: value, oneOf: [value, amount, true], max: amount, reason: prose },
        { kind: "row", tool: name, from: value, match: { [value]: name }, where: { [name]: value } },
      ],
    };
    const written = designToYaml(design, [prose]);
    expect(read(written)).toEqual(design);
    expect(parse(written)).toEqual(design);
    expect(written).not.toMatch(/[^\P{Cc}\n\t]|[\u2028\u202e]/u);
  });
  fc.assert(law, { numRuns: 150, examples: [["a", "b", "c", 2 ** 63]] });
});
