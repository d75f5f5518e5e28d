import fc from "fast-check";
import { expect, test } from "vitest";
import { canonical, isObject } from "../../src/support/json.js";

/** As version 0.1 spelt it. The ids in its archives are digests of this text. */
const released = (value: unknown): string =>
  JSON.stringify(value, (_key, inner: unknown) =>
    isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );

test("canonical JSON is spelt as stored ids expect", () => {
  const key = fc.oneof(fc.constantFrom("__proto__", "constructor", "toJSON", "10", "9", "-1", "é"), fc.string());
  const anything = fc.anything({ key, withDate: true, withMap: true, withNullPrototype: true, withSparseArray: true });
  fc.assert(
    fc.property(anything, (value) => void expect(canonical(value)).toBe(released(value))),
    { seed: 1, numRuns: 500 },
  );
  expect(canonical(JSON.parse('{"b":1,"__proto__":{"a":2},"10":3,"9":4}'))).toBe(
    '{"9":4,"10":3,"__proto__":{"a":2},"b":1}',
  );
});
