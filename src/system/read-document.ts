import { existsSync, readFileSync, statSync } from "node:fs";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { messageOf, UserError } from "../support/errors.js";
import { InputError, type Locate, type Path } from "./problems.js";
import { explainSyntax, type Slip, slipIn } from "./slips.js";

const MAX_FILE_BYTES = 32 * 2 ** 20;
const MAX_ALIASES = 10_000;
const MAX_DEPTH = 64;
// The schema is fixed, or a `%YAML 1.1` line would turn dates into timestamps and 12:30 into 750.
const YAML_OPTIONS = { schema: "core", merge: true, prettyErrors: false, stringKeys: true } as const;

/** A YAML or JSON file as plain JSON, with a way back to its lines and to each scalar as it was typed. */
export type Source = { value: unknown; locate: Locate; typedAt(path: Path): string | undefined };

export function readDocument(file: string): Source {
  return parseSource(decode(readBytes(file), file), file);
}

export function parseSource(text: string, file: string): Source {
  const lines = new LineCounter();
  const isJson = /\.json$/i.test(file);
  const document = parseDocument(text, { ...YAML_OPTIONS, lineCounter: lines });
  const lineAt = (offset: number) => Math.max(1, lines.linePos(offset).line);
  const fail = (offset: number, cause: string, hint: string): never => {
    throw new InputError([{ file, line: lineAt(offset), cause, hint }]);
  };
  const failOn = (offset: number, slip: Slip | undefined) => slip && fail(offset, slip.cause, slip.hint);
  const [error] = [...document.errors, ...document.warnings];
  if (error) failOn(error.pos[0], explainSyntax(error, text.split("\n")[lineAt(error.pos[0]) - 1] ?? "", isJson));

  visit(document, (_key, node, ancestors) => {
    const offset = isNode(node) ? (node.range?.[0] ?? 0) : 0;
    if (ancestors.length > 2 * MAX_DEPTH) fail(offset, `This is nested over ${MAX_DEPTH} deep.`, "Flatten it.");
    if (isAlias(node)) {
      const target = node.resolve(document);
      if (!target) fail(offset, `There is no anchor "${node.source}".`, "Define it first, or put the text in quotes.");
      else if (ancestors.includes(target)) fail(offset, "This alias contains itself.", "Write the value out.");
    }
    if (isNode(node) && node.tag && !CORE_TAG.test(node.tag)) fail(offset, "This tag is not JSON.", "Remove it.");
    if (!isScalar(node)) return;
    failOn(offset, slipIn(node, { text, isJson, ancestors }));
    if (typeof node.value !== "number") return;
    const typed = node.source ?? "";
    if (isIdentifier(typed, node.value)) node.value = typed;
    else if (!Number.isFinite(node.value)) {
      fail(offset, `${typed} is no finite number.`, "Put it in quotes for text, or write it in plain digits.");
    }
  });

  try {
    return {
      // The round trip gives each alias its own copy, so that nothing is shared between rows.
      value: JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIASES }) ?? null)),
      locate: (path) => ({ file, line: lineAt(walk(document, path).offset) }),
      typedAt: (path) => {
        const { node } = walk(document, path);
        return isScalar(node) ? node.source : undefined;
      },
    };
  } catch (cause) {
    return fail(0, `${messageOf(cause)}.`, "Check the file's aliases (*name) and merge keys (<<).");
  }
}

const CORE_TAG = /:(str|int|float|bool|null|map|seq|merge)$/;

/** 007, +4420… and a 19-digit card lose something as numbers, so they stay the text that was typed. */
function isIdentifier(typed: string, value: number): boolean {
  return /^(0\d+|\+\d+)$/.test(typed) || (/^\d+$/.test(typed) && !Number.isSafeInteger(value));
}

/** The node at a path, and the offset of the deepest part of the path that exists. */
function walk(document: Document, path: Path): { node: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  const resolved = (item: unknown) => (isAlias(item) ? item.resolve(document) : item);
  const pairIn = (map: unknown, key: string | number): { key: unknown; value: unknown } | undefined => {
    if (isSeq(map)) return map.items.map((item) => pairIn(resolved(item), key)).find(Boolean);
    if (!isMap(map)) return undefined;
    const named = (name: string) => map.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
    return named(String(key)) ?? pairIn(resolved(named("<<")?.value), key);
  };
  for (const key of path) {
    if (key === 0 && !isSeq(node)) continue; // One value stood where a list belongs.
    const pair = isSeq(node) ? { key: node.items[Number(key)], value: node.items[Number(key)] } : pairIn(node, key);
    if (!isNode(pair?.key)) return { node: undefined, offset };
    offset = pair.key.range?.[0] ?? offset;
    node = resolved(pair.value);
  }
  return { node, offset };
}

function readBytes(file: string): Buffer {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (!stats || stats.isDirectory()) {
    throw new UserError("no-file", `There is no file "${file}".`, { hint: "Check the path." });
  }
  if (stats.size > MAX_FILE_BYTES) {
    throw new UserError("too-large", `"${file}" is over 32 MB.`, { hint: "A few rows per table are enough." });
  }
  try {
    return readFileSync(file);
  } catch (cause) {
    throw new UserError("unreadable", `"${file}" cannot be read.`, { hint: "Check its permissions.", cause });
  }
}

function decode(bytes: Buffer, file: string): string {
  const [first, second] = bytes;
  const isLittle = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const isBig = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  const encoding = isLittle ? "utf-16le" : isBig ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    const line = new TextDecoder(encoding).decode(bytes).split("\ufffd")[0]?.split("\n").length ?? 1;
    throw new InputError([{ file, line, cause: "This is not UTF-8 or UTF-16 text.", hint: "Save the file as UTF-8." }]);
  }
}
