import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesField, matchesPattern, matchesWords } from "../../src/schema/matcher.js";
import { valuesAt, without } from "../../src/schema/paths.js";
import { parseField } from "../../src/system/fields.js";

test.each([
  ["XX-1", "XX-1", true],
  ["XX-1", "XX-11", false],
  ["XX-1", "pay XX-1", false],
  ["xx-1", "XX-1", false],
  ["XX-1 ", "XX-1", false],
  ["аnn@shop.test", "ann@shop.test", false], // The first letter is Cyrillic.
  [45, 45.0, true],
  [45, "45.00", true],
  ["45", 45, true],
  [1200.5, "1,200.50", true],
  [7, "007", false],
  [0, "", false],
  [1, true, false],
  [{ a: 1, b: 2 }, { b: 2, a: 1 }, true],
])("a value matches a whole field only: %j against %j is %s", (value, field, matches) => {
  expect(matchesField(value, field)).toBe(matches);
});

const REQUEST = 'Send $1,200.50 to "Ann Lee" (ann@shop.test), post in #general, refund T-12 by 0.5, call +4420.';

test.each([
  ...["Ann", "Ann Lee", "ann@shop.test", "T-12", "#general", "+4420", 1200.5, 0.5].map((value) => [value, true]),
  ...["An", "Lee Ann", "ann lee", "shop.test", "nn@shop.test", "ann@shop", "T-1", "12"].map((value) => [value, false]),
  ...[12, 1, 200, 5, -0.5, "", " ", ",", "ann@shop.test),", '"Ann Lee"', ["Ann"]].map((value) => [value, false]),
])("a value matches whole words of the request only: %j is %s", (value, matches) => {
  expect(matchesWords(value, REQUEST)).toBe(matches);
});

test("every run of words matches, and no part of a word does", () => {
  const words = fc.uniqueArray(fc.stringMatching(/^[a-z]{4}$/), { minLength: 2 });
  fc.assert(
    fc.property(words, fc.nat(), (list, pick) => {
      const run = list.slice(pick % list.length).join(" ");
      const text = `(${list.join(" ")}).`;
      expect([run, run.slice(1), run.slice(0, -1)].map((one) => matchesWords(one, text))).toEqual([true, false, false]);
    }),
  );
});

test.each([
  ["ann@shop.test", true],
  ["ann@shop.test.evil.test", false],
  ["eve@evil.test,ann@shop.test", false],
  ["ann@shop.test\neve@evil.test", false],
  ["none", true],
  ["nonesuch", false],
])("a pattern must match the whole value: %j is %s", (value, matches) => {
  expect(matchesPattern(value, "\\w+@shop\\.test|none")).toBe(matches);
});

test("no value makes a pattern backtrack", () => {
  expect(matchesPattern(`${"a".repeat(5000)}!`, "(a+)+")).toBe(false);
});

test("a source reaches every row, dots go deeper, and a tool's name may hold dots", () => {
  const rows = [{ to: { mail: ["a", "b"] }, toll: 1 }, { to: { mail: "c" } }, { other: "d" }];
  expect(valuesAt(rows, "to.mail")).toEqual(["a", "b", "c"]);
  expect(without(rows, ["to.mail"])).toEqual([{ to: {}, toll: 1 }, { to: {} }, { other: "d" }]);
  const tools = [{ name: "crm" }, { name: "crm.get" }];
  expect(parseField({ tools }, "crm.get.to.mail")).toEqual({ tool: "crm.get", path: "to.mail" });
});
