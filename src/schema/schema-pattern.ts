import { createContext, Script } from "node:vm";
import { RE2JS } from "re2js";

/**
 * Ajv's engine for `pattern` and `patternProperties`. JavaScript's own backtracks, so a hostile argument could hang the
 * gate. A pattern keeps its JavaScript meaning, and runs on RE2 wherever that can say the same.
 */
export function schemaPattern(pattern: string, flags: string): { test(text: string): boolean; toString(): string } {
  const native = new RegExp(pattern, flags);
  const linear = onRe2(pattern);
  // Ajv tells patterns apart by their text.
  return { test: linear ? (text) => linear.test(text) : timeLimited(native), toString: () => String(native) };
}
// Ajv writes this name only into standalone code, which is never made here.
schemaPattern.code = "schemaPattern";

/** Escapes, classes and dots: where the two dialects differ. */
const TOKENS = /\\.|\[(?:\\.|[^\\\]])*\]|\./gs;
/** RE2 accepts these, and means something else: backreferences, halves of a surrogate pair, and empty classes. */
const MISREAD = /\\[k1-9]|\\u\{?0*d[89a-f]|\[\^?\]/i;

const SPACES = String.raw`\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff`;
const NOT_SPACES = String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff}`;
const IN_CLASS: Record<string, string> = { "\\s": SPACES, "\\S": NOT_SPACES, "[": "\\[" };
const OUTSIDE_CLASS: Record<string, string> = {
  "\\s": `[${SPACES}]`,
  "\\S": `[^${SPACES}]`,
  ".": String.raw`[^\n\r\u2028\u2029]`,
};

function onRe2(pattern: string): RE2JS | undefined {
  if (MISREAD.test(pattern)) return undefined;
  const speltOut = pattern.replace(TOKENS, (token) =>
    token.startsWith("[")
      ? `[${token.slice(1).replace(/\\.|\[/gs, (part) => IN_CLASS[part] ?? part)}`
      : (OUTSIDE_CLASS[token] ?? token),
  );
  try {
    return RE2JS.compile(RE2JS.translateRegExp(speltOut));
  } catch {
    return undefined;
  }
}

export class PatternTimeout extends Error {}

const TIME_LIMIT_MS = 250;
const TEST = new Script("pattern.test(text)");
let context: Record<string, unknown> | undefined;

/** A test on JavaScript's own engine. It throws `PatternTimeout` where it would hang. */
export function timeLimited(pattern: RegExp): (text: string) => boolean {
  return (text) => {
    context ??= createContext();
    try {
      return TEST.runInContext(Object.assign(context, { pattern, text }), { timeout: TIME_LIMIT_MS });
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw cause;
      throw new PatternTimeout(`${pattern} took over ${TIME_LIMIT_MS} ms.`, { cause });
    }
  };
}
