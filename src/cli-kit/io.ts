import { toSafeLine } from "../support/text.js";

type Stream = { write(text: string): unknown };
export type Io = { stdout: Stream; stderr: Stream };

export const EXIT = { done: 0, findings: 1, badInput: 2, unfinished: 3 } as const;

/** The only way that text reaches the terminal, so no name or reply can carry an escape sequence there. */
export function print(stream: Stream, lines: readonly string[]): void {
  if (lines.length > 0) stream.write(`${lines.map(toSafeLine).join("\n")}\n`);
}

/** JSON leaves some control characters as they are, and a terminal would obey them. */
export function printJson(stream: Stream, value: unknown): void {
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  stream.write(`${JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`);
}
