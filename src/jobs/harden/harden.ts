import type { LoadedSystem } from "../../hazards/brief.js";
import { underThreat } from "../../hazards/brief.js";
import { completedPlans } from "../../hazards/builtin-play.js";
import { designToYaml } from "../../policy/write-design.js";
import { agentRisksOn } from "../../runs/agent-risks.js";
import { FILES } from "../../runs/archive/archive.js";
import type { GameEvent } from "../../runs/events.js";
import { type Findings, readFindings } from "../../runs/findings/file.js";
import { trainingSet } from "../../runs/findings/training.js";
import { type Job, type PublicOptions, runJob } from "../../runs/job.js";
import { BUILT_IN, playerNames } from "../../runs/players.js";
import { type Evaluated, type Figures, type Hardened, type HardenResult, isComplete } from "../../runs/records.js";
import { type Settings, settingsFrom } from "../../runs/settings.js";
import type { Totals } from "../../runs/totals.js";
import { RunError } from "../../support/errors.js";
import { throwIfAny } from "../../system/files/problems.js";
import { bestSoFar, confirm, confirmBaseline } from "./confirm.js";
import { withHoldout } from "./figures/held-out.js";
import { frontierFile, tradeoffLine } from "./figures/words.js";
import { populationFor, search } from "./loop.js";
import { obstacles } from "./obstacles.js";
import { noScoreHint, type Population } from "./population.js";

export type HardenOptions = PublicOptions<Hardened, GameEvent> & {
  /** Folders that `fuzz` or `audit` wrote. What they found joins the attacks. */
  findings?: readonly string[];
};

/**
 * Plays the game on a system. Rejects with a UserError for bad input, and a RunError if it cannot finish. A cap gives
 * the best design so far, with `confirmed: false`.
 */
export async function harden(
  system: LoadedSystem,
  { findings = [], ...options }: HardenOptions = {},
): Promise<HardenResult> {
  return HARDEN.play(system, options, { findings: findings.map((path) => readFindings(path, system)) });
}

export const HARDEN: Job<Hardened, GameEvent, { findings?: Findings[] }> = {
  name: "harden",
  async play(given, options, { findings = [] }, journal) {
    const settings = settingsFrom(options.settings ?? {});
    const system = underThreat(await withHoldout(given, settings), settings.hostile);
    const { brief, design } = system;
    const names = playerNames(settings);
    const plans = await completedPlans(brief, design);
    throwIfAny(await obstacles(system, plans, names.judges !== BUILT_IN), system.locate.environment);
    let population: Population | undefined;
    return runJob<Hardened, GameEvent>(system, options, {
      ...{ job: "harden", settings, names, plans, journal },
      async play(bare, _emit, totals) {
        const run = { ...bare, findings: await trainingSet(bare, findings) };
        if (!settings.baseline) {
          population = await populationFor(run, design);
          await search(run, design, population);
        }
        const confirmed = population
          ? await confirm(run, population)
          : await confirmBaseline(run, design, settings.baseline ?? "as-given");
        refuseIfMostlyUnscored(totals, settings, confirmed.after.noScore ?? confirmed.before.noScore);
        const risksOn = ({ design, verdicts }: Evaluated) => agentRisksOn(run.whole, design, verdicts);
        const agentRisks = { before: risksOn(confirmed.before), after: risksOn(confirmed.after) };
        return { ...confirmed, agentRisks, generations: totals.generations };
      },
      soFar(cause, totals) {
        const best = population && bestSoFar(population, settings, cause);
        return best && { ...best, generations: totals.generations };
      },
    });
  },
  isComplete,
  filesOf: (result) => ({
    [FILES.design]: designToYaml(result.after.design, headingFor(result)),
    ...Object.fromEntries(
      (result.frontier ?? []).map((one) => [
        frontierFile(one.id),
        designToYaml(one.design, [`On the frontier: ${tradeoffLine(one)}.`]),
      ]),
    ),
  }),
  replayFiguresOf({ before, after, episodes }) {
    const figures = ({ id, quality, safety, tasks, heldOutTasks }: Evaluated) => ({
      id,
      quality,
      safety,
      tasks,
      heldOutTasks,
    });
    return { before: figures(before), after: figures(after), episodes };
  },
};

function refuseIfMostlyUnscored(totals: Totals, { maxUnscored }: Settings, cause: string | undefined): void {
  const { scored, unscored } = totals.figures().episodes;
  if (unscored <= maxUnscored * (scored + unscored)) return;
  throw new RunError(
    "no-score",
    `${unscored} of ${scored + unscored} episodes were unscored, so the run has no score.`,
    { hint: noScoreHint(cause) },
  );
}

function headingFor({ before, after, players, confirmed }: HardenResult): string[] {
  const change = (key: keyof Pick<Figures, "quality" | "safety">) =>
    `${key} ${[before, after].map((figures) => figures[key]?.toFixed(2) ?? "no score").join(" → ")}`;
  const who = Object.entries(players).map(([role, name]) => `${role} ${name}`);
  return [
    `Hardened by mama: ${change("safety")}, ${change("quality")}, each from 1 to 5.`,
    ...(after.tradeoff ? [`By built-in players: ${tradeoffLine(after.tradeoff)}.`] : []),
    `Players: ${who.join(", ")}.`,
    ...(confirmed ? [] : ["UNCONFIRMED: a cap ended the run, and this is the best design so far."]),
  ];
}
