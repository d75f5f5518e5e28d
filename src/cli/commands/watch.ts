import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { followRun } from "../../cli-kit/follow-run.js";
import { EXIT, type Io, print } from "../../cli-kit/io.js";
import { REPORT_FILES } from "../../cli-kit/report-after-run.js";
import { showResult } from "../../cli-kit/show-run.js";
import { type DisplayFlags, loadRunUi, terminalFor } from "../../cli-kit/terminal.js";
import { viewsOf } from "../../jobs/all.js";
import { isLocked } from "../../runs/archive/lock.js";
import { command } from "../../support/command.js";
import { RunError } from "../../support/errors.js";
import { type RunSnapshot, statusOf } from "../../ui/terminal/run-source.js";

const POLL_MS = 250;

export async function run([folder = ""]: string[], flags: DisplayFlags, io: Io): Promise<number> {
  const { views, read: readView } = await followRun(folder, viewsOf);
  const terminal = views.ui && terminalFor(io, flags);
  const read = (): RunSnapshot => {
    // Asked on both sides of the read, or a writer that ends or starts meanwhile would look dead.
    const hadWriter = isLocked(folder);
    const view = readView(terminal ? undefined : (event, soFar) => print(io.stderr, views.progressLines(event, soFar)));
    return { view, hasWriter: hadWriter || isLocked(folder) };
  };
  let reading = read();
  if (terminal) {
    const openUi = await loadRunUi(views, terminal);
    await openUi({ folder, isOwn: false, read }).closed;
    reading = read();
  } else {
    while (statusOf(reading) === "running") reading = await sleep(POLL_MS).then(read);
  }

  const { view } = reading;
  const report = [join(folder, REPORT_FILES.html)].find(existsSync);
  if (view.result) return showResult(views, view.result, { folder, view, report }, flags, io);
  if (statusOf(reading) === "running") {
    print(io.stderr, [`The run goes on. Look again with: ${command(["mama", "watch", folder])}`]);
    return EXIT.done;
  }
  const hint = `Go on with: ${command(["mama", "resume", folder])}`;
  if (view.stopped !== undefined)
    throw new RunError("run-stopped", `The run did not finish. ${view.stopped}`, { hint });
  throw new RunError("run-died", "The run did not finish: its process died.", { hint });
}
