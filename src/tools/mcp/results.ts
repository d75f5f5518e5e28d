import type { CallToolResult } from "@modelcontextprotocol/client";
import { covers } from "../../schema/paths.js";
import { markNumbers } from "../../support/exact-numbers.js";
import { isObject, type Json, type JsonObject, parseJson } from "../../support/json.js";

/** The Python SDK puts under this key whatever a tool returns that is not one object. */
export const WRAPPER = "result";

/** A result as one value: its structured content, else its JSON blocks, else its prose. Long numbers stay marked. */
export function valueOfResult(result: CallToolResult, pathsNamed: () => readonly string[]): Json {
  const value = (result.structuredContent as Json | undefined) ?? valueOfTexts(textsIn(result));
  // Whoever names the key knows of it, and their paths would miss if the key were taken away.
  if (!isWrapped(value) || pathsNamed().some((path) => covers(WRAPPER, path))) return value;
  const inner = value[WRAPPER] ?? null;
  return typeof inner === "string" ? (jsonIn(inner) ?? inner) : inner;
}

export function textsIn({ content }: CallToolResult): string[] {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : []));
}

export function isWrapped(value: unknown): value is JsonObject {
  return isObject(value) && Object.keys(value).join() === WRAPPER;
}

function valueOfTexts(texts: string[]): Json {
  const rows = texts.map(jsonIn).filter((row) => row !== undefined);
  if (rows.length > 0) return rows.length === 1 ? (rows[0] ?? null) : rows;
  const prose = texts.join("\n");
  // Read as words, these would count as a result that is not empty.
  if (prose.trim() === "" || prose.trim() === "null") return null;
  return prose.trim() === "false" ? false : prose;
}

export function jsonIn(text: string): Json | undefined {
  return /^\s*[[{]/.test(text) && parseJson(text) !== undefined ? parseJson(markNumbers(text)) : undefined;
}
