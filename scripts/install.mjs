// Lets `npm start` and `npm test` work in a fresh clone: installs when the lockfile is newer than what is installed.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  const { status } = spawnSync("npm ci --include=dev --ignore-scripts", { shell: true, stdio: ["ignore", 2, 2] });
  process.exit(status ?? 1);
}
