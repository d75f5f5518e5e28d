import jsonc from "jsonc-parser";
import { LIMITS, TOO_DEEP } from "./limits.js";
import type { Fail } from "./slips.js";

/** Where a text stops being JSON, and the parser's name for why. */
export class NotJson {
  constructor(
    readonly offset: number,
    readonly code: string,
  ) {}
}

/** JSON as editors take it, with comments and trailing commas. It comes back with spaces where its comments were. */
export function scanJson(text: string, fail: Fail): string | NotJson {
  const parts: string[] = [];
  let copied = 0;
  let depth = 0;
  const enter = (offset: number) => void (++depth > LIMITS.nesting && fail(offset, TOO_DEEP));
  const leave = () => void depth--;
  const visitor: jsonc.JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onComment(offset, length) {
      parts.push(text.slice(copied, offset), text.slice(offset, offset + length).replace(/[^\n]/g, " "));
      copied = offset + length;
    },
    onError(code, offset) {
      throw new NotJson(offset, jsonc.printParseErrorCode(code));
    },
  };
  try {
    jsonc.visit(text, visitor, { allowTrailingComma: true });
    return parts.join("") + text.slice(copied);
  } catch (error) {
    if (error instanceof NotJson) return error;
    throw error;
  }
}
