import { z } from "zod";
import { prepare } from "../../hazards/brief.js";
import { EnvironmentFile } from "../../hazards/kinds/all.js";
import { problemsOfEnvironment } from "../../hazards/load.js";
import { DesignFile } from "../../policy/kinds/all.js";
import { designProblems } from "../../policy/validate-design.js";
import { Settings } from "../../runs/settings.js";
import { UserError } from "../../support/errors.js";
import { isObject } from "../../support/json.js";
import { VERSION } from "../../support/version.js";
import type { Environment } from "../../system/environment.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { throwIfAny } from "../../system/files/problems.js";
import { isSimulated } from "../../system/tools.js";
import { GRID_JOB_NAMES } from "../jobs.js";
import type { Playable } from "../play-cell.js";

/** A cell as data. It has no place for a folder to load code from, nor for an address to send a key to. */
const QueueJob = z.strictObject({
  version: z.string(),
  job: z.enum(GRID_JOB_NAMES),
  /** For the archive to say where the system came from. A worker never opens these. */
  source: z.strictObject({ system: z.string(), design: z.string().optional() }),
  environment: EnvironmentFile,
  design: DesignFile,
  settings: Settings.omit({ baseUrl: true }),
});
export type QueueJob = z.infer<typeof QueueJob>;

export function jobOf({ job, system, settings: { baseUrl: _baseUrl, ...settings } }: Playable): QueueJob {
  refuseCode(system.environment);
  const { folder: _folder, backend: _backend, ...environment } = system.environment;
  return { version: VERSION, job, source: system.source, environment, design: system.design, settings };
}

/** Checks a job as strictly as a system's files, whoever wrote it. `own` are the settings of the worker's operator. */
export async function openJob(data: unknown, own: { baseUrl?: string; concurrency?: number }): Promise<Playable> {
  if (isObject(data) && typeof data.version === "string" && data.version !== VERSION) {
    throw new UserError("other-version", `The job is from mama ${data.version}, and this worker has ${VERSION}.`, {
      hint: "Install the same version on every machine.",
    });
  }
  const locate = () => ({ file: "the job", line: 1 });
  const { job, source, environment, design, settings } = parseShape(QueueJob, {
    value: data,
    locate,
    typedAt: () => undefined,
  });
  refuseCode(environment);
  throwIfAny(problemsOfEnvironment(environment), locate);
  throwIfAny(designProblems(environment, design), locate);
  return {
    job,
    system: await prepare({ environment, design, source, locate: { environment: locate, design: locate } }),
    settings: { ...settings, baseUrl: own.baseUrl, concurrency: own.concurrency ?? settings.concurrency },
  };
}

export function refuseCode({ name, tools, backend }: Environment): void {
  const simulated = tools.find(isSimulated);
  if (!simulated && !backend) return;
  const code = simulated?.sandbox?.mcp ? "an MCP server" : "a module";
  const what = simulated ? `simulates ${simulated.name} with ${code}` : "runs its tools in another program";
  throw new UserError("code-in-job", `${name} ${what}, and a worker never loads code.`, {
    hint: "Play it without --queue, or use sandboxes that are data.",
  });
}
