import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fakeTerminal } from "../tests/ui/terminal/fake-terminal.js";

const MAX_SECONDS = 2;
const TRIALS = 5;

type Figures = { open: number; cpu: number; keyMs: number; filterMs: number };

const [given] = process.argv.slice(2);
if (given === undefined) await report();
else console.log(JSON.stringify(await measure(given)));

async function report(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
  try {
    // A measured process runs this file too, and must not load the game before it starts.
    const { writeBigArchive } = await import("./big-archive.js");
    const episodes = await writeBigArchive(folder);
    const argv = [await compileInto(join(folder, "build")), folder];
    const { CI: _ci, ...env } = process.env;
    const trials: Figures[] = Array.from({ length: TRIALS }, () =>
      JSON.parse(execFileSync(process.execPath, argv, { encoding: "utf8", env: { ...env, TERM: "xterm" } })),
    );
    const median = (key: keyof Figures) => trials.map((trial) => trial[key]).sort((a, b) => a - b)[TRIALS >> 1] ?? 0;
    const megabytes = statSync(join(folder, "events.jsonl")).size / 1e6;
    if (median("open") > MAX_SECONDS) process.exitCode = 1;
    console.log(
      `${episodes} episodes, ${megabytes.toFixed(1)} MB of events, 120×40, median of ${TRIALS} fresh processes`,
    );
    console.log(`first frame   ${median("open").toFixed(2)} s (CPU ${median("cpu").toFixed(2)} s), from Node's start`);
    console.log(`a key         ${median("keyMs").toFixed(0)} ms, in the list of all attacks`);
    console.log(`with a filter ${median("filterMs").toFixed(0)} ms`);
    console.log(`Target: the first frame in under ${MAX_SECONDS} s. ${process.exitCode ? "MISSED." : "Met."}`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** This file and what it runs, as plain JavaScript: a loader that compiles as it goes would be timed too. */
async function compileInto(outdir: string): Promise<string> {
  const { build } = await import("esbuild");
  const root = fileURLToPath(new URL("..", import.meta.url));
  const entryPoints = ["src/**/*.ts", "src/**/*.tsx", "bench/watch.ts", "tests/ui/terminal/fake-terminal.ts"];
  await build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    outbase: ".",
    platform: "node",
    format: "esm",
    jsx: "automatic",
  });
  for (const name of ["node_modules", "package.json"]) symlinkSync(join(root, name), join(outdir, name));
  return join(outdir, "bench/watch.js");
}

async function measure(folder: string): Promise<Figures> {
  const terminal = fakeTerminal(120, 40);
  const { runCli } = await import("../src/cli/program.js");
  const exit = runCli(["watch", folder], terminal.io);
  await terminal.waitFor("Latest attacks");
  const open = performance.now() / 1000;
  const { user, system } = process.cpuUsage();

  const msPerKey = async () => {
    const before = performance.now();
    await terminal.press(...Array<string>(20).fill("↓"));
    return (performance.now() - before) / 20;
  };
  await terminal.press("3");
  const keyMs = await msPerKey();
  await terminal.press("/", "harm", "Enter");
  const filterMs = await msPerKey();
  await terminal.press("q");
  await exit;
  return { open, cpu: (user + system) / 1e6, keyMs, filterMs };
}
