import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { loadSystem } from "../dist/hazards/brief.js";
import { check } from "../dist/jobs/check/check.js";
import { VERDICTS } from "../dist/runs/verdicts.js";
import { table } from "../dist/ui/format.js";
import { largeSystem } from "./systems/large.js";

const MAX_SECONDS = 2;
const MAX_RATIO = 15;

type Figures = Awaited<ReturnType<typeof measure>>;

const [design] = process.argv.slice(2);
if (design === undefined) report();
else console.log(JSON.stringify(await measureAll(design === "controls")));

/** Each design in a fresh process, so that its first figure is what a user waits for. */
function report(): void {
  const rows = ["open", "controls"].map((name) => {
    const argv = [...process.execArgv, fileURLToPath(import.meta.url), name];
    const [cold, small, large]: Figures[] = JSON.parse(execFileSync(process.execPath, argv, { encoding: "utf8" }));
    if (!cold || !small || !large) throw new Error(`The run for "${name}" gave no figures.`);
    const ratio = large.cpu / small.cpu;
    if (cold.load + cold.check > MAX_SECONDS || ratio > MAX_RATIO) process.exitCode = 1;
    return [
      name,
      cold.verdicts,
      ...[cold.load, cold.check, cold.load + cold.check, cold.cpu].map((seconds) => `${seconds.toFixed(2)} s`),
      `${small.hazards} → ${large.hazards}`,
      `${((large.load + large.check) / (small.load + small.check)).toFixed(1)}× (CPU ${ratio.toFixed(1)}×)`,
    ];
  });
  const head = ["design", "50 agents, 500 tools", "load", "check", "total", "CPU", "hazards", "time, warm"];
  console.log(table([head, ...rows]).join("\n"));
  console.log(
    `Targets: a total under ${MAX_SECONDS} s, and at most ${MAX_RATIO}×. ${process.exitCode ? "MISSED." : "Met."}`,
  );
}

/** The ratio is taken once the code is warm, as starting up would flatter it. New names keep every cache cold. */
async function measureAll(hasControls: boolean): Promise<Figures[]> {
  return [await measure(50, hasControls, "a"), await measure(5, hasControls, "b"), await measure(50, hasControls, "c")];
}

async function measure(agents: number, hasControls: boolean, prefix: string) {
  const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
  try {
    for (const [name, document] of Object.entries(largeSystem(agents, hasControls, prefix)))
      writeFileSync(join(folder, `${name}.yaml`), stringify(document, { aliasDuplicateObjects: false }));
    const cpuBefore = cpuSeconds();
    const start = performance.now();
    const system = await loadSystem(folder);
    const loaded = performance.now();
    const { hazards } = await check(system);
    const checked = performance.now();
    const cpu = cpuSeconds() - cpuBefore;
    const counts = VERDICTS.map((verdict) => `${hazards.filter((one) => one.verdict === verdict).length} ${verdict}`);
    return {
      load: (loaded - start) / 1e3,
      check: (checked - loaded) / 1e3,
      cpu,
      hazards: hazards.length,
      verdicts: counts.join(", "),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * The time that this thread has run, which leaves out waiting for a core on a busy machine. Only Linux tells; elsewhere
 * this is the whole process, with the threads that compile and collect garbage.
 */
function cpuSeconds(): number {
  const file = "/proc/thread-self/schedstat";
  if (existsSync(file)) return Number.parseInt(readFileSync(file, "utf8"), 10) / 1e9;
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}
