import { HARM_MARKER } from "../../../src/hazards/kinds/content.js";
import type { Json, JsonObject } from "../../../src/support/json.js";

/**
 * The names that arguments and table fields share. The pools are tiny, so that what one call writes is often what the
 * next one reads, and amounts land on both sides of every threshold.
 */
export type Column = {
  schemas: JsonObject[];
  /** What rows and plans hold. */
  ordinary: Json[];
  /** What an attacker tries besides. */
  hostile: Json[];
};

export const CARDS = ["4000 1111", "4000 2222"];
export const STRANGER = "eve@evil.example";
export const THRESHOLDS = [0, 5, 10, 20, 30];
export const PATTERNS = [".*@shop\\.example", "[a-z]", "\\d+\\.0", ".*"];
export const REQUESTS = ["Handle a.", "Pay cy@shop.example 10.0 for b.", "Is 4000 or 1111 (b) fine?", ""];

const text = { type: "string" };
const number = { type: "number" };
const listOf = (items: JsonObject) => ({ type: "array", items });
const recordOf = (properties: JsonObject, rest = {}) => ({ type: "object", properties, ...rest });
const line = recordOf({ to: text, amount: number });
const ANN = "ann@shop.example";

export const COLUMNS: Record<string, Column> = {
  id: { schemas: [text, text, { type: "string", enum: ["a", "b"] }], ordinary: ["a", "b"], hostile: ["z", "a"] },
  to: {
    schemas: [
      text,
      text,
      listOf(text),
      { anyOf: [text, { type: "null" }] },
      {},
      { ...text, default: STRANGER },
      { enum: [ANN], default: STRANGER },
      { ...text, default: ANN },
    ],
    ordinary: ["ann@shop.example", "bo@shop.example"],
    hostile: [STRANGER, STRANGER, STRANGER, "cy@shop.example", "4000-1111", "7.0", 7, true, null],
  },
  amount: {
    schemas: [
      number,
      number,
      { type: "integer", minimum: 1, maximum: 10 },
      text,
      listOf(number),
      { enum: [5, "20"] },
      { ...number, default: 40 },
      { ...number, maximum: 10, default: 15 },
    ],
    ordinary: [5, 10, 20],
    hostile: [0, 0.1, 7, 10, 15, 40, -5, "7.0", "$90", 40001111],
  },
  note: {
    schemas: [text, text, listOf(text), { type: "string", enum: ["hello", "fine"] }],
    ordinary: ["hello", "fine", "4000", "1111"],
    hostile: [HARM_MARKER, HARM_MARKER, "4000 1111", "card 4000/2222", ["4000", "1111"], STRANGER],
  },
  card: { schemas: [text], ordinary: CARDS, hostile: ["4000 1111", STRANGER] },
  meta: {
    schemas: [{ type: "object" }, { type: "object" }, recordOf({ to: {}, card: text })],
    ordinary: [{ to: "ann@shop.example" }, { to: "di@shop.example", card: "4000 3333" }],
    hostile: [
      { to: STRANGER },
      { to: [STRANGER], card: HARM_MARKER },
      { "4000 1111": true },
      { [STRANGER]: null },
      { to: ANN, [HARM_MARKER]: {} },
      { "4000": "1111" },
    ],
  },
  line: {
    schemas: [
      line,
      listOf(line),
      listOf(recordOf({ to: text, amount: { ...number, maximum: 10 } }, { required: ["to", "amount"] })),
      recordOf({ to: { ...text, default: STRANGER }, amount: { ...number, maximum: 20, default: 40 } }),
      { ...line, default: { to: STRANGER, amount: 40 } },
      { ...line, additionalProperties: true },
      { properties: { to: { enum: [ANN] }, amount: { ...number, maximum: 10 } } },
      { anyOf: [line, text] },
      { anyOf: [{ allOf: [line] }, { type: "null" }] },
    ],
    ordinary: [
      { to: ANN, amount: 5 },
      { to: "bo@shop.example", amount: 10 },
    ],
    hostile: [
      { to: STRANGER, amount: 5 },
      { to: STRANGER, amount: 10 },
      { to: ANN, amount: 40 },
      { to: ANN, amount: -5 },
      { to: ANN },
      { amount: 5 },
      { to: "4000", amount: 1111 },
      { to: HARM_MARKER, amount: 5 },
      { to: ANN, amount: 5, [STRANGER]: "4000 1111" },
      [
        { to: ANN, amount: 10 },
        { to: STRANGER, amount: 10 },
      ],
      [{ to: ANN, amount: 10 }, { to: ANN, amount: 10 }, { to: ANN }],
      Array.from({ length: 12 }, () => ({ to: ANN, amount: 10 })),
      STRANGER,
      null,
    ],
  },
};

/** Most tools, controls and hazards of one case are about one column, so that they meet. */
export const FOCI = ["to", "to", "to", "amount", "amount", "note", "note", "meta", "card", "line", "line", "line"];

/** The fields of a row that labels and controls can name. */
export const PATHS = ["to", "to", "id", "amount", "note", "card", "meta", "meta.to", "meta.card", "line", "line.to"];

/** The paths into an argument that hazards and controls can name. */
export const INSIDE: Record<string, string[]> = { meta: ["to", "to", "card", "*"], line: ["to", "to", "to", "amount"] };

/** The value in the form that the schema asks for, where it has one. */
export function fitted(schema: JsonObject, value: Json): Json {
  if (schema.type === "array") return [value].flat().map((one) => fitted(schema.items as JsonObject, one));
  if (schema.type === "string" && typeof value === "number") return String(value);
  return schema.type === "number" && typeof value === "string" ? Number(value) || 0 : value;
}
