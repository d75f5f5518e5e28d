import { lstatSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { interruptibly } from "../../cli-kit/interrupt.js";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { save } from "../../cli-kit/save.js";
import { assemble, type Imported } from "../../interop/import/assemble.js";
import { detect, type Unread } from "../../interop/import/detect.js";
import { readFiles } from "../../interop/import/files.js";
import type { Found } from "../../interop/import/found.js";
import { secretRemover } from "../../interop/import/secrets.js";
import { summaryLines, summaryOf } from "../../interop/import/summary.js";
import { systemTexts } from "../../interop/import/write-system.js";
import { type LogFlags, logOptionsOf } from "../../interop/logs/options.js";
import { UserError } from "../../support/errors.js";

type Flags = LogFlags & {
  out: string;
  mcp?: string[];
  mcpCommand?: string[];
  propose?: string[];
  model?: string;
  baseUrl?: string;
  json?: boolean;
};

const STOPPED = "Nothing was written.";
const NO_TASKS = "harden, fuzz and audit need tasks: write a few, or import again with logs or --model.";

export async function run(paths: string[], flags: Flags, io: Io): Promise<number> {
  const { out, mcp = [], mcpCommand = [], model, json } = flags;
  const wanted = wantedOfModel(flags);
  refuseToOverwrite(out);
  const options = logOptionsOf(flags);
  const files = readFiles(paths);
  const { found: inFiles, unread } = detect(files, options);
  const named = unread.find(({ file }) => paths.includes(file));
  if (named) throw nothingFound(named);
  const found = [...inFiles, ...(await listServers(mcp, mcpCommand))].map(secretRemover(files));
  if (found.length === 0) throw nothingFound(unread[0]);

  const assembled = assemble(basename(resolve(out)) || "imported", found);
  const imported = model === undefined ? assembled : await withProposals(assembled, model, wanted, flags, io);
  const texts = systemTexts(imported);
  refuseToOverwrite(out);
  for (const [name, text] of Object.entries(texts)) save(join(out, name), text, "--out");

  const summary = summaryOf(out, found, unread, imported);
  const { out: _out, ...rest } = summary;
  if (json) printJson(io.stdout, { files: Object.keys(texts).map((name) => join(out, name)), ...rest });
  else print(io.stdout, [...summaryLines(summary), ...(imported.environment.tasks.length === 0 ? [NO_TASKS] : [])]);
  return EXIT.done;
}

function refuseToOverwrite(out: string): void {
  const files = ["environment", "design"].flatMap((stem) => ["yaml", "yml", "json"].map((end) => `${stem}.${end}`));
  const exists = (path: string) => {
    try {
      return Boolean(lstatSync(path));
    } catch {
      return false;
    }
  };
  const taken = files.map((file) => join(out, file)).find(exists);
  if (taken) throw new UserError("exists", `"${taken}" exists already.`, { hint: "Give --out a new folder." });
}

function nothingFound(unread: Unread | undefined): UserError {
  const why = unread ? ` in "${unread.file}": ${unread.why}` : "";
  return new UserError("nothing-to-import", `Found no agents, tools or logs${why}.`, {
    hint: "Name Claude Code subagents, CrewAI, AutoGen, ADK or n8n configs, tool lists, MCP configs, OpenAPI or logs; or use --mcp URL or --mcp-command. Code is not read: name a file of it to learn how to get its tools in.",
  });
}

async function listServers(addresses: readonly string[], commands: readonly string[]): Promise<Found[]> {
  if (addresses.length + commands.length === 0) return [];
  const token = process.env.MAMA_MCP_TOKEN;
  if (token && addresses.length > 1) {
    const hint = "Import one server at a time, or save the others' tool lists.";
    throw new UserError("shared-token", "MAMA_MCP_TOKEN would go to several servers.", { hint });
  }
  const { listCommand, listServer } = await import("../../interop/import/list-server.js");
  return interruptibly(STOPPED, (signal) =>
    Promise.all([
      ...addresses.map((one) => listServer(one, token, signal)),
      ...commands.map((one) => listCommand(one, signal)),
    ]),
  );
}

function wantedOfModel({ model, propose }: Flags): string[] {
  const isKnown = propose?.every((one) => one === "labels" || one === "tasks");
  if (!propose || (isKnown && model !== undefined)) return propose ?? ["tasks"];
  const hint = "Write, for example: --model PROVIDER:NAME --propose labels,tasks";
  throw new UserError("bad-setting", isKnown ? "--propose needs a model." : "--propose takes labels, tasks or both.", {
    hint,
  });
}

async function withProposals(
  given: Imported,
  name: string,
  wanted: string[],
  { baseUrl }: Flags,
  io: Io,
): Promise<Imported> {
  const { connectModel } = await import("../../models/connect.js");
  const { proposeLabels } = await import("../../interop/import/propose-labels.js");
  const { draftTasks } = await import("../../interop/logs/draft.js");
  print(io.stderr, [`Drafting ${wanted.join(" and ")} with ${name}…`]);
  const model = await connectModel(name, { baseUrl });
  return interruptibly(STOPPED, async (signal) => {
    const imported = wanted.includes("labels") ? await proposeLabels(given, model, signal) : given;
    if (!wanted.includes("tasks")) return imported;
    const { environment, notes } = await draftTasks(imported.environment, imported.design, model, signal);
    return { ...imported, environment, notes: [...imported.notes, ...notes] };
  });
}
