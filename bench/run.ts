import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

// Every other .ts file in this folder, but for the shared big-archive.ts, is a benchmark: a script that prints its
// figures, and exits with 1 if it misses its target. Each gets a process of its own, so that none warms up another.
const names = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".ts") && file !== "run.ts" && file !== "big-archive.ts")
  .map((file) => file.slice(0, -".ts".length));
const [wanted, ...rest] = process.argv.slice(2);

if (wanted !== undefined && !names.includes(wanted)) {
  console.error(`There is no benchmark "${wanted}". Choose one of: ${names.join(", ")}.`);
  process.exit(2);
}
for (const name of wanted === undefined ? names : [wanted]) {
  console.log(`\n${name}`);
  const file = fileURLToPath(new URL(`${name}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, file, ...rest], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
