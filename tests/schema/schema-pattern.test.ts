import fc from "fast-check";
import { expect, test } from "vitest";
import { misfitOf } from "../../src/schema/fit.js";
import { schemaPattern } from "../../src/schema/schema-pattern.js";
import { tool } from "../helpers/systems.js";

const misfit = (schema: object, text: string) =>
  misfitOf(tool("send", "write", { text: { type: "string", ...schema } }), { text });

const HOSTILE = `${"a".repeat(60)}!`;

test("a pattern that backtracks cannot hang the gate", () => {
  expect(misfit({ pattern: "^(a+)+$" }, HOSTILE)).toContain("must match pattern");
  expect(misfit({ pattern: "^(a+)+$" }, "aaa")).toBeUndefined();
});

test("a pattern that RE2 lacks still holds, and refuses what it cannot check in time", () => {
  const pattern = "^(?!b)(\\w+)+$";
  expect(misfit({ pattern }, "abc")).toBeUndefined();
  expect(misfit({ pattern }, "bcd")).toContain("must match pattern");
  expect(misfit({ not: { pattern } }, HOSTILE)).toContain("takes too long");
});

test("the url format cannot hang the gate either", () => {
  expect(misfit({ format: "url" }, "https://shop.example/a")).toBeUndefined();
  expect(misfit({ format: "url" }, `http://${":".repeat(500_000)} `)).toBeDefined();
});

test("a pattern means what it does in JavaScript", () => {
  const atoms = String.raw`a é 😀 . \. \s \S \w \W \d \\ \/ \n \0 \cJ \x41 \u00e9 \u{1F600} \uD83D\uDE00 \p{L} \P{Lu}
    [\s] [^\s] [\S] [^\S\n] [\s\S] [\s-] [.] [^] [] [\b] [[:alpha:] [a\]] [^a-z] (a|\s) (?<n>a)\k<n> (a)\1`.split(
    /\s+/,
  );
  const piece = fc.tuple(fc.constantFrom(...atoms), fc.constantFrom("", "", "*", "+", "?", "{2}"));
  const letters = [..."aaAké😀.-:[]\\/1 \t\n\r\v\b\0\u00a0\u2028\u200b\ufeff\u3000"];
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...letters), maxLength: 3 }), { minLength: 10 });
  const law = fc.property(fc.array(piece, { maxLength: 2 }), fc.boolean(), texts, (pieces, isWhole, samples) => {
    const body = pieces.flat().join("");
    fc.pre(body.split("?<n>").length < 3);
    const pattern = isWhole ? `^${body}$` : body;
    const ours = schemaPattern(pattern, "u");
    expect(samples.map(ours.test)).toEqual(samples.map((text) => new RegExp(pattern, "u").test(text)));
  });
  fc.assert(law, { numRuns: 150 });
});
