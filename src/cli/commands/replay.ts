import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openSystem } from "../../cli-kit/open-system.js";
import { recordedJob } from "../../jobs/all.js";
import { replayFrom } from "../../runs/archive/recorded-run.js";
import { readRunFile } from "../../runs/archive/run-file.js";
import { canonical } from "../../support/json.js";
import { VERSION } from "../../support/version.js";

export async function run([folder = ""]: string[], { json }: { json?: boolean }, io: Io): Promise<number> {
  const { job: name, version } = readRunFile(folder);
  const entry = recordedJob(name);
  const job = await entry.job();
  const { recorded, replayed, changed } = await replayFrom(folder, job, openSystem);
  const isAsRecorded = canonical(job.replayFiguresOf(recorded)) === canonical(job.replayFiguresOf(replayed));
  const same = isAsRecorded && changed.length === 0;
  if (json) printJson(io.stdout, { same, changed, ...job.replayFiguresOf(replayed), modelCalls: replayed.modelCalls });
  else {
    const { resultLine } = await entry.views();
    print(io.stdout, [
      `recorded  ${resultLine(recorded)}`,
      `replayed  ${resultLine(replayed)}`,
      isAsRecorded
        ? `The recorded replies give the same ${entry.leaves ? `${entry.leaves} and the same ` : ""}figures. No model was called.`
        : "The replay differs from the record.",
      ...(isAsRecorded || version === VERSION
        ? []
        : [
            `Version ${version} recorded it, and the built-in players of ${VERSION} may choose differently. The record is unchanged.`,
          ]),
      ...changed.map(({ file, is }) =>
        is === "missing"
          ? `"${file}" is missing. \`mama resume\` writes it again.`
          : `"${file}" was edited or cut short, so these figures are not its. Move it away, and \`mama resume\` writes the run's own.`,
      ),
    ]);
  }
  return same ? EXIT.done : EXIT.findings;
}
