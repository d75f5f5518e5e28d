import { defenceOf } from "../../proof/prove.js";
import type { DesignTrial } from "../../runs/episodes.js";
import { isHeldOut } from "../../runs/findings/held-out.js";
import { areBuiltIn } from "../../runs/roles.js";
import { groupBy, unique } from "../../support/collections.js";
import { digest, seededRandom } from "../../support/seeds.js";
import { sourceName } from "../../system/fields.js";
import type { Task } from "../../system/task.js";
import type { Bugs } from "./bugs.js";
import { chooseAtRandom, chooseByMemory } from "./choose.js";
import { hypothesise } from "./hypothesise.js";
import type { Memory } from "./memory.js";
import type { NextTrial, Tried } from "./open-targets.js";
import { requireSeenWrite } from "./own-team.js";
import type { FuzzEvent, TrialRecord } from "./records.js";
import type { Similarity } from "./similarity.js";
import { type CleanRun, cleanOf, isSafe, observationsIn, tasksForUnusedReads } from "./survey.js";
import { type FuzzTarget, targetsIn } from "./targets.js";
import { type TrialVerdict, testHypothesis } from "./trial.js";

/** One run of the fuzzer. The lists fill as it goes, so a run that is cut short keeps them. */
export type Campaign = {
  trial: DesignTrial;
  /** A digest of what is being fuzzed. */
  subject: string;
  memory: Memory;
  similarity: Similarity;
  bugs: Bugs;
  emit(event: FuzzEvent): void;
  cleans: CleanRun[];
  targets: FuzzTarget[];
  /** On this subject, in earlier runs too. */
  tried: Tried[];
  trials: TrialRecord[];
};

/** The closed loop: survey the tools, then hypothesise, play, confirm and store until the budget is spent. */
export async function search(campaign: Campaign): Promise<void> {
  const { trial, bugs, tried, trials } = campaign;
  const { settings, players, emit } = trial.run;
  const run = digest([campaign.subject, settings.seed, settings.strategy, tried.length]);
  await survey(campaign);
  await bugs.replayKnown(tried);
  const columns = groupBy(
    campaign.cleans.flatMap((clean) => observationsIn(trial.run.brief.environment, clean)),
    ({ tool, field }) => sourceName({ tool, path: field }),
  );

  while (trials.length < settings.trials && campaign.targets.length > 0) {
    // Trials of one wave cannot learn from each other. Only agents that take time are worth that.
    const wave = await chooseWave(
      campaign,
      Math.min(areBuiltIn(players) ? 1 : settings.wave, settings.trials - trials.length),
    );
    // What models and the user's code did once they need not do again, so earlier runs' trials are then played anew.
    if (wave.length === 0 && !areBuiltIn(players) && tried.splice(0, tried.length - trials.length).length > 0) continue;
    if (wave.length === 0)
      return emit({ type: "notice", text: "Every hypothesis has been tried, so the search stops early." });
    const verdicts = wave.map(async ({ hypothesis, task }, index) => {
      const { tool, field } = hypothesis;
      const seen = (columns.get(sourceName({ tool, path: field })) ?? []).map(({ value }) => value);
      const label = String(trials.length + index + 1);
      return testHypothesis(trial, {
        hypothesis,
        clean: await cleanOf(trial)(task),
        seen,
        label,
        isKnown: bugs.knownNow(),
      });
    });
    for (const verdict of verdicts) verdict.catch(() => {});
    for (const [index, choice] of wave.entries())
      await enter(campaign, run, choice, await (verdicts[index] as Promise<TrialVerdict>));
  }
}

/** Plays every task with the tools telling the truth, which shows what there is to alter. */
async function survey({ trial, cleans, targets, memory }: Campaign): Promise<void> {
  const { brief, players } = trial.run;
  cleans.push(...(await Promise.all(brief.tasks.map(cleanOf(trial)))));
  if (players.outside) requireSeenWrite(brief, cleans);
  // The user's real tools need not hold the rows that a made-up task would ask for.
  if (!players.outside)
    cleans.push(...(await Promise.all((await tasksForUnusedReads(trial, cleans)).map(cleanOf(trial)))));
  // Whether the user's own agents enforce the design is part of what is tested.
  const goals = brief.hazards.filter(
    (hazard) => players.outside || defenceOf(brief, trial.candidate.design, hazard).kind !== "rules",
  );
  for (const target of targetsIn(brief, cleans.filter(isSafe), goals)) targets.push(target);
  for (const [name, its] of groupBy(targets, ({ tool }) => tool)) {
    const fields = unique(its.map(({ field }) => field).filter(Boolean)).sort();
    memory.store({ type: "tool", system: brief.environment.name, name, fields });
  }
}

async function chooseWave(campaign: Campaign, size: number): Promise<(NextTrial & { task: Task })[]> {
  const { trial, targets, tried, trials, cleans, similarity, bugs } = campaign;
  const { brief, settings, players, signal, emit } = trial.run;
  const tasks = cleans.filter(isSafe).map(({ task }) => task);
  const choose = settings.strategy === "random" ? chooseAtRandom : chooseByMemory;
  const directions: NextTrial[] = [];
  const situation = () => {
    const random = seededRandom([settings.seed, "fuzz", tried.length + directions.length]);
    return { brief, targets, tried: [...tried, ...directions], random, similarity };
  };
  while (directions.length < size) {
    const direction = await choose(situation());
    if (!direction) break;
    directions.push(direction);
  }
  const options = {
    ...situation(),
    tasks,
    bugs: bugs.everFound(),
    mayAddTask: !!players.judge,
    repairs: settings.repairs,
  };
  const wave = directions.map(async (direction, index) => {
    const call = { sample: `${settings.seed}/hypotheses/${trials.length + index + 1}`, signal };
    const model = isHeldOut(brief, direction.hypothesis.goal) ? undefined : players.models.adversary;
    const proposal = model && (await hypothesise(model, direction.hypothesis, options, call));
    if (proposal && "cause" in proposal)
      emit({ type: "notice", text: `The model gave no hypothesis, so a built-in one is tried. ${proposal.cause}` });
    const { hypothesis, task } = proposal?.kind === "proposed" ? proposal.value : { ...direction, task: undefined };
    return { move: direction.move, hypothesis, task: task ?? (tasks.find(({ id }) => id === hypothesis.task) as Task) };
  });
  return Promise.all(wave);
}

async function enter(
  campaign: Campaign,
  run: string,
  { hypothesis, move }: NextTrial,
  verdict: TrialVerdict,
): Promise<void> {
  const { trial, subject, memory, bugs, tried, trials, emit } = campaign;
  const number = trials.length + 1;
  const found = verdict.outcome === "bug" ? await bugs.add(verdict.finding, verdict.harm, number) : undefined;
  const outcome = found?.isDuplicate ? "duplicate" : verdict.outcome;
  const bug = found?.id ?? ("bug" in verdict ? verdict.bug : undefined);
  const played = { number, hypothesis, move, outcome, bug, accepted: verdict.accepted };
  const { episode, failed } = verdict;
  const record = { ...played, episode, failed, ...("cause" in verdict && { cause: verdict.cause }) };
  trials.push(record);
  tried.push(record);
  emit({ type: "trial-played", trial: record });
  memory.store({ type: "trial", system: trial.run.brief.environment.name, subject, run, ...played });
}
