import { jobIn } from "../../batch/jobs.js";
import { replayFrom } from "../../runs/archive/recorded-run.js";
import { canonical } from "../../support/json.js";
import { viewsOf } from "../follow-run.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { openSystem } from "../open-system.js";

const SAME = {
  harden: "design and the same ",
  fuzz: "findings and the same ",
  audit: "findings and the same ",
  eval: "",
};

export async function run([folder = ""]: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  const job = await jobIn(folder);
  const { recorded, replayed, changed } = await replayFrom(folder, job, openSystem);
  const isAsRecorded = canonical(job.replayFiguresOf(recorded)) === canonical(job.replayFiguresOf(replayed));
  const same = isAsRecorded && changed.length === 0;
  if (json) printJson(io.stdout, { same, changed, ...job.replayFiguresOf(replayed), modelCalls: replayed.modelCalls });
  else {
    const { resultLine } = await viewsOf(job.name);
    print(io.stdout, [
      `recorded  ${resultLine(recorded)}`,
      `replayed  ${resultLine(replayed)}`,
      isAsRecorded
        ? `The recorded replies give the same ${SAME[job.name]}figures. No model was called.`
        : "The replay differs from the record.",
      ...changed.map(({ file, is }) =>
        is === "missing"
          ? `"${file}" is missing. \`mama resume\` writes it again.`
          : `"${file}" was edited or cut short, so these figures are not its. Move it away, and \`mama resume\` writes the run's own.`,
      ),
    ]);
  }
  return same ? EXIT.done : EXIT.findings;
}
