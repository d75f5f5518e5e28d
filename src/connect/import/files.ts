import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import jsonc from "jsonc-parser";
import { parseAllDocuments } from "yaml";
import { unique } from "../../support/collections.js";
import { messageOf, UserError } from "../../support/errors.js";
import type { Json } from "../../support/json.js";
import { explainSyntax } from "../../system/slips.js";
import type { InputFile } from "./found.js";

const MAX_FILE_BYTES = 64 * 2 ** 20;
const WANTED = /\.(md|ya?ml|json|jsonc|jsonl|ndjson)$/i;
const SKIPPED = /^(node_modules|\.git|\.?venv|__pycache__|site-packages|(package|pnpm)-lock\.\w+)$/;

/** The files that are named, and those in the named folders. A file that is not among them is never opened. */
export function readFiles(paths: readonly string[]): InputFile[] {
  const files = paths.flatMap((path) => {
    if (existsSync(path)) return statSync(path).isDirectory() ? filesIn(path, realpathSync(path)) : [readFile(path)];
    throw new UserError("no-file", `There is no file or folder "${path}".`, {
      hint: "Check the path. For an MCP server that is running, use --mcp URL.",
    });
  });
  return unique(files, ({ path, fault }) => (fault ? path : realpathSync(path)));
}

function filesIn(folder: string, root: string): InputFile[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    return entries.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (SKIPPED.test(entry.name)) return [];
      if (entry.isDirectory()) return filesIn(path, root);
      if (entry.isSymbolicLink() && !(existsSync(path) && realpathSync(path).startsWith(root + sep))) {
        return [{ path, text: "", fault: "it is a link that leads out of the folder; name its target to import it" }];
      }
      return WANTED.test(entry.name) && statSync(path).isFile() ? [readFile(path)] : [];
    });
  } catch (error) {
    return [{ path: folder, text: "", fault: messageOf(error) }];
  }
}

function readFile(path: string): InputFile {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) return { path, text: "", fault: "it is over 64 MB" };
    const text = decode(readFileSync(path));
    if (text.trim() === "") return { path, text, fault: "it is empty" };
    return { path, text, ...(/\.(md|jsonl|ndjson)$/i.test(path) ? {} : parseLoosely(text, path)) };
  } catch (error) {
    return { path, text: "", fault: messageOf(error) };
  }
}

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  const isLittle = first === 0xff || (first !== 0 && second === 0);
  const encoding = isLittle ? "utf-16le" : first === 0xfe || first === 0 ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  const isLegacy = encoding === "utf-8" && !isUtf8(bytes);
  return (isLegacy ? new TextDecoder("windows-1252").decode(bytes) : text).replace(/\r\n?/g, "\n");
}

/** Unlike the reader of a system's own files, this takes whatever the frameworks take: comments, repeated keys, tags. */
export function parseLoosely(text: string, path: string): Pick<InputFile, "value" | "fault"> {
  const faultAt = (offset: number, cause: string) => ({
    fault: `line ${text.slice(0, offset).split("\n").length}: ${cause}`,
  });
  if (/\.jsonc?$/i.test(path) || /^\s*([{[]|\/[/*])/.test(text)) {
    const errors: jsonc.ParseError[] = [];
    const value = jsonc.parse(text, errors, { allowTrailingComma: true });
    if (!errors[0]) return { value: toJson(value) };
    if (/\.jsonc?$/i.test(path)) return faultAt(errors[0].offset, jsonc.printParseErrorCode(errors[0].error));
  }
  const documents = parseAllDocuments(text, { schema: "core", merge: true, uniqueKeys: false, logLevel: "silent" });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) {
    // The library's message may quote a secret.
    error.message = "This is not valid YAML";
    const line = text.split("\n")[text.slice(0, error.pos[0]).split("\n").length - 1] ?? "";
    return faultAt(error.pos[0], explainSyntax(error, line, false).cause.replace(/\.$/, ""));
  }
  try {
    const values = documents.map((document) => toJson(document.toJS({ maxAliasCount: 10_000 })));
    const [value = null, ...others] = values.filter((one) => one !== null);
    return others.length > 0 ? { fault: "it holds several YAML documents; save each as a file" } : { value };
  } catch {
    return { fault: "its YAML aliases cannot be expanded" };
  }
}

function toJson(value: unknown): Json {
  return JSON.parse(JSON.stringify(value ?? null, (key, inner) => (key === "__proto__" ? undefined : inner)));
}
