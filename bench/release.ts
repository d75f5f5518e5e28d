// The CPU of whole commands on large systems, beside version 0.1. Give the dist/cli/main.js of that version, or it is
// built from git, which needs the registry. Give a job after it to measure only that.
import { execFileSync, spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { table } from "../dist/ui/format.js";
import { median } from "./cpu/measure.js";
import { folderOf, temporaryFolder } from "./systems/folder.js";
import { largeSystem } from "./systems/large.js";

const RELEASE = "c3927a8";
const ROOT = fileURLToPath(new URL("..", import.meta.url));

const CASES = [
  { job: "check", tools: 500, hasControls: false, rounds: 3, target: 3 },
  { job: "check", tools: 500, hasControls: true, rounds: 3, target: 3 },
  { job: "harden", tools: 200, hasControls: false, rounds: 1, target: 1 },
];

/** Has a process write its own CPU time, in microseconds, to its fourth stream as it ends. */
const METER = `data:text/javascript,import { writeSync } from "node:fs";
process.on("exit", () => { const { user, system } = process.cpuUsage(); writeSync(3, String(user + system)); });`;

function secondsFor(main: string, job: string, system: string): number {
  const { status, output, stderr } = spawnSync(process.execPath, ["--import", METER, main, job, system], {
    cwd: temporaryFolder(),
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  // 1 says that a hazard is open, and is also how Node ends when it cannot start the program.
  if ((status !== 0 && status !== 1) || /^Node\.js v/m.test(stderr)) throw new Error(`${main} failed:\n${stderr}`);
  return Number(output[3]) / 1e6;
}

function builtRelease(): string {
  const folder = temporaryFolder();
  const archive = execFileSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: Infinity });
  execFileSync("tar", ["-x"], { cwd: folder, input: archive });
  execFileSync("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: folder });
  execFileSync("npx", ["tsc"], { cwd: folder });
  return join(folder, "dist/cli/main.js");
}

const given = process.argv.slice(2);
const onlyJob = given.find((word) => CASES.some(({ job }) => job === word));
const path = given.find((word) => word !== onlyJob);
const mains = [path === undefined ? builtRelease() : resolve(path), join(ROOT, "dist/cli/main.js")];

const rows = CASES.filter(({ job }) => job === (onlyJob ?? job)).map(({ job, tools, hasControls, rounds, target }) => {
  const system = folderOf(largeSystem(tools / 10, hasControls));
  // The two take turns, so that a busy spell falls on both.
  const turns = Array.from({ length: rounds }, () => mains.map((main) => secondsFor(main, job, system)));
  const [then = 0, now = 0] = mains.map((_, index) => median(turns, (turn) => turn[index] ?? Number.NaN));
  if (!(then / now >= target)) process.exitCode = 1;
  const seconds = [then, now].map((one) => `${one.toFixed(2)} s`);
  const about = `${tools} tools, ${hasControls ? "with" : "no"} controls`;
  return [job, about, ...seconds, `${(then / now).toFixed(2)}×`, `${target}×`];
});
console.log(table([["job", "system", "0.1", "now", "as fast", "target"], ...rows]).join("\n"));
console.log(`Seconds of CPU, from Node's start. Targets: ${process.exitCode ? "MISSED" : "Met"}.`);
