import { HARDEN } from "../../game/harden.js";
import { replayFrom } from "../../game/recorded-run.js";
import { canonical } from "../../support/json.js";
import { figuresLine } from "../../views/format.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { openSystem } from "../open-system.js";

export async function run([folder = ""]: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  const { recorded, replayed } = await replayFrom(folder, HARDEN, openSystem);
  const same = canonical(HARDEN.essenceOf(recorded)) === canonical(HARDEN.essenceOf(replayed));
  if (json) printJson(io.stdout, { same, ...HARDEN.essenceOf(replayed), modelCalls: replayed.modelCalls });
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
