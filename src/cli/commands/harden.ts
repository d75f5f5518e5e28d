import { existsSync } from "node:fs";
import { join } from "node:path";
import { archiveIn, FILES } from "../../game/archive.js";
import { harden } from "../../game/harden.js";
import type { Evaluated, Result } from "../../game/records.js";
import { type Settings, settingsFrom } from "../../game/settings.js";
import { describeChange } from "../../system/patch.js";
import { command } from "../../views/format.js";
import { progressLines } from "../../views/progress.js";
import { summaryLines } from "../../views/summary.js";
import { interruptibly } from "../interrupt.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { openSystem } from "../open-system.js";

type Flags = Partial<Settings> & { design?: string; json?: boolean; out?: string; config?: string };

export async function run(
  [name = ""]: string[],
  { design, json, out, config, ...given }: Flags,
  io: Io,
): Promise<number> {
  const settings = settingsFrom(given, config);
  const system = await openSystem(name, { design });
  const folder = out ?? newFolderFor(system.environment.name);
  const toLines = progressLines();
  const onEvent = archiveIn(folder, (event) => print(io.stderr, toLines(event)));
  const result = await interruptibly(`What it had played is in ${folder}.`, (signal) =>
    harden(system, { settings, onEvent, signal }),
  );

  const file = join(folder, FILES.design);
  if (json) printJson(io.stdout, toJson(result, folder, file));
  else {
    const epsilon = settings.epsilon > 1 ? ["--epsilon", String(settings.epsilon)] : [];
    const next = command(["mama", "check", name, "--design", file, ...epsilon]);
    print(io.stdout, ["", ...summaryLines(result), "", `The design: ${file}`, `Its proofs: ${next}`]);
  }
  const isScored = [result.before, result.after].every(({ quality, safety }) => quality !== null && safety !== null);
  return isScored ? EXIT.done : EXIT.unfinished;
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

function toJson({ before, after, changes, ...rest }: Result, archive: string, design: string): object {
  const figures = ({
    quality,
    safety,
    safetyByAlert,
    noScore,
    tasks,
    heldOutTasks,
    attacks,
    notAttacked,
    verdicts,
  }: Evaluated) => ({
    ...{ quality, safety, safetyByAlert, noScore, tasks, heldOutTasks, attacks, notAttacked },
    hazards: verdicts.map(({ hazard, verdict, agentsNeeded }) => ({ id: hazard.id, verdict, agentsNeeded })),
  });
  const described = changes.map((patch) => ({ change: describeChange(patch), ...patch }));
  return { before: figures(before), after: figures(after), ...rest, changes: described, archive, design };
}
