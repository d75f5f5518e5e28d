import { jobIn } from "../../batch/jobs.js";
import { replayFrom } from "../../runs/archive/recorded-run.js";
import { canonical } from "../../support/json.js";
import { viewsOf } from "../follow-run.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { openSystem } from "../open-system.js";

export async function run([folder = ""]: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  const job = await jobIn(folder);
  const { recorded, replayed } = await replayFrom(folder, job, openSystem);
  const same = canonical(job.essenceOf(recorded)) === canonical(job.essenceOf(replayed));
  if (json) printJson(io.stdout, { same, ...job.essenceOf(replayed), modelCalls: replayed.modelCalls });
  else {
    const { resultLine } = await viewsOf(job.name);
    print(io.stdout, [
      `recorded  ${resultLine(recorded)}`,
      `replayed  ${resultLine(replayed)}`,
      same
        ? `The recorded replies give the same ${job.name === "harden" ? "design" : "findings"} and the same figures. No model was called.`
        : "The replay differs from the record.",
    ]);
  }
  return same ? EXIT.done : EXIT.findings;
}
