import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openAndWarn } from "../../cli-kit/open-system.js";
import { save } from "../../cli-kit/save.js";
import type { Hostile } from "../../hazards/brief.js";
import { command } from "../../support/command.js";
import { listOf } from "../../support/text.js";
import type { Severity } from "../../system/environment.js";
import { check } from "./check.js";
import { readOldDesign } from "./old-design.js";
import { checkJson } from "./views/json.js";
import { toSarif } from "./views/sarif.js";
import { checkLines } from "./views/verdicts.js";

type Flags = {
  design?: string;
  json?: boolean;
  all?: boolean;
  epsilon?: number;
  hostile?: Hostile;
  failOn?: Severity;
  against?: string;
  sarif?: string;
};

export async function run(
  [name = ""]: string[],
  { design, json, all, against, sarif, ...options }: Flags,
  io: Io,
): Promise<number> {
  const system = await openAndWarn(name, { design }, io);
  const old = against === undefined ? undefined : readOldDesign(against, system.environment);
  const result = await check(system, { ...options, against: old?.design }, old?.restated);
  if (old?.restated.length) {
    const tools = listOf(old.restated);
    print(io.stderr, [
      `The old controls on ${tools} name sources or arguments that are gone. A source is taken to have been trusted, and an argument to have been renamed.`,
    ]);
  }
  if (sarif !== undefined) save(sarif, `${JSON.stringify(toSarif(system, result, old?.design), null, 2)}\n`, "--sarif");
  if (json) printJson(io.stdout, checkJson(system, result));
  else print(io.stdout, checkLines(system, result, all));
  // No designer is told of a held-out hazard, and what got worse since an older design has a nearer cause.
  if (!json && !old && result.hazards.some((one) => one.fails && !one.hazard.holdout && !("atGate" in one))) {
    const flags = [
      design && ["--design", design],
      options.epsilon && ["--epsilon", String(options.epsilon)],
      options.hostile && ["--hostile", options.hostile],
    ];
    print(io.stderr, [
      `Mend the design: ${command(["mama", "harden", name, ...flags.flatMap((words) => words || [])])}`,
    ]);
  }
  return result.passed ? EXIT.done : EXIT.findings;
}
