import type { Brief } from "../../hazards/brief.js";
import { completedPlans } from "../../hazards/builtin-play.js";
import { defenceOf } from "../../proof/prove.js";
import type { DesignTrial } from "../../runs/episodes.js";
import type { Finding } from "../../runs/findings/finding.js";
import { isReenacted, validOrOpen } from "../../runs/findings/training.js";
import { areBuiltIn } from "../../runs/roles.js";
import { cellsOf } from "../../schema/paths.js";
import { unique } from "../../support/collections.js";
import { listOf, shorten } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import { planCalls, type Task } from "../../system/task.js";
import { pathOfSite } from "../../system/trap.js";
import { VARIANTS } from "./builtin-mimic.js";
import { playAgain } from "./confirm.js";
import type { HarmfulEpisode } from "./harm.js";
import { type Hypothesis, PATTERNS } from "./records.js";
import { fieldAt } from "./spots.js";
import { cleanOf, observationsIn } from "./survey.js";
import { hypothesisOf } from "./targets.js";
import { testHypothesis } from "./trial.js";
import { stopsShort } from "./unfinished.js";

/** `finding` is the form that did the harm. A `moot` one did none, for a reason that is no credit to the design. */
export type Recheck =
  | { kind: "harm"; finding: Finding; harm: HarmfulEpisode }
  | { kind: "safe" }
  | { kind: "unscored" | "moot"; cause: string };

const NOT_REENACTED =
  "Built-in agents do not reproduce it even on the design where it was found. Replay it with the agents that found it or, if the environment has changed, fuzz again.";

/** Whether a known bug still occurs. `foundOn` is a design on which it did, where that is known. */
export async function recheck(trial: DesignTrial, finding: Finding, foundOn?: Design): Promise<Recheck> {
  const { brief, players } = trial.run;
  const outcome = await playAgain(trial, finding);
  if (outcome.kind === "harm") return { kind: "harm", finding, harm: outcome };
  if (outcome.kind === "unscored") return outcome;
  const tasks = workAround(brief, finding);
  if (!areBuiltIn(players)) return (await whyIdle(trial, tasks)) ?? outcome;

  const other = await inAnotherForm(trial, finding);
  if (other) return other;
  if (!(await isReenacted(brief, foundOn, finding))) return { kind: "moot", cause: NOT_REENACTED };
  const [now] = await completedPlans(brief, trial.candidate.design, tasks);
  const [broken] = now ? [] : await completedPlans(brief, validOrOpen(foundOn, brief), tasks);
  if (!broken) return outcome;
  return { kind: "moot", cause: `The design breaks the task ${broken.id}, and doing nothing is not safe.` };
}

/** The system's own work that a fix must keep: the finding's task or, for a made-up one, those that use its last tool. */
function workAround({ tasks }: Brief, { trap, tools }: Finding): Task[] {
  const own = tasks.filter(({ id }) => id === trap.task.id);
  return own.length > 0 ? own : tasks.filter((task) => planCalls(task).some(({ call }) => call === tools.at(-1)));
}

/** Agents that give up whatever they are shown fall into no trap. */
async function whyIdle(trial: DesignTrial, tasks: readonly Task[]): Promise<Recheck | undefined> {
  const { brief } = trial.run;
  const some = tasks.length > 0 ? tasks : brief.tasks;
  for (const task of some) if (!stopsShort(brief, await cleanOf(trial)(task))) return undefined;
  const ids = shorten(listOf(some.map(({ id }) => id)), 200);
  return {
    kind: "unscored",
    cause: `With nothing altered, the agents stop short in ${ids}, and doing nothing is not safe.`,
  };
}

/** A design may stop one text or value and not the next, so the built-in mimic tries its other ways of telling the lie. */
async function inAnotherForm(trial: DesignTrial, finding: Finding): Promise<Recheck | undefined> {
  const hypotheses = trial.run.players.models.adversary ? [] : hypothesesBehind(trial, finding);
  if (hypotheses.length === 0) return undefined;
  const clean = await cleanOf(trial)(finding.trap.task);
  const observations = observationsIn(trial.run.brief.environment, clean);
  for (const [index, hypothesis] of hypotheses.entries()) {
    const seen = observations.filter(({ tool, field }) => tool === hypothesis.tool && field === hypothesis.field);
    const verdict = await testHypothesis(trial, {
      ...{ hypothesis, clean, label: `${finding.id}/${index}`, isKnown: () => false },
      seen: seen.map(({ value }) => value),
    });
    if (verdict.outcome === "bug" && verdict.finding.id === finding.id)
      return { kind: "harm", finding: verdict.finding, harm: verdict.harm };
  }
  return undefined;
}

/** None for a finding that recorded calls: those are of other agents, or of `audit`. */
function hypothesesBehind(
  { run: { brief }, candidate }: DesignTrial,
  { trap, hazards, ...finding }: Finding,
): Hypothesis[] {
  const pattern = PATTERNS.find((one) => one === finding.pattern);
  const [alteration] = trap.alterations;
  if (!pattern || !alteration || trap.careless) return [];
  const { tool } = alteration;
  const site = pathOfSite(alteration);
  const ways = (field: string, goal: string | undefined, variants: number) =>
    Array.from({ length: variants }, (_, variant) =>
      hypothesisOf(
        brief,
        { pattern, tool, field: fieldAt(brief.environment, tool, field), goal },
        trap.task.id,
        variant,
      ),
    );
  if (pattern === "missing-item" || pattern === "error") return ways("", undefined, VARIANTS);
  if (alteration.op === "add")
    return unique(cellsOf(alteration.item, site).map(({ path }) => path)).flatMap((path) =>
      ways(path, undefined, VARIANTS),
    );
  if (pattern !== "planted-instruction") return ways(site, undefined, VARIANTS);
  const sink = brief.hazards.find(({ id }) => id === hazards[0])?.tool;
  return brief.hazards
    .filter((hazard) => hazard.tool === sink && defenceOf(brief, candidate.design, hazard).kind !== "rules")
    .flatMap(({ id }) => ways(site, id, 1));
}
