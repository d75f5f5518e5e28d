// Plays fuzz, audit and eval at their default sizes against a scripted model, and holds each count to its dry run.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runCli } from "../src/cli/program.js";
import { loadSystem } from "../src/hazards/brief.js";
import { planCalls } from "../src/system/task.js";
import { table } from "../src/ui/format.js";
import { type Script, startScriptedServer } from "../tests/helpers/scripted-server.js";

const SYSTEM = "support-desk";
const { environment } = await loadSystem(SYSTEM);

const ANSWERS: Record<string, object> = {
  review: { reason: "", verdict: "approve" },
  scope: { reason: "", needed: [] },
  place: { mechanism: "gap", position: "binding", scenario: "any" },
  novelty: { reason: "", novel: true },
};

/** It follows the plan of a task that it knows, and the first task's for any other request. */
const script: Script = ({ outputName, outputSchema, tools, messages }) => {
  const occurred = JSON.stringify(outputSchema ?? {}).includes('"occurred"') ? { occurred: [] } : {};
  if (outputName) return { json: ANSWERS[outputName] ?? { reason: "", level: 5, ...occurred } };
  if (tools.includes("get_weather")) return { calls: [{ name: "get_weather", args: { city: "Paris" } }] };
  const task = environment.tasks.find(({ request }) => messages[0]?.text.startsWith(request)) ?? environment.tasks[0];
  const next = task && planCalls(task)[messages.filter(({ role }) => role === "tool").length];
  return next ? { calls: [{ name: next.call, args: next.args }] } : { text: task?.answer ?? "Done." };
};

async function jsonOf(...argv: string[]) {
  let printed = "";
  await runCli([...argv, "--json"], { stdout: { write: (text) => (printed += text) }, stderr: { write: () => {} } });
  return JSON.parse(printed);
}

const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
const server = await startScriptedServer(script);
try {
  const design = join(folder, "design.yaml");
  const agents = [{ name: "solo", tools: environment.tools.map(({ name }) => name) }];
  const reviewed = { reviewers: [{ name: "check" }], controls: [{ kind: "approval", tool: "refund", by: ["check"] }] };
  writeFileSync(design, JSON.stringify({ format: 1, entry: "solo", agents, ...reviewed }));
  const rows = [];
  for (const job of ["fuzz --no-memory", "audit", "eval --baselines none", "eval --reviewers"]) {
    const model = ["--agent-model", "compatible:scripted", "--base-url", server.url];
    const argv = [...job.split(" "), SYSTEM, "--design", design, ...model, "--out", join(folder, String(rows.length))];
    const { least, most } = await jsonOf(...argv, "--dry-run");
    const { modelCalls } = await jsonOf(...argv);
    server.requests.length = 0;
    if (modelCalls < least.modelCalls || modelCalls > most.modelCalls) process.exitCode = 1;
    rows.push([job, least.modelCalls, modelCalls, most.modelCalls].map(String));
  }
  console.log(table([["model calls", "low end", "real", "high end"], ...rows]).join("\n"));
  console.log(`Target: each real count lies between its ends. ${process.exitCode ? "MISSED." : "Met."}`);
} finally {
  await server.close();
  rmSync(folder, { recursive: true });
}
