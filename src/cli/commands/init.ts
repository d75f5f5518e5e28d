import { readFileSync } from "node:fs";
import { join } from "node:path";
import { mustNotExist, writeNewFiles } from "../../connect/export/write-files.js";
import { EXIT, type Io, print, printJson } from "../io.js";

const DOCUMENTS = ["environment", "design"];
const HINT = "Give `mama init` a new folder.";

const shipped = (path: string) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

export async function run([folder = ""]: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  // A system with a file in two spellings does not load.
  mustNotExist(
    DOCUMENTS.flatMap((name) => [`${name}.yml`, `${name}.json`].map((file) => join(folder, file))),
    HINT,
  );
  const files = writeNewFiles(
    folder,
    [
      ...DOCUMENTS.map((name) => ({ path: `${name}.yaml`, text: shipped(`templates/init/${name}.yaml`) })),
      // Copies, since the place where this package is installed differs on every machine.
      ...DOCUMENTS.map((name) => `schemas/${name}.schema.json`).map((path) => ({ path, text: shipped(path) })),
    ],
    HINT,
  );
  const typed = /^[\w./][\w./-]*$/.test(folder) ? folder : JSON.stringify(folder);
  if (json) printJson(io.stdout, { files });
  else {
    print(io.stdout, [
      ...files.map((file) => `Wrote ${file}`),
      "",
      `See what can go wrong: mama check ${typed}`,
      `Then mend it:          mama harden ${typed}`,
    ]);
  }
  return EXIT.done;
}
