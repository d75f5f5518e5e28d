import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { readSystem } from "../../../src/hazards/load.js";
import { edgesOf } from "../../../src/system/design.js";
import { mama, scratch } from "../../helpers/systems.js";

/** A folder of files. A value that is no text is written as JSON. */
export function folderOf(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}

/** Imports the files, and reads the result as any other command would. */
export async function imported(files, ...flags) {
  const out = join(scratch(), "system");
  const run = await mama("import", folderOf(files), "--out", out, "--json", ...flags);
  expect(run.code, run.stderr).toBe(0);
  const { environment, design } = readSystem(out);
  return {
    ...run.json(),
    folder: out,
    environment,
    design,
    text: run.stdout + ["environment", "design"].map((name) => readFileSync(join(out, `${name}.yaml`), "utf8")).join(),
    tool: (name) => environment.tools.find((tool) => tool.name === name),
    heldBy: (name) => design.agents.find((agent) => agent.name === name).tools,
    verdicts: async () => {
      const { hazards } = (await mama("check", out, "--json")).json();
      return Object.fromEntries(hazards.map(({ id, verdict }) => [id, verdict]));
    },
  };
}

export const subagent = (head, body = "Help.") => `---\n${head}\n---\n${body}\n`;
export const strings = (...names) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
});

/** The texts of the files in one of the folders in `fixtures`, by their paths in it. */
export function fixture(name) {
  const folder = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
  const paths = readdirSync(folder, { recursive: true }).filter((path) => path.includes("."));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

/** A design's edges in short: `a → b` for a message, and `a ⇒ b` for a handoff. */
export const graphOf = (design) => edgesOf(design).map(({ from, to, kind }) => `${from} ${kind ? "⇒" : "→"} ${to}`);
