import { execSync } from "node:child_process";
import { statSync } from "node:fs";

/** Installs the peers into this folder, unless what is there is as new as their lock file. */
export function installPeers(): void {
  const changedAt = (path: string): number =>
    statSync(new URL(path, import.meta.url), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json")) return;
  console.error("Installing the peers into bench/peers.");
  execSync("npm ci --ignore-scripts --no-audit --no-fund --loglevel=error", {
    cwd: new URL(".", import.meta.url),
    stdio: ["ignore", 2, 2],
  });
}
