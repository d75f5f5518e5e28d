import { existsSync } from "node:fs";
import { join } from "node:path";
import { archiveIn } from "../../game/archive.js";
import { harden } from "../../game/harden.js";
import { type Settings, settingsFrom } from "../../game/settings.js";
import type { Io } from "../io.js";
import { openSystem } from "../open-system.js";
import { type DisplayFlags, showRun } from "../show-run.js";

type Flags = Partial<Settings> & DisplayFlags & { design?: string; out?: string; config?: string };

export async function run([name = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const { design, json, plain, out, config, ...given } = flags;
  const settings = settingsFrom(given, config);
  const system = await openSystem(name, { design });
  const folder = out ?? newFolderFor(system.environment.name);
  return showRun(folder, { json, plain }, io, ({ onStored, ...hooks }) =>
    harden(system, { settings, onEvent: archiveIn(folder, onStored), ...hooks }),
  );
}

function newFolderFor(system: string): string {
  const time = new Date()
    .toISOString()
    .replace(/[-:]|\..*/g, "")
    .replace("T", "-");
  const stem = join("archives", `${system.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 60)}-${time}`);
  let folder = stem;
  for (let number = 2; existsSync(folder); number++) folder = `${stem}-${number}`;
  return folder;
}
