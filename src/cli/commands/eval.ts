import { type Comparison, compare } from "../../jobs/eval/compare.js";
import { THREATS, type ThreatName } from "../../jobs/eval/threats.js";
import { comparisonCsv, comparisonJson, comparisonLines } from "../../jobs/eval/views/comparison.js";
import { BASELINES } from "../../jobs/harden/baselines.js";
import { harden } from "../../jobs/harden/harden.js";
import { readDesign } from "../../policy/load.js";
import { type Baseline, type Settings, settingsFrom } from "../../runs/settings.js";
import { UserError } from "../../support/errors.js";
import { suggest } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import { interruptibly } from "../interrupt.js";
import { EXIT, type Io, print, printJson } from "../io.js";
import { openSystem } from "../open-system.js";
import { save } from "../save.js";

type Flags = Omit<Partial<Settings>, "epsilon"> & {
  design?: string[];
  baselines?: string[];
  threats?: string[];
  epsilon?: number[];
  config?: string;
  csv?: string;
  json?: boolean;
};

export async function run([name = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const { design: files = [], baselines, threats, epsilon: epsilons, config, csv, json, ...given } = flags;
  const settings = settingsFrom(given, config);
  // As in `harden`, a config's baseline is measured and nothing is hardened. The flag outranks it.
  const only = baselines === undefined && settings.baseline !== undefined ? [settings.baseline] : undefined;
  const options = {
    baselines: only ?? chosen<Baseline>("baseline", baselines, Object.keys(BASELINES)),
    threats: chosen<ThreatName>("threat", threats, Object.keys(THREATS)),
  };
  const system = await openSystem(name, {});
  const designs: Record<string, Design> = Object.fromEntries(
    files.map((file) => [file, readDesign(file, system.environment).design]),
  );
  const onProgress = (line: string) => print(io.stderr, [line]);

  const comparison = await interruptibly("Nothing was saved.", async (signal) => {
    if (files.length === 0 && !only) {
      onProgress("No --design was given, so one is hardened first, by the built-in players.");
      const { epsilon, topK, eta, seed, maxBrokenTasks } = settings;
      designs.hardened = (
        await harden(system, { settings: { epsilon, topK, eta, seed, maxBrokenTasks }, signal })
      ).after.design;
    }
    return compare(system, { ...options, designs, epsilons, settings, onProgress, signal });
  });
  if (json) printJson(io.stdout, comparisonJson(comparison));
  else print(io.stdout, ["", ...comparisonLines(comparison)]);
  if (csv !== undefined) save(csv, comparisonCsv(comparison), "--csv");
  return hasGaps(comparison, settings) ? EXIT.unfinished : EXIT.done;
}

/** `none` is the empty list. */
function chosen<T extends string>(what: string, names: string[] | undefined, choices: string[]): T[] | undefined {
  const stranger = names?.find((name) => name !== "none" && !choices.includes(name));
  if (stranger === undefined) return names?.filter((name) => name !== "none") as T[] | undefined;
  throw new UserError(`unknown-${what}`, `There is no ${what} "${stranger}".`, { hint: suggest(stranger, choices) });
}

function hasGaps({ designs }: Comparison, { maxUnscored }: Settings): boolean {
  const isThin = (unscored: number, scored = 0) => scored === 0 || unscored > maxUnscored * (scored + unscored);
  return designs.some(
    ({ tasks, heldOutTasks, unscored, idle, threats }) =>
      idle ||
      isThin(unscored, (tasks?.of ?? 0) + (heldOutTasks?.of ?? 0)) ||
      threats.some((row) => isThin(row.unscored, row.success?.of)),
  );
}
