import jsonc from "jsonc-parser";
import { LIMITS, TOO_DEEP } from "./limits.js";
import type { Meter } from "./meter.js";
import type { Fail } from "./mistakes.js";

/** Where a text stops being JSON, and the parser's name for why. */
export class NotJson {
  constructor(
    readonly offset: number,
    readonly code: string,
  ) {}
}

/**
 * JSON as editors take it, with comments and trailing commas. It comes back with spaces where its comments were.
 * With no `meter`, only its nesting is limited.
 */
export function scanJson(text: string, fail: Fail, meter?: Meter): string | NotJson {
  const parts: string[] = [];
  let copied = 0;
  const isList: boolean[] = [];
  const item = () => void (isList.at(-1) && meter?.item());
  const enter = (kind: "list" | "mapping") => (offset: number) => {
    item();
    meter?.enter(kind, offset);
    if (isList.push(kind === "list") > LIMITS.nesting) fail(offset, TOO_DEEP);
  };
  const leave = () => {
    isList.pop();
    meter?.leave();
  };
  const visitor: jsonc.JSONVisitor = {
    onObjectBegin: enter("mapping"),
    onArrayBegin: enter("list"),
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, offset) {
      meter?.key(key, offset);
      meter?.scalar(offset, 0);
    },
    onLiteralValue(_value, offset) {
      item();
      meter?.scalar(offset, 0);
    },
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
