import { CST, Lexer } from "yaml";
import { LIMITS, tooMany } from "./limits.js";
import { type ListLimit, Meter } from "./meter.js";
import type { Fail } from "./mistakes.js";
import { partsOf, plainLineAt } from "./plain-lines.js";

/** Punctuation, spaces and line ends take a parser's memory too. Well-formed YAML has fewer than this for each value. */
const LEXEMES_PER_VALUE = 6;

/** Fails if YAML is over a limit, from its lexemes alone. Whether it is well-formed is left to the parser. */
export function scanYaml(text: string, fail: Fail, listLimit?: ListLimit): void {
  const meter = new Meter(fail, listLimit);
  /** The open collections that indentation closes. */
  const blocks: { isList: boolean; column: number }[] = [];
  let [offset, lineStart, lexemes, flows] = [0, 0, 0, 0];
  /** Commas, anchors, tags and empty lines, which are no values and have the same limit. */
  let marks = 0;
  let isLineEmpty = true;
  /** Whether the next node is the first on its line, outside brackets. */
  let isFirstOnLine = true;
  let isScalarNext = false;
  let isBlockScalarNext = false;
  let isItemNext = false;
  /** Where the node began that a colon would make a key, and its text. */
  let [keyOffset, key] = [-1, ""];
  /** The anchor of the next node, and that of the next block, which stands on an earlier line. */
  let anchor: string | undefined;
  let blockAnchor: string | undefined;

  const hasTooMany = () => lexemes > LIMITS.values * LEXEMES_PER_VALUE || marks > LIMITS.values;

  function beginNode(type: string | null): void {
    if (isItemNext && type !== "flow-seq-end") meter.item();
    isItemNext = false;
    if (flows > 0) return;
    if (keyOffset < 0) keyOffset = offset;
    if (!isFirstOnLine) return;
    isFirstOnLine = false;
    [blockAnchor, anchor] = [anchor, undefined];
    const column = offset - lineStart;
    for (let top = blocks.at(-1); top; top = blocks.at(-1)) {
      if (top.column < column || (top.column === column && (!top.isList || type === "seq-item-ind"))) break;
      blocks.pop();
      meter.leave();
      blockAnchor = undefined;
    }
  }

  function beginEntry(isList: boolean): void {
    const [top, column] = [blocks.at(-1), keyOffset - lineStart];
    if (top?.column !== column || top.isList !== isList) {
      blocks.push({ isList, column });
      meter.enter(isList ? "list" : "mapping", keyOffset, blockAnchor);
    }
    if (isList) meter.item();
    else meter.key(key, keyOffset);
    [keyOffset, key, anchor, blockAnchor] = [-1, "", undefined, undefined];
  }

  function take(lexeme: string, type: string | null): void {
    if (type !== "block-scalar") beginNode(type);
    switch (type) {
      case "scalar":
      case "block-scalar":
      case "single-quoted-scalar":
      case "double-quoted-scalar":
        key = type.endsWith("quoted-scalar") ? lexeme.slice(1, -1) : lexeme;
        meter.scalar(offset, leastLengthOf(key), anchor);
        break;
      case "alias":
        meter.alias(offset, lexeme.slice(1));
        break;
      case "flow-seq-start":
      case "flow-map-start":
        flows++;
        meter.enter(type === "flow-seq-start" ? "list" : "mapping", offset, anchor);
        isItemNext = true;
        break;
      case "flow-seq-end":
      case "flow-map-end":
        if (flows > 0) meter.leave();
        flows = Math.max(0, flows - 1);
        break;
      case "comma":
        isItemNext = true;
        marks++;
        break;
      case "seq-item-ind":
      case "explicit-key-ind":
      case "map-value-ind":
        if (flows === 0) beginEntry(type === "seq-item-ind");
        else meter.key(key, offset);
        break;
      case "block-scalar-header":
        isBlockScalarNext = true;
        return;
      case "anchor":
        anchor = lexeme.slice(1);
        meter.forget(anchor);
        marks++;
        return;
      default:
        marks++;
        return;
    }
    anchor = undefined;
  }

  function takeAt(at: number, lexeme: string, type: string): void {
    offset = at;
    take(lexeme, type);
  }

  /** Most lines of a large file are plain, and a pattern reads them several times as fast as the lexer does. */
  function takePlainLines(): void {
    for (let line = plainLineAt(text, offset); line && !hasTooMany(); ) {
      const { indent, dash, name, value, end } = line;
      const next = plainLineAt(text, end);
      // The lexer gets a line whose text may go on in the next, and the last one, from which it learns its indentation.
      if (!next || (value !== undefined && next.indent > indent + (name === undefined ? 0 : dash))) return;
      const entry = offset + indent + dash;
      if (dash > 0) takeAt(entry - dash, "-", "seq-item-ind");
      if (name !== undefined) {
        takeAt(entry, name, "scalar");
        takeAt(entry + name.length, ":", "map-value-ind");
      }
      const parts = value === undefined ? [] : partsOf(value);
      for (const part of parts) takeAt(end - 1, part, CST.tokenType(part) ?? "scalar");
      // At most as many as the lexer would have counted.
      lexemes +=
        1 + Math.sign(indent) + 2 * Math.sign(dash) + (name ? 3 : 0) + Math.min(2 * parts.length, parts.length + 1);
      [offset, lineStart, isFirstOnLine, keyOffset, line] = [end, end, true, -1, next];
    }
  }

  /** Stops early, with true, if it has taken plain lines past the lexer. */
  function lexRest(): boolean {
    for (const lexeme of new Lexer().lex(text.slice(offset))) {
      lexemes++;
      if (hasTooMany()) fail(offset, tooMany("values"));
      const type: string | null = isScalarNext
        ? isBlockScalarNext
          ? "block-scalar"
          : "scalar"
        : CST.tokenType(lexeme);
      // These three are the lexer's own, and are not in the text.
      if (!isScalarNext && (type === "scalar" || type === "doc-mode" || type === "flow-error-end")) {
        isScalarNext = type === "scalar";
        for (; type === "flow-error-end" && flows > 0; flows--) meter.leave();
        continue;
      }
      if (type !== "space" && type !== "newline" && type !== "comment") take(lexeme, type);
      else if (type === "newline" && isLineEmpty) marks++;
      if (type !== "space" && type !== "comment") isLineEmpty = type === "newline";
      offset += lexeme.length;
      isScalarNext = false;
      if (type === "block-scalar") isBlockScalarNext = false;
      if (flows > 0 || isBlockScalarNext || (type !== "newline" && type !== "block-scalar")) continue;
      [lineStart, isFirstOnLine, keyOffset] = [offset, true, -1];
      const before = offset;
      takePlainLines();
      if (offset > before) return true;
    }
    return false;
  }

  while (lexRest());
}

/** Indentation, escapes and doubled quotes are no part of a scalar's text. */
function leastLengthOf(written: string): number {
  if (!/[\n\\']/.test(written)) return written.length;
  let length = 0;
  for (let at = 0; at < written.length; at++) {
    if (written[at] === "\\") at += 9;
    else if (written.charCodeAt(at) > 32 && written[at] !== "'") length++;
  }
  return length;
}
