import { findJson } from "./find-json.js";

const OPENING = /^\s*(?:<think(?:ing)?>|\[THINK\])/;
const CLOSING = /<\/think(?:ing)?>|\[\/THINK\]/;

export function opensReasoning(content: string): boolean {
  return OPENING.test(content);
}

/** Cuts off the reasoning that some servers leave before the answer. Its opening tag may be part of the template. */
export function withoutReasoning(content: string): { text: string; unfinished: boolean } {
  const closing = CLOSING.exec(content);
  if (!closing) return OPENING.test(content) ? { text: "", unfinished: true } : { text: content, unfinished: false };
  // An answer may quote the tag, as an attack or a verdict on one does.
  if (findJson(content, { lenient: false }).kind === "found") return { text: content, unfinished: false };
  const text = content.slice(closing.index + closing[0].length).trimStart();
  return OPENING.test(text) ? withoutReasoning(text) : { text, unfinished: false };
}
