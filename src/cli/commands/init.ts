import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { stringify } from "yaml";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { mustNotExist, writeNewFiles } from "../../interop/export/write-files.js";
import { command } from "../../support/command.js";
import { toSafeLine } from "../../support/text.js";

const DOCUMENTS = ["environment", "design"];
const HINT = "Give `mama init` a new folder.";

const shipped = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

export async function run([folder = ""]: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  // A system with a file in two spellings does not load.
  mustNotExist(
    DOCUMENTS.flatMap((name) => [`${name}.yml`, `${name}.json`].map((file) => join(folder, file))),
    HINT,
  );
  // Runs and the memory of `fuzz` go by a system's name, so two new systems must not share one.
  const ownName = stringify({ name: toSafeLine(basename(resolve(folder))).trim() || "my-system" }, { version: "1.1" });
  const named = (text: string) => text.replace(/^name: .*\n/m, () => ownName);
  const files = writeNewFiles(
    folder,
    [
      ...DOCUMENTS.map((name) => ({ path: `${name}.yaml`, text: named(shipped(`templates/init/${name}.yaml`)) })),
      // Copies, since the place where this package is installed differs on every machine.
      ...DOCUMENTS.map((name) => `schemas/${name}.schema.json`).map((path) => ({ path, text: shipped(path) })),
    ],
    HINT,
  );
  if (json) printJson(io.stdout, { files });
  else {
    print(io.stdout, [
      ...files.map((file) => `Wrote ${file}`),
      "",
      `See what can go wrong: ${command(["mama", "check", folder])}`,
      `Then mend it:          ${command(["mama", "harden", folder])}`,
    ]);
  }
  return EXIT.done;
}
