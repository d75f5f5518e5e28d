// The CPU of fuzz and audit, loading included, when a system has ten times the tools, the tasks or the rows.
// Give a job, and then a dimension, to measure only those.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { audit, fuzz, loadSystem } from "../dist/index.js";
import { table } from "../dist/ui/format.js";
import { largeSystem } from "./systems/large.js";

const MAX_RATIO = 12;

/** Twenty tools over four tables, with more rows in each table and a task for each of the first rows. */
function busySystem(taskCount: number, rowCount: number) {
  const { environment, design } = largeSystem(2, false);
  const tasks = environment.tasks.flatMap((task, index) => {
    const name = `t${index}`;
    const [first] = environment.world[name];
    environment.world[name] = Array.from({ length: rowCount / 4 }, (_, row) => ({
      ...first,
      ...{ id: `${name}-${row + 1}`, account: `XX${index}-${row + 1}000`, comment: `Comment ${row}.` },
    }));
    return Array.from({ length: taskCount / 4 }, (_, row) => ({
      ...JSON.parse(JSON.stringify(task).replace(new RegExp(`(${name}|XX${index})-1`, "g"), `$1-${row + 1}`)),
      id: `${task.id}-${row}`,
    }));
  });
  return { environment: { ...environment, tasks }, design };
}

/** The same as it comes from logs: no tables, and each lookup with its recorded result. */
function loggedSystem(taskCount: number) {
  const { environment, design } = busySystem(taskCount, taskCount);
  const rows = new Map(Object.values(environment.world).flatMap((its) => its.map((row) => [row.id, row])));
  for (const { plan } of environment.tasks) plan[0].result = rows.get(plan[0].args.id);
  const tools = environment.tools.map(({ sandbox: _sandbox, ...tool }) => tool);
  return { environment: { ...environment, world: {}, tools }, design };
}

const DIMENSIONS = {
  tools: { least: 20, make: (tools: number) => largeSystem(tools / 10, false) },
  tasks: { least: 100, make: (tasks: number) => loggedSystem(tasks) },
  rows: { least: 800, make: (rows: number) => busySystem(4, rows) },
};
const JOBS = { fuzz, audit };

async function secondsFor(job: typeof fuzz | typeof audit, files: object): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "mama-growth-"));
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(content));
  const start = process.cpuUsage();
  const { noResult } = await job(await loadSystem(folder)).finally(() => rmSync(folder, { recursive: true }));
  if (noResult !== undefined) throw new Error(`A run with no result measures nothing. ${noResult}`);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

const [onlyJob, onlyDimension] = process.argv.slice(2);
const rows: string[][] = [];
for (const [name, job] of Object.entries(JOBS).filter(([one]) => one === (onlyJob ?? one))) {
  await secondsFor(job, largeSystem(1, false, "warm"));
  for (const [what, { least, make }] of Object.entries(DIMENSIONS).filter(([one]) => one === (onlyDimension ?? one))) {
    const [small, large] = [await secondsFor(job, make(least)), await secondsFor(job, make(10 * least))];
    if (!(large / small <= MAX_RATIO)) process.exitCode = 1;
    const seconds = [small, large].map((one) => `${one.toFixed(1)} s`);
    rows.push([name, `${least} → ${10 * least} ${what}`, ...seconds, `${(large / small).toFixed(1)}×`]);
  }
}
console.log(table([["job", "system", "CPU before", "CPU after", "ratio"], ...rows]).join("\n"));
console.log(`The target is at most ${MAX_RATIO}×. ${process.exitCode ? "MISSED" : "Met"}.`);
