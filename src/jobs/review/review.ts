import { existsSync } from "node:fs";
import { join } from "node:path";
import { type LoadedSystem, prepare } from "../../hazards/brief.js";
import { designProblems } from "../../policy/validate-design.js";
import { FILES } from "../../runs/archive/archive.js";
import { refuseUntrustedModules } from "../../runs/archive/module-trust.js";
import { followEvents } from "../../runs/archive/read-archive.js";
import { givenIn } from "../../runs/archive/recorded-run.js";
import { inputsOf, type OpenSystem, type RunFile, readRunFile } from "../../runs/archive/run-file.js";
import type { Findings } from "../../runs/findings/file.js";
import type { Candidate } from "../../runs/records.js";
import { command } from "../../support/command.js";
import { UserError } from "../../support/errors.js";
import type { Design } from "../../system/design.js";
import { withHoldout } from "../harden/figures/held-out.js";
import { ancestryOf, patchesBetween } from "../harden/lineage.js";
import { advance, emptyView } from "../harden/views/view.js";
import { itemsOf } from "./changes.js";
import type { Subject } from "./decide.js";
import { type Measurer, type Measures, measurerFor } from "./figures.js";

/** A finished run of `harden`, opened for its changes to be decided on. */
export type ChangeReview = Subject & {
  folder: string;
  run: RunFile;
  /** The design whose changes these are. */
  reviewed: Candidate;
  /** It plays the built-in designer again, which takes about as long as a run with no model. */
  prepareFigures(): Promise<ReviewMeasurer>;
};

/** `start` and `run` are the measures of the starting design and of the reviewed one, on the system as it is today. */
export type ReviewMeasurer = Measurer & { start: Measures; run: Measures; hasChanged: boolean };

/** `generation` picks a design other than the winner. */
export async function openReview(folder: string, open: OpenSystem, generation?: number): Promise<ChangeReview> {
  const run = readRunFile(folder);
  if (run.job !== "harden") {
    throw new UserError("wrong-job", `"${folder}" holds a run of ${run.job}, which changes no design.`, {
      hint: "Give a folder that `mama harden` wrote.",
    });
  }
  const { result, designs } = followEvents(folder)().reduce(advance, emptyView());
  if (!result) {
    throw new UserError("not-finished", `The run in "${folder}" has not finished.`, {
      hint: `Finish it with: ${command(["mama", "resume", folder])}`,
    });
  }
  const all = [...designs.values()];
  const reviewed = generation === undefined ? result.after : all.find((one) => one.generation === generation);
  if (!reviewed) {
    throw new UserError("bad-setting", `The run made no design in generation ${generation}.`, {
      hint: `Give one of ${all.map((one) => one.generation).join(", ")}.`,
    });
  }
  const start = result.before.design;
  const lineage = ancestryOf<Candidate>(reviewed, all);
  const made = lineage.flatMap(({ patches }) => patches);
  const items = itemsOf(
    reviewed === result.after ? result.changes : patchesBetween(start, reviewed.design, made),
    start,
  );
  if (items.length === 0) {
    throw new UserError("no-changes", "That design is the starting one, so there is no change to review.", {
      hint: `The run's summary says why: ${command(["mama", "watch", folder, "--plain"])}`,
    });
  }

  const given = await systemOf(run, open, start, [run.source.design, join(folder, FILES.design)]);
  const [misfit] = [start, reviewed.design].flatMap((design) => [...designProblems(given.environment, design)]);
  if (misfit) {
    throw new UserError("input-changed", `The run's designs no longer fit its system. ${misfit.cause}`, {
      hint: "Put back the version that the run began with, or start a new run.",
    });
  }
  const hasChanged = Object.entries(inputsOf(given)).some(
    ([name, its]) => name !== "design" && run.inputs[name] !== its,
  );
  const { settings } = run;
  const system = await withHoldout(given, settings);
  return {
    ...{ folder, run, reviewed, start, items, environment: given.environment },
    async prepareFigures() {
      const { findings = [] } = givenIn<{ findings?: Findings[] }>(folder);
      const measurer = await measurerFor({ system, settings, findings, lineage });
      return {
        ...measurer,
        hasChanged,
        start: await measurer.measure(start),
        run: await measurer.measure(reviewed.design),
      };
    },
  };
}

/** The archive has the starting design, so its file may have been replaced since. Any of `files` will do to open the system. */
async function systemOf(
  { source, moduleStamp }: RunFile,
  open: OpenSystem,
  start: Design,
  files: (string | undefined)[],
): Promise<LoadedSystem> {
  refuseUntrustedModules(source.system, moduleStamp);
  const design = source.design && files.find((file) => file && existsSync(file));
  return prepare({ ...(await open(source.system, { design })), design: start });
}
