import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { runCli } from "../../src/cli/program.js";
import { loadSystem } from "../../src/hazards/brief.js";

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "mama-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes a system's two files. By default, one agent holds every tool. */
export function writeSystem(environment, design = {}) {
  const folder = scratch();
  const agents = [{ name: "solo", tools: (environment.tools ?? []).map(({ name }) => name) }];
  writeFileSync(join(folder, "environment.yaml"), stringify({ format: 1, name: "test", ...environment }));
  writeFileSync(
    join(folder, "design.yaml"),
    stringify({ format: 1, entry: (design.agents ?? agents)[0].name, agents, ...design }),
  );
  return folder;
}

export const systemOf = (environment, design) => loadSystem(writeSystem(environment, design));

/** `tool("pay", "write", { to: "string", "note?": "string" })`. A type may also be a whole schema. */
export function tool(name, effect, args = {}, rest = {}) {
  const entries = Object.entries(args);
  const properties = Object.fromEntries(
    entries.map(([arg, type]) => [arg.replace("?", ""), typeof type === "string" ? { type } : type]),
  );
  const required = entries.map(([arg]) => arg).filter((arg) => !arg.endsWith("?"));
  return { name, effect, parameters: { type: "object", properties, required }, ...rest };
}

/** Runs a command line in this process. */
export async function mama(...argv) {
  const output = { stdout: "", stderr: "" };
  const stream = (name) => ({ write: (text) => (output[name] += text) });
  const code = await runCli(argv.map(String), { stdout: stream("stdout"), stderr: stream("stderr") });
  return { code, ...output, json: () => JSON.parse(output.stdout) };
}
