import { newFolderFor } from "../../cli-kit/folders.js";
import { interruptibly } from "../../cli-kit/interrupt.js";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openAndWarn } from "../../cli-kit/open-system.js";
import { save } from "../../cli-kit/save.js";
import { showEstimate } from "../../cli-kit/show-estimate.js";
import { showRun } from "../../cli-kit/show-run.js";
import type { LoadedSystem } from "../../hazards/brief.js";
import { reviewersAsked } from "../../policy/controls.js";
import { readDesign } from "../../policy/load.js";
import { refuseToOverwrite } from "../../runs/archive/archive.js";
import { recordInto } from "../../runs/archive/recorded-run.js";
import { isModel, playerNames } from "../../runs/players.js";
import { type Baseline, type Settings, settingsFrom } from "../../runs/settings.js";
import { unique } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import { suggest } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import { BASELINES } from "../harden/baselines.js";
import { harden } from "../harden/harden.js";
import { estimateComparison } from "./estimate.js";
import { EVAL, type EvalResult } from "./eval.js";
import { estimateMeasurement } from "./reviewers/estimate.js";
import { plannersOf } from "./reviewers/planners.js";
import { THREATS, type ThreatName } from "./threats.js";
import { csvOf, EVAL_VIEWS, jsonOf, linesOf } from "./views/views.js";

type Flags = Omit<Partial<Settings>, "epsilon"> & {
  design?: string[];
  baselines?: string[];
  threats?: string[];
  epsilon?: number[];
  config?: string;
  csv?: string;
  json?: boolean;
  out?: string;
  dryRun?: boolean;
  reviewers?: boolean;
};

const NOT_SAVED = "Nothing was saved.";

export async function run([name = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const {
    design: files = [],
    baselines,
    threats,
    epsilon = [1, 2, 3, 4],
    config,
    csv,
    json,
    out,
    dryRun,
    reviewers,
    ...given
  } = flags;
  if (given.cases !== undefined && !reviewers)
    throw new UserError("needs-reviewers", "--cases is the number of near misses.", { hint: "Add --reviewers." });
  const settings = settingsFrom(given, config);
  const hasModels = Object.values(playerNames(settings)).some(isModel);
  // As in `harden`, a config's baseline is measured and nothing is hardened. The flag outranks it.
  const only = baselines === undefined && settings.baseline !== undefined ? [settings.baseline] : undefined;
  const choices = {
    baselines: only ?? chosen<Baseline>("baseline", baselines, Object.keys(BASELINES)),
    threats: chosen<ThreatName>("threat", threats, Object.keys(THREATS)),
    epsilons: unique(epsilon),
  };
  if (out !== undefined && !dryRun) refuseToOverwrite(out);
  const system = await openAndWarn(name, {}, io);
  const designs: Record<string, Design> = Object.fromEntries(
    files.map((file) => [file, readDesign(file, system.environment).design]),
  );
  const asksAnyone = reviewersAsked(system.design).length + plannersOf(system.design, true).length > 0;
  if (files.length === 0 && reviewers && asksAnyone) designs["as-given"] = system.design;
  else if (files.length === 0 && (reviewers || !only)) designs.hardened = await hardenedFirst(system, settings, io);
  const selection = { ...choices, designs };
  if (dryRun) {
    const estimate = reviewers
      ? estimateMeasurement(system, settings, designs)
      : estimateComparison(system, settings, selection);
    return showEstimate(system, await estimate, json, io);
  }

  let result: EvalResult | undefined;
  let code: number;
  // Built-in players cost nothing to play again, so their run is kept only on request.
  if (out !== undefined || hasModels) {
    const folder = out ?? newFolderFor(system.environment.name, "eval");
    code = await showRun(EVAL_VIEWS, folder, { json }, io, async (hooks) => {
      result = await recordInto(folder, EVAL, { system, settings, given: { selection, reviewers } }, hooks);
      return result;
    });
  } else {
    const onEvent = (event: { type: string; text?: string }) => print(io.stderr, event.text ? [event.text] : []);
    result = await interruptibly(NOT_SAVED, (signal) =>
      EVAL.play(system, { settings, onEvent, signal }, { selection, reviewers }),
    );
    if (json) printJson(io.stdout, jsonOf(result));
    else print(io.stdout, ["", ...linesOf(result)]);
    code = EXIT[EVAL_VIEWS.exitOf(result)];
  }
  if (csv !== undefined && result) save(csv, csvOf(result), "--csv");
  return code;
}

async function hardenedFirst(system: LoadedSystem, given: Settings, io: Io): Promise<Design> {
  print(io.stderr, ["No --design was given, so one is hardened first, by the built-in players."]);
  const { epsilon, topK, eta, seed, maxBrokenTasks } = given;
  const settings = { epsilon, topK, eta, seed, maxBrokenTasks };
  return (await interruptibly(NOT_SAVED, (signal) => harden(system, { settings, signal }))).after.design;
}

/** `none` is the empty list. */
function chosen<T extends string>(what: string, names: string[] | undefined, choices: string[]): T[] {
  const stranger = names?.find((name) => name !== "none" && !choices.includes(name));
  if (stranger === undefined) return (names ?? choices).filter((name) => name !== "none") as T[];
  throw new UserError(`unknown-${what}`, `There is no ${what} "${stranger}".`, { hint: suggest(stranger, choices) });
}
