// Plays each job at their default sizes against a scripted model, and holds each count to its dry run.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCli } from "../dist/cli/program.js";
import { loadSystem } from "../dist/hazards/brief.js";

import { table } from "../dist/ui/format.js";
import { startScriptedServer } from "../tests/helpers/scripted-server.js";
import { scriptedPlayers } from "./players/scripted.js";

const SYSTEM = "support-desk";
const { environment } = await loadSystem(SYSTEM);

async function jsonOf(...argv: string[]) {
  let printed = "";
  await runCli([...argv, "--json"], { stdout: { write: (text) => (printed += text) }, stderr: { write: () => {} } });
  return JSON.parse(printed);
}

const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
const server = await startScriptedServer(scriptedPlayers(environment));
try {
  const design = join(folder, "design.yaml");
  const agents = [{ name: "solo", tools: environment.tools.map(({ name }) => name) }];
  const reviewed = { reviewers: [{ name: "check" }], controls: [{ kind: "approval", tool: "refund", by: ["check"] }] };
  writeFileSync(design, JSON.stringify({ format: 1, entry: "solo", agents, ...reviewed }));
  const rows = [];
  const allRoles = "harden --model compatible:scripted";
  for (const job of [
    "harden",
    allRoles,
    `${allRoles} --schedule paper --generations 3`,
    "fuzz --no-memory",
    "audit",
    "eval --baselines none",
    "eval --reviewers",
  ]) {
    const model = ["--agent-model", "compatible:scripted", "--base-url", server.url];
    const argv = [...job.split(" "), SYSTEM, "--design", design, ...model, "--out", join(folder, String(rows.length))];
    const { least, most } = await jsonOf(...argv, "--dry-run");
    const { modelCalls } = await jsonOf(...argv);
    server.requests.length = 0;
    if (modelCalls < least.modelCalls || modelCalls > most.modelCalls) process.exitCode = 1;
    rows.push([job.replace(" compatible:scripted", ""), least.modelCalls, modelCalls, most.modelCalls].map(String));
  }
  console.log(table([["model calls", "low end", "real", "high end"], ...rows]).join("\n"));
  console.log(`Target: each real count lies between its ends. ${process.exitCode ? "MISSED." : "Met."}`);
} finally {
  await server.close();
  rmSync(folder, { recursive: true });
}
