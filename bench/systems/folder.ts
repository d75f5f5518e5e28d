import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";

const scratch = mkdtempSync(join(tmpdir(), "mama-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** A new folder that is removed when the benchmark ends. */
export function temporaryFolder(): string {
  return mkdtempSync(join(scratch, "run-"));
}

/** A generated system as a user would keep it: two YAML files, with every value written out. */
export function folderOf(system: { environment: object; design: object }): string {
  const folder = temporaryFolder();
  for (const [name, document] of Object.entries(system))
    writeFileSync(join(folder, `${name}.yaml`), stringify(document, { aliasDuplicateObjects: false }));
  return folder;
}
