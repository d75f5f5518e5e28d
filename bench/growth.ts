// The CPU of each job, loading included, when a system has ten times the tools, the tasks or the rows.
// Give a job, and then a dimension, to measure only those.
import { audit, check, fuzz, harden, loadSystem, type System } from "../dist/index.js";
import { table } from "../dist/ui/format.js";
import { median } from "./cpu/measure.js";
import { busySystem, loggedSystem } from "./systems/busy.js";
import { folderOf } from "./systems/folder.js";
import { largeSystem } from "./systems/large.js";

const MAX_RATIO = 12;

type Job = (system: System) => Promise<object>;

// A small system is checked in a tenth of a second, where one collection of garbage would decide the ratio.
const JOBS: Record<string, { job: Job; rounds: number }> = {
  check: { job: check, rounds: 5 },
  harden: { job: harden, rounds: 1 },
  fuzz: { job: fuzz, rounds: 1 },
  audit: { job: audit, rounds: 1 },
};
const DIMENSIONS = {
  tools: { least: 20, make: (tools: number) => largeSystem(tools / 10, false) },
  tasks: { least: 100, make: (tasks: number) => loggedSystem(tasks) },
  rows: { least: 800, make: (rows: number) => busySystem(4, rows) },
};

async function secondsFor(job: Job, folder: string): Promise<number> {
  const start = process.cpuUsage();
  const result = await job(await loadSystem(folder));
  if ("noResult" in result && result.noResult !== undefined)
    throw new Error(`A run with no result measures nothing. ${result.noResult}`);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

function chosen<T>(all: Record<string, T>, wanted: string | undefined): [string, T][] {
  const some = Object.entries(all).filter(([name]) => name === (wanted ?? name));
  if (some.length > 0) return some;
  console.error(`There is no "${wanted}" to measure. Choose one of: ${Object.keys(all).join(", ")}.`);
  return process.exit(2);
}

const [onlyJob, onlyDimension] = process.argv.slice(2);
const rows: string[][] = [];
for (const [name, { job, rounds }] of chosen(JOBS, onlyJob)) {
  for (const [what, { least, make }] of chosen(DIMENSIONS, onlyDimension)) {
    const [few, many] = [folderOf(make(least)), folderOf(make(10 * least))];
    // Compiling the code would be charged to the small system, and flatter the ratio.
    await secondsFor(job, few);
    const turns: [number, number][] = [];
    while (turns.length < rounds) turns.push([await secondsFor(job, few), await secondsFor(job, many)]);
    const [small, large] = [median(turns, ([one]) => one), median(turns, ([, other]) => other)];
    if (!(large / small <= MAX_RATIO)) process.exitCode = 1;
    const seconds = [small, large].map((one) => `${one.toFixed(2)} s`);
    rows.push([name, `${least} → ${10 * least} ${what}`, ...seconds, `${(large / small).toFixed(1)}×`]);
  }
}
console.log(table([["job", "system", "small", "large", "ratio"], ...rows]).join("\n"));
console.log(`Seconds of CPU. The target is at most ${MAX_RATIO}×. ${process.exitCode ? "MISSED" : "Met"}.`);
