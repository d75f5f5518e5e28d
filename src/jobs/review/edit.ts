import { Document, visit } from "yaml";
import { z } from "zod";
import { describeChange } from "../../policy/describe-change.js";
import { Control } from "../../policy/kinds/all.js";
import { UserError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { InputError } from "../../system/files/problems.js";
import { parseSource } from "../../system/files/read-document.js";
import type { Patch } from "../../system/patch.js";

/** A field this long, such as what a planner has learned, is left out of the line. It stays as it is. */
const MAX_FIELD_CHARS = 400;
const FIXED = ["kind", "tool", "locked"];

/** What can be edited of a change: a control's fields, or instructions. */
function fieldsOf(patch: Patch): Record<string, unknown> {
  if ("instructions" in patch) return { instructions: patch.instructions };
  if (patch.op !== "add-control") {
    throw new UserError("bad-edit", `There is nothing to edit in: ${describeChange(patch)}.`, {
      hint: "Keep it, or reject it.",
    });
  }
  const isShown = ([key, value]: [string, unknown]) =>
    ![...FIXED, "reason"].includes(key) && value !== undefined && JSON.stringify(value).length <= MAX_FIELD_CHARS;
  return Object.fromEntries(Object.entries(patch.control).filter(isShown));
}

/** A change's fields as one line of YAML, to be typed over. */
export function editableText(patch: Patch): string {
  return lineOf(fieldsOf(patch));
}

/** The edit that a line makes which began as `editableText`: a field that was deleted from it is removed. */
export function editFromLine(patch: Patch, line: string): string {
  const gone = Object.keys(fieldsOf(patch)).map((key) => [key, null]);
  return lineOf({ ...Object.fromEntries(gone), ...parseFields(line) });
}

/** The change with these fields in place of its own. `null` removes one. Throws a UserError that says what is wrong. */
export function edited(patch: Patch, text: string): Patch {
  fieldsOf(patch);
  const fields = parseFields(text);
  if ("instructions" in patch) return { ...patch, ...shaped(z.strictObject({ instructions: z.string() }), fields) };
  if (patch.op !== "add-control") return patch;
  const own: Record<string, unknown> = patch.control;
  const fixed = FIXED.find((key) => key in fields && fields[key] !== own[key]);
  if (fixed) {
    throw new UserError("bad-edit", `An edit cannot change \`${fixed}\`.`, {
      hint: fixed === "locked" ? "Lock the change." : "Reject the change, and add your own control to the design.",
    });
  }
  const merged = Object.entries({ ...own, ...fields }).filter(([, value]) => value !== null);
  return { ...patch, control: shaped(Control, Object.fromEntries(merged)) };
}

function lineOf(fields: object): string {
  const document = new Document(fields, { flow: true, aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, scalar) {
      if (typeof scalar.value === "string" && /\s/.test(scalar.value)) scalar.type = "QUOTE_DOUBLE";
    },
  });
  const options = { lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true };
  return document.toString(options).trim().slice(1, -1).trim();
}

function parseFields(text: string): Record<string, unknown> {
  const { value } = withoutPlace(() => parseSource(text.trim().startsWith("{") ? text : `{${text}}`, "the edit"));
  if (isObject(value)) return value;
  throw new UserError("bad-edit", "The edit has no fields.", {
    hint: "Write FIELD: VALUE, with commas between fields.",
  });
}

/** With the messages that a design file would get. */
function shaped<T>(schema: z.ZodType<T>, value: unknown): T {
  return withoutPlace(() => parseShape(schema, parseSource(JSON.stringify(value), "the edit")));
}

function withoutPlace<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new UserError("bad-edit", `The edit is not valid: ${error.problems[0]?.cause}`, { hint: error.hint });
  }
}
