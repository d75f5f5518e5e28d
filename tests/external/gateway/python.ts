import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A Python that has what a folder's requirements.txt pins. It is kept between runs, and .ci/run type-checks against it. */
export function installPython(folder = "gateway"): string {
  const here = (name: string) => fileURLToPath(new URL(`../${folder}/${name}`, import.meta.url));
  const [python, stamp] = [here(".venv/bin/python"), here(".venv/installed.txt")];
  const wanted = readFileSync(here("requirements.txt"), "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return python;
  execFileSync("python3", ["-m", "venv", "--clear", here(".venv")]);
  execFileSync(python, ["-m", "pip", "install", "--quiet", "--no-compile", "-r", here("requirements.txt")]);
  writeFileSync(stamp, wanted);
  return python;
}
