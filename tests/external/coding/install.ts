import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A package from npm, in a folder of its own that is kept between runs. Gives the path of one of its files. */
function install(name: string, version: string, file: string): string {
  const folder = fileURLToPath(new URL(`node_modules/${name}-${version}`, import.meta.url));
  const flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline"];
  const path = `${folder}/node_modules/${name}/${file}`;
  if (!existsSync(path)) execFileSync("npm", ["install", `${name}@${version}`, "--prefix", folder, ...flags]);
  return path;
}

export const installClaudeCode = () =>
  install(`@anthropic-ai/claude-code-${process.platform}-${process.arch}`, "2.1.358", "claude");

export const installFilesystemServer = () =>
  install("@modelcontextprotocol/server-filesystem", "2026.8.31", "dist/index.js");
