import { existsSync } from "node:fs";
import { join } from "node:path";

const ARCHIVES = "archives";

/** Where a run goes when there is no `--out`. */
export function newFolderFor(system: string, job?: string): string {
  const time = new Date()
    .toISOString()
    .replace(/[-:]|\..*/g, "")
    .replace("T", "-");
  const stem = join(ARCHIVES, [slugOf(system), job, time].filter(Boolean).join("-"));
  let folder = stem;
  for (let number = 2; existsSync(folder); number++) folder = `${stem}-${number}`;
  return folder;
}

/** Where `fuzz` remembers a system when there is no `--memory`. */
export function memoryFolderFor(system: string): string {
  return join(ARCHIVES, "memory", slugOf(system));
}

function slugOf(name: string): string {
  return name.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 60);
}
