import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DesignFile } from "../../policy/kinds/all.js";
import { MamaError, UserError } from "../../support/errors.js";
import { canonical } from "../../support/json.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { parseSource, type Source } from "../../system/files/read-document.js";
import { readText } from "../../system/files/read-text.js";

/** What a run's result says that its folder holds, by name. */
type Files = Record<string, string>;

export type ChangedDesign = { file: string; is: "missing" | "changed" };

/**
 * The designs in a run's folder that no longer say what the run made. They are compared by meaning, so a comment is
 * no change, and neither is the layout of another version. `findings.json` is the user's to prune.
 */
export function changedDesigns(folder: string, files: Files): ChangedDesign[] {
  return Object.entries(files).flatMap(([name, text]): ChangedDesign[] => {
    const file = join(folder, name);
    if (!name.endsWith(".yaml")) return [];
    if (!existsSync(file)) return [{ file, is: "missing" }];
    return says(file, text) ? [] : [{ file, is: "changed" }];
  });
}

/** A resume would pass an edited design off as the run's, or write over it. */
export function refuseChangedDesigns(folder: string, files: Files): void {
  const changed = changedDesigns(folder, files).find(({ is }) => is === "changed");
  if (!changed) return;
  throw new UserError(
    "design-changed",
    `"${changed.file}" was edited or cut short, so the run's figures are not its.`,
    {
      hint: "Move it out of the folder, and resume again: that writes the run's own. `mama check --design FILE` judges an edited one.",
    },
  );
}

export function writeFiles(folder: string, files: Files, which: "all" | "missing"): void {
  for (const [name, text] of Object.entries(files)) {
    const file = join(folder, name);
    if (which === "missing" && existsSync(file)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}

function says(file: string, text: string): boolean {
  try {
    const saved = readText(file);
    return saved === text || meaningOf(parseSource(saved, file)) === meaningOf(parseSource(text, file));
  } catch (error) {
    if (error instanceof MamaError) return false;
    throw error;
  }
}

function meaningOf(source: Source): string {
  const design = parseShape(DesignFile, source);
  return canonical({ ...design, controls: design.controls.map((control) => canonical(control)).sort() });
}
