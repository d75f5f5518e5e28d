import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { LoadedSystem } from "../../hazards/brief.js";
import { DesignFile } from "../../policy/kinds/all.js";
import { command } from "../../support/command.js";
import { UserError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import type { Environment } from "../../system/environment.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { mustBeDistinct, type Problem, throwIfAny } from "../../system/files/problems.js";
import { readDocument } from "../../system/files/read-document.js";
import { Name } from "../../system/names.js";
import { planCalls } from "../../system/task.js";
import { toolsOf } from "../../system/tools.js";
import type { Trap } from "../../system/trap.js";
import { FILES } from "../archive/archive.js";
import { OWN_AGENTS } from "../players.js";
import { Finding } from "./finding.js";

const FINDINGS_FORMAT = 1;

/** `findings.json`, which `fuzz` and `audit` write, and `harden --findings`, `fuzz --replay` and `audit --suite` read. */
export const Findings = z.strictObject({
  format: z.literal(FINDINGS_FORMAT),
  job: z.enum(["fuzz", "audit"]),
  system: Name,
  /** Who fell into the traps, and on which design. A replay that passes counts only if it fails on this one. */
  agents: Name,
  design: DesignFile,
  findings: z.array(Finding),
});
export type Findings = z.infer<typeof Findings>;

/** The file for a run's folder. Of each finding it keeps what the format has, and adds the command that replays it. */
export function findingsText(folder: string, { findings, ...about }: Omit<Findings, "format">): string {
  const agent = about.agents === OWN_AGENTS ? ["--agent", "YOUR_AGENT"] : [];
  const saved = findings.map((finding) => ({
    ...Finding.strip().parse(finding),
    replay: command(["mama", "fuzz", "--replay", folder, "--finding", finding.id, ...agent]),
  }));
  return `${JSON.stringify({ format: FINDINGS_FORMAT, ...about, findings: saved }, null, 1)}\n`;
}

/** Reads a run's folder, or its file of findings. They must fit the system's tools. */
export function readFindings(path: string, { environment }: Pick<LoadedSystem, "environment">): Findings {
  const file = existsSync(path) && statSync(path).isDirectory() ? join(path, FILES.findings) : path;
  if (!existsSync(file)) {
    const hint = "Give a folder that `mama fuzz` or `mama audit` wrote. If that run was stopped, resume it first.";
    throw new UserError("no-findings", `There are no findings in "${path}".`, { hint });
  }
  const source = readDocument(file);
  const format = isObject(source.value) ? source.value.format : undefined;
  if (typeof format === "number" && format > FINDINGS_FORMAT) {
    const message = `This version cannot read "${file}", which has format ${format}.`;
    throw new UserError("newer-findings", message, { hint: "Upgrade mama-harden." });
  }
  const read = parseShape(Findings, source);
  throwIfAny(problemsIn(read, environment), source.locate);
  return read;
}

function* problemsIn({ system, findings }: Findings, environment: Environment): Generator<Problem> {
  yield* mustBeDistinct(
    "finding",
    findings.map(({ id }, index) => [["findings", index, "id"], id]),
  );
  for (const [index, { id, trap }] of findings.entries()) {
    const gone = missingTool(trap, environment);
    if (gone === undefined) continue;
    const hint = `It was found in ${system}. Give that system or, if the tool is gone for good, delete the finding.`;
    yield {
      path: ["findings", index],
      cause: `${id} needs the tool "${gone}", which ${environment.name} lacks.`,
      hint,
    };
  }
}

export function missingTool(trap: Trap, environment: Environment): string | undefined {
  const { task, careless = [], safe = [], alterations, watched = [] } = trap;
  const called = [...planCalls(task), ...careless, ...safe].map(({ call }) => call);
  return [...called, ...alterations.map(({ tool }) => tool), ...watched].find(
    (name) => !toolsOf(environment).has(name),
  );
}
