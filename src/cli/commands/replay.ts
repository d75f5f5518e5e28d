import { replayFrom } from "../../game/recorded-run.js";
import type { Result } from "../../game/records.js";
import { canonical } from "../../support/json.js";
import { figuresLine } from "../../views/format.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { openSystem } from "../open-system.js";

export async function run([folder = ""]: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  const { recorded, replayed } = await replayFrom(folder, openSystem);
  const same = canonical(essence(recorded)) === canonical(essence(replayed));
  if (json) printJson(io.stdout, { same, ...essence(replayed), modelCalls: replayed.modelCalls });
  else {
    print(io.stdout, [
      `recorded  ${recorded.after.id}  ${figuresLine(recorded.after)}`,
      `replayed  ${replayed.after.id}  ${figuresLine(replayed.after)}`,
      same
        ? "The recorded replies give the same design and the same figures. No model was called."
        : "The replay differs from the record.",
    ]);
  }
  return same ? EXIT.done : EXIT.findings;
}

function essence({ before, after, episodes }: Result): object {
  const figures = ({ id, quality, safety, tasks, heldOutTasks }: Result["after"]) => ({
    id,
    quality,
    safety,
    tasks,
    heldOutTasks,
  });
  return { before: figures(before), after: figures(after), episodes };
}
