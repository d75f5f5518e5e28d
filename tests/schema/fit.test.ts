import fc from "fast-check";
import { expect, test } from "vitest";
import { misfitOf, misfitOfArgument } from "../../src/schema/fit.js";
import type { Json, JsonObject } from "../../src/support/json.js";

const SCHEMAS: JsonObject[] = [
  {},
  { type: "string", description: "Any text." },
  { type: "string", format: "email" },
  { type: "string", format: "url" },
  { type: "integer", minimum: 1, maximum: 5, default: 9 },
  { type: ["number", "null"] },
  { enum: ["a", 2] },
  { type: "array", items: { type: "integer" } },
  { type: "object", properties: { description: { type: "string" } }, required: ["description"] },
];
const VALUES: Json[] = [
  null,
  true,
  0,
  2,
  2.5,
  "a",
  "a@b.example",
  "12345678901234567890",
  [],
  [1],
  ["a"],
  {},
  { description: "a" },
];

test("arguments that are checked one by one get the verdict of the whole schema", () => {
  const name = fc.constantFrom("id", "title", "constructor");
  const schemas = fc.record({
    type: fc.constant("object"),
    properties: fc.dictionary(name, fc.constantFrom(...SCHEMAS)),
    required: fc.uniqueArray(name, { maxLength: 1 }),
  });
  const law = fc.property(schemas, fc.dictionary(name, fc.constantFrom(...VALUES)), (parameters, args) => {
    const apart = { name: "tool", parameters };
    // This keyword changes no verdict, and is about the arguments together.
    const whole = { name: "tool", parameters: { ...parameters, minProperties: 0 } };
    expect(misfitOf(apart, args)).toBe(misfitOf(whole, args));
    for (const [arg, value] of Object.entries(args))
      expect(misfitOfArgument(apart, arg, value)).toBe(misfitOfArgument(whole, arg, value));
  });
  fc.assert(law, { seed: 1, numRuns: 400 });
});
