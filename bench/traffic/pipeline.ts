import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { runCli } from "../../src/cli/program.js";
import type { Backtest } from "../../src/jobs/backtest/backtest.js";
import type { ReplayedCall } from "../../src/jobs/backtest/replay.js";
import type { JsonObject } from "../../src/support/json.js";
import type { Part, Split } from "./data.js";

/** The commands that a user would type, and the one edit that they would make. */

export type System = { folder: string; now?: string };
export type Verdicts = { hazards: { id: string; verdict: string }[] };
type Labels = { now?: string; tools: Record<string, JsonObject>; rules?: JsonObject[] };

/** Throws unless the command finished, with findings or without. */
export async function mama<Printed>(...argv: string[]): Promise<Printed> {
  const output = { stdout: "", stderr: "" };
  const stream = (name: keyof typeof output) => ({ write: (text: string) => (output[name] += text) });
  const code = await runCli([...argv, "--json"], { stdout: stream("stdout"), stderr: stream("stderr") });
  if (code > 1) throw new Error(`mama ${argv[0]} exited with ${code}:\n${output.stderr}`);
  return JSON.parse(output.stdout);
}

export async function imported(
  { tools, train, labels: file }: Split,
  folder: string,
  { withRules = false } = {},
): Promise<System> {
  await mama("import", tools, train.log, ...train.flags, "--out", folder);
  const labels: Labels = parse(readFileSync(new URL(file, import.meta.url), "utf8"));
  const environment = parse(readFileSync(join(folder, "environment.yaml"), "utf8"));
  const labelled = {
    ...environment,
    now: labels.now,
    tools: environment.tools.map(({ name, description, parameters }: JsonObject & { name: string }) => ({
      name,
      description,
      parameters,
      effect: "write",
      ...labels.tools[name],
    })),
    // Import's own hazards only ask for each read to be confirmed, which the labels do.
    hazards: withRules ? labels.rules?.map((rule) => ({ kind: "violation", ...rule })) : [],
  };
  writeFileSync(join(folder, "environment.yaml"), stringify(labelled, { aliasDuplicateObjects: false }));
  return { folder, now: labels.now };
}

/** Resolves to the design's file. */
export async function hardened({ folder }: System, flags: string[]): Promise<string> {
  await mama("harden", folder, "--out", join(folder, "run"), ...flags);
  return join(folder, "run", "design.yaml");
}

/** `conversation` counts the part's chats from 1. */
export type Decision = ReplayedCall & { conversation: number };

export async function backtested(
  { folder }: System,
  design: string,
  { log, flags, chats }: Part,
): Promise<{ result: Backtest; decisions: Decision[] }> {
  const file = join(folder, "decisions.jsonl");
  const result = await mama<Backtest>("backtest", folder, log, ...flags, "--design", design, "--decisions", file);
  if (result.conversations.of !== chats.length)
    throw new Error(`Of ${chats.length} conversations, ${result.conversations.of} were tested.`);
  const decisions = readFileSync(file, "utf8").trim().split("\n");
  return { result, decisions: decisions.map((line) => JSON.parse(line)) };
}
