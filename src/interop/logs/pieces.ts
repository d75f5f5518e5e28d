import { UserError } from "../../support/errors.js";
import { inMegabytes, LIMITS } from "../../system/files/limits.js";

/** The text of one record, or of something that stands where a record should. `list` is 0 outside a list. */
export type Piece = { text: string; line: number; list: number };

const NO_RECORD = /^(#|\/\/|```)/;

/**
 * Cuts JSON Lines, or a JSON list, into the texts of its records, and holds one at a time. A streaming parser would stop
 * at the first torn line and round long ids, and logs have both.
 */
export function* piecesOf(file: string, chunks: Iterable<string>): Generator<Piece> {
  let line = 1;
  let lists = 0;
  let isInList = false;
  let open: (Piece & { isRecord: boolean }) | undefined;
  let depth = 0;
  let isInString = false;
  let isEscaped = false;
  let previous = "\n";
  let lastMark = "";
  let isOneToALine = false;

  /** A writer that died left half a line, and the next record starts the line after it. */
  const isAfterTear = (char: string) =>
    previous === "\n" && (char === "{" || char === "[") && (isOneToALine || (lastMark !== "[" && lastMark !== ","));

  for (const chunk of chunks) {
    let start = 0;
    function* close(end: number): Generator<Piece> {
      if (!open) return;
      const text = (open.text + chunk.slice(start, end)).trim();
      if (!NO_RECORD.test(text)) yield { text, line: open.line, list: open.list };
      open = undefined;
    }
    for (let at = 0; at < chunk.length; at++) {
      const char = chunk.charAt(at);
      if (open?.isRecord && !isInString && isAfterTear(char)) yield* close(at);
      if (!open) {
        if (char === "[" && !isInList) [isInList, lists] = [true, lists + 1];
        else if (char === "]") isInList = false;
        else if (!/[\s,]/.test(char)) {
          open = { text: "", line, list: isInList ? lists : 0, isRecord: char === "{" || char === "[" };
          [start, depth, isInString, isEscaped] = [at, 1, char === '"', false];
        }
      } else if (char === "\n" && (isInString || !open.isRecord)) yield* close(at);
      else if (isEscaped) isEscaped = false;
      else if (char === '"') isInString = !isInString;
      else if (isInString) isEscaped = char === "\\";
      else if (!open.isRecord) {
        if (isInList && char === "," && !NO_RECORD.test(open.text + chunk.slice(start, start + 3))) yield* close(at);
      } else if (char === "{" || char === "[") depth++;
      else if ((char === "}" || char === "]") && --depth === 0) {
        isOneToALine = open.line === line;
        yield* close(at + 1);
      }
      if (char === "\n") line++;
      if (char > " ") lastMark = char;
      previous = char;
    }
    if (!open) continue;
    open.text += chunk.slice(start);
    if (open.text.length > LIMITS.fileBytes) throw tooLarge(file, open.line);
  }
  if (open && !NO_RECORD.test(open.text)) yield { text: open.text.trim(), line: open.line, list: open.list };
}

function tooLarge(file: string, line: number): UserError {
  const message = `The record at ${file}:${line} is over ${inMegabytes(LIMITS.fileBytes)}, which is the limit.`;
  return new UserError("too-large", message, { hint: "Save the log as JSON Lines, or as one JSON list of records." });
}
