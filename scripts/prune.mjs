// tsc leaves the output of a source file that was moved or removed. This deletes it, so that no package carries it.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

for (const path of readdirSync("dist", { recursive: true })) {
  const stem = join("src", path.replace(/\.(js|d\.ts)$/, ""));
  const hasSource = ["", ".ts", ".tsx"].some((end) => existsSync(stem + end));
  if (!hasSource) rmSync(join("dist", path), { recursive: true, force: true });
}
