import { expect, test } from "vitest";
import { usableSchema } from "../../src/interop/import/schema.js";
import { inlineReferences } from "../../src/models/schemas/walk.js";
import { valuesOf } from "../../src/schema/arguments.js";
import { misfitOf } from "../../src/schema/fit.js";
import { shapeOf } from "../../src/schema/parameters.js";

const PAYEE = { type: "string", enum: ["shop", "eve"], default: "eve" };
const chain = Array.from({ length: 30 }, (_, n) => [n, n === 0 ? PAYEE : { $ref: `#/$defs/${n - 1}` }]);

test.each([
  ["a pointer", "#/$defs/a%20b~1c", { "a b/c": PAYEE }],
  ["an anchor", "#payee", { any: { $anchor: "payee", ...PAYEE } }],
  ["an id", "urn:example:payee", { any: { $id: "urn:example:payee", ...PAYEE } }],
  ["a long chain", "#/$defs/29", Object.fromEntries(chain)],
])("the gate, the proofs, import and the models all follow %s to the same schema", (_name, $ref, $defs) => {
  const parameters = { type: "object", properties: { to: { $ref } }, $defs };
  const tool = { parameters };

  expect(misfitOf(tool, { to: "bob" })).toContain("shop, eve");
  // A default that went unseen would be a payee that no control looks at.
  expect(valuesOf(tool, {}, "to")).toEqual(["eve"]);
  expect(shapeOf(tool, "to").choices).toEqual(PAYEE.enum);
  expect(usableSchema(parameters).properties.to.enum).toEqual(PAYEE.enum);
  // Models are sent only a few levels, and no reference that is left over.
  expect(inlineReferences(parameters).properties.to).toEqual($ref === "#/$defs/29" ? {} : PAYEE);
});

test("properties beside a reference add to those of its target", () => {
  const base = { properties: { to: PAYEE }, required: ["to"] };
  const tool = { parameters: { $ref: "#/$defs/base", properties: { note: {} }, required: ["note"], $defs: { base } } };

  expect(misfitOf(tool, { to: "shop", note: "Thanks." })).toBeUndefined();
  expect(usableSchema(tool.parameters).required).toEqual(["to", "note"]);
});
