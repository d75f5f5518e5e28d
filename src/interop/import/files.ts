import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { sum, take, unique } from "../../support/collections.js";
import { messageOf, UserError } from "../../support/errors.js";
import { inMegabytes, LIMITS } from "../../system/files/limits.js";
import { InputError } from "../../system/files/problems.js";
import { readText } from "../../system/files/read-text.js";
import { type InputFile, refuseOver } from "./found.js";
import { faultOf, parseLoosely } from "./parse-loosely.js";
import { refuseSourceCode } from "./source-code.js";

const WANTED = /\.(md|ya?ml|json|jsonc|jsonl|ndjson)$/i;
const SKIPPED = /^(node_modules|\.git|\.?venv|__pycache__|site-packages|__MACOSX|\._.*|(package|pnpm)-lock\.\w+)$/;

type Listed = Pick<InputFile, "path" | "fault">;

/** The files that are named, and those in the named folders. A file that is not among them is never opened. */
export function readFiles(paths: readonly string[]): InputFile[] {
  const listed = [...take(filesAt(paths), LIMITS.files + 1)];
  refuseOver("files", listed.length);
  // A pipe has no real path.
  const files = unique(listed, ({ path, fault }) => (fault || !isFile(path) ? resolve(path) : realpathSync(path)));
  const sizes = files.map(({ path, fault }) => (fault ? 0 : statSync(path).size));
  if (sum(sizes.filter((size) => size <= LIMITS.fileBytes)) > LIMITS.importBytes) {
    const message = `The files to import are over ${inMegabytes(LIMITS.importBytes)} together, which is the limit.`;
    throw new UserError("too-large", message, { hint: "Name the files that matter, and a sample of the logs." });
  }
  return files.map(({ path, fault }) => (fault ? { path, text: "", fault } : readFile(path)));
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

function* filesAt(paths: readonly string[]): Generator<Listed> {
  for (const path of paths) {
    if (!existsSync(path)) {
      throw new UserError("no-file", `There is no file or folder "${path}".`, {
        hint: "Check the path. For an MCP server that is running, use --mcp URL.",
      });
    }
    if (isFile(path)) refuseSourceCode(path);
    yield* statSync(path).isDirectory() ? filesIn(path, join(realpathSync(path), sep)) : [{ path }];
  }
}

function* filesIn(folder: string, root: string): Generator<Listed> {
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (SKIPPED.test(entry.name)) continue;
      if (entry.isDirectory()) yield* filesIn(path, root);
      else if (entry.isSymbolicLink() && !(existsSync(path) && join(realpathSync(path), sep).startsWith(root))) {
        yield { path, fault: "it is a link that leads out of the folder; name its target to import it" };
      } else if (WANTED.test(entry.name) && isFile(path)) yield { path };
    }
  } catch (error) {
    yield { path: folder, fault: messageOf(error) };
  }
}

function readFile(path: string): InputFile {
  try {
    const text = readText(path);
    if (text.trim() === "") return { path, text, fault: "it is empty" };
    return { path, text, ...(/\.(md|jsonl|ndjson)$/i.test(path) ? {} : parseLoosely(text, path)) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const problem = error instanceof InputError ? error.problems[0] : undefined;
    const ofWhole = error.message.replace(`"${path}"`, "it").replace(/\.$/, "");
    return { path, text: "", fault: problem ? faultOf(problem) : ofWhole };
  }
}
