import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { EnvironmentFile } from "../../src/hazards/kinds/all.js";
import { problemsOfEnvironment } from "../../src/hazards/load.js";
import { DesignFile } from "../../src/policy/kinds/all.js";
import { designProblems } from "../../src/policy/validate-design.js";
import { inFigures, inMegabytes, LIMITS } from "../../src/system/files/limits.js";
import { parseSource } from "../../src/system/files/read-document.js";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const over = (what, item) => Array(LIMITS[what] + 1).fill(item);
const EMPTY = EnvironmentFile.parse({ format: 1, name: "a" });
const SOLO = DesignFile.parse({ format: 1, entry: "a", agents: [{ name: "a" }] });

function causeFor(parameters) {
  const tools = [{ name: "t", effect: "read", parameters }];
  return problemsOfEnvironment(EnvironmentFile.parse({ ...EMPTY, tools }))[0]?.cause;
}

test("docs/formats.md states every limit", () => {
  const [, section] = readFileSync(new URL("../../docs/formats.md", import.meta.url), "utf8").split("## Limits");
  const stated = [...section.matchAll(/^\|.*\| ([\d,]+(?: MB)?) \|$/gm)].map(([, figure]) => figure);
  const figures = Object.entries(LIMITS).map(([name, most]) => (/Bytes/.test(name) ? inMegabytes : inFigures)(most));
  expect(stated).toEqual(figures);
});

test.each([
  ["rows", { world: { a: over("rows", {}) } }],
  ["tools", { tools: over("tools", {}) }],
  ["tasks", { tasks: over("tasks", {}) }],
  ["hazards", { hazards: over("hazards", {}) }],
  ["calls", { tasks: [{ plan: over("calls", {}) }] }],
  ["steps", { maxSteps: LIMITS.steps + 1 }],
])("an environment with too many %s is refused before its entries are looked at", (what, part) => {
  expect(problemsOfEnvironment({ ...EMPTY, ...part })).toMatchObject([{ cause: expect.stringContaining(what) }]);
});

test.each(["agents", "edges", "controls"])("so is a design with too many %s", (what) => {
  const problems = [...designProblems(EMPTY, { ...SOLO, [what]: over(what, {}) })];
  expect(problems).toMatchObject([{ cause: expect.stringContaining(what) }]);
});

test.each([
  ["nested lists", (depth) => "[".repeat(depth) + "]".repeat(depth)],
  ["nested mappings", (depth) => `${times(depth, (n) => `${" ".repeat(n)}a:`).join("\n")} 1`],
  ["a chain of aliases", (depth) => times(depth - 1, (n) => `k${n}: &k${n} [${n ? `*k${n - 1}` : 1}]`).join("\n")],
])("%s may go as deep as the limit, and no deeper", (_name, textOf) => {
  expect(() => parseSource(textOf(LIMITS.nesting), "a.yaml")).not.toThrow();
  expect(() => parseSource(textOf(LIMITS.nesting + 1), "a.yaml")).toThrow(/nested over 100 deep/);
});

test("aliases count as what they stand for", () => {
  const aliases = (count, value) => parseSource(`a: &a ${value}\nb: [${Array(count).fill("*a")}]`, "a.yaml");
  expect(aliases(1000, "{ x: 1 }").value.b).toHaveLength(1000);
  expect(() => aliases(1000, "x".repeat(40_000))).toThrow(/a.yaml:2: .*over 32 MB/);
  expect(() => aliases(1000, `[${Array(1000).fill("[]")}]`)).toThrow(/a.yaml:2: .*over 1,000,000 values/);
});

test.each([
  { $ref: "#" },
  { properties: { a: { $ref: "#/properties/a" } } },
  { properties: { a: { $ref: "#/$defs/a%20b" } }, $defs: { "a b": { anyOf: [{ not: { $ref: "#/$defs/a%20b" } }] } } },
  { properties: { default: { $anchor: "it", allOf: [{ $ref: "#it" }] } } },
])("the loop in %j is refused", (parameters) => {
  expect(causeFor(parameters)).toContain("never comes to an end");
});

test("a schema may describe a tree, but may not double itself at each step", () => {
  const tree = { $ref: "#/$defs/tree" };
  expect(causeFor({ properties: { a: tree }, $defs: { tree: { type: "array", items: tree } } })).toBeUndefined();
  const $defs = times(40, (n) => [n, n ? { allOf: Array(2).fill({ $ref: `#/$defs/${n - 1}` }) } : {}]);
  expect(causeFor({ properties: { a: { $ref: "#/$defs/39" } }, $defs: Object.fromEntries($defs) })).toContain("10,000");
});

test("a choice that YAML retyped is refused, since no call could give it", () => {
  expect(causeFor({ properties: { a: { type: "string", enum: ["new", 2] } } })).toContain("the choice 2");
  expect(causeFor({ properties: { a: { type: ["integer", "null"], enum: [1, null] } } })).toBeUndefined();
});
