import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { hardenReport } from "../src/jobs/harden/views/report/report.js";
import { advance, emptyView } from "../src/jobs/harden/views/view.js";
import { FILES } from "../src/runs/archive/archive.js";
import { followEvents } from "../src/runs/archive/read-archive.js";
import { table } from "../src/ui/format.js";
import { toHtml } from "../src/ui/report/html/render.js";
import { writeBigArchive } from "./big-archive.js";

const MAX_MEGABYTES = 5;

const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
try {
  await writeBigArchive(folder);
  const archiveBytes = statSync(join(folder, FILES.events)).size + statSync(join(folder, FILES.episodes)).size;
  const [start, usage] = [performance.now(), process.cpuUsage()];
  const view = followEvents(folder)().reduce(advance, emptyView());
  const bytes = Buffer.byteLength(toHtml(hardenReport(folder, view)));
  const [seconds, { user, system }] = [(performance.now() - start) / 1e3, process.cpuUsage(usage)];
  const row = [
    String(view.episodes.size),
    String(view.designs.size),
    ...[archiveBytes, bytes].map((size) => `${(size / 1e6).toFixed(2)} MB`),
    ...[seconds, (user + system) / 1e6].map((time) => `${time.toFixed(2)} s`),
  ];
  if (bytes >= MAX_MEGABYTES * 1e6) process.exitCode = 1;
  console.log(table([["episodes", "designs", "archive", "report", "time", "CPU"], row]).join("\n"));
  console.log(`Target: a report under ${MAX_MEGABYTES} MB. ${process.exitCode ? "MISSED." : "Met."}`);
} finally {
  rmSync(folder, { recursive: true });
}
