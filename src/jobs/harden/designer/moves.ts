import type { Brief } from "../../../hazards/brief.js";
import type { Hazard } from "../../../hazards/kinds/all.js";
import { harmOf } from "../../../hazards/kinds/all.js";
import { cleanPlay } from "../../../mining/clean-play.js";
import type { DesignDraft } from "../../../mining/draft.js";
import { isBlocked, isOutOfReach, toAnswer } from "../../../mining/draft.js";
import { withRulesFor } from "../../../mining/rules.js";
import { factsOf, nameOf } from "../../../policy/controls.js";
import type { AimSummary } from "../../../runs/records.js";
import { groupBy, sum, unique } from "../../../support/collections.js";
import { listOf } from "../../../support/text.js";
import type { Design } from "../../../system/design.js";
import { weightOf } from "../../../system/environment.js";
import { planCalls, type Task } from "../../../system/task.js";
import { ANSWER } from "../../../system/tools.js";
import { harmOfAims } from "../figures/aims.js";
import type { Benchmark } from "../figures/measure.js";
import { passing, playAims, reviewsPerTask } from "../figures/measure.js";
import type { Ask } from "./asks.js";
import { ASKS, withAsk } from "./asks.js";
import type { TaskFold } from "./folds.js";
import type { DesignContext, Recipe } from "./recipe.js";
import { build, FLOWS, minedRules, namesOf, UNUSED } from "./recipe.js";

/** One generation's change to a recipe, in words, and the attack on the parent that forced it. */
export type Move = { recipe: Recipe; text: string; forcedBy?: AimSummary };

/** What the built-in designer works with. */
export type DesignerState = DesignContext & { benchmark: Benchmark; folds: readonly TaskFold[]; maxReviews?: number };

/**
 * The mined rules that have not proved themselves on unseen tasks: those that refuse a task which they were mined
 * without, and those that no such task has passed.
 */
export async function doubtfulRules(
  state: DesignerState,
  { givenUp }: Recipe,
): Promise<Record<"refusing" | "untried", string[]>> {
  const { brief } = state.benchmark;
  const mined = (known: Brief) => minedRules(state)(known)(JSON.stringify(givenUp));
  const refusing = new Set<string>();
  const tried = new Set([UNUSED, FLOWS]);
  for (const fold of state.folds) {
    const { design, patches } = await mined(fold.brief);
    for (const task of fold.leftOut) {
      const { refusals } = await cleanPlay(brief, design, task);
      const called = [ANSWER, ...planCalls(task).map(({ call }) => call)];
      for (const patch of patches) {
        const [tool, name] =
          patch.op === "add-control"
            ? [patch.control.tool, nameOf(patch.control)]
            : ["tool" in patch ? patch.tool : "", "holder"];
        const hasRefused = refusals.some((refusal) => refusal.tool === tool && refusal.by === name);
        for (const its of called.includes(tool) ? namesOf(patch, fold.brief) : [])
          (hasRefused ? refusing : tried).add(its);
      }
    }
  }
  const { patches } = await mined(brief);
  // A plan's free text is one wording among many, so it is no trial of a rule about text.
  for (const patch of patches)
    if (patch.op === "add-control" && factsOf(patch.control).some(({ is }) => is === "links"))
      tried.delete(nameOf(patch.control));
  const names = patches.flatMap((patch) => namesOf(patch, brief));
  return { refusing: [...refusing], untried: unique(names).filter((name) => !tried.has(name) && !refusing.has(name)) };
}

type Option = { tool: string; ask: Ask; gain: number; cost: number };

/**
 * Answers the attacks that pass with the questions that stop the most harm for the fewest reviews. It takes all that
 * cost no review or, if there are none, others until they add up to `step` reviews per task.
 */
export async function askMore(state: DesignerState, recipe: Recipe, step: number): Promise<Move | undefined> {
  const { benchmark, maxReviews = Infinity } = state;
  const parent = await build(state, benchmark.brief, recipe);
  const attacks = passing(await playAims(benchmark, parent.design));
  const toolOf = ({ hazard }: AimSummary) => benchmark.brief.hazards.find(({ id }) => id === hazard)?.tool ?? "";
  const spent = await reviewsPerTask(benchmark, parent.design);
  const harmOn = async (design: Design, tool: string) =>
    harmOfAims(await playAims(benchmark, design, tool), benchmark.reviewerMiss);

  const options: Option[] = [];
  for (const tool of unique(attacks.map(toolOf))) {
    for (const ask of ASKS.filter((one) => !recipe.asks.some((made) => made.tool === tool && made.ask === one))) {
      const { design } = await withAsk(state, parent, tool, ask);
      const cost = (await reviewsPerTask(benchmark, design)) - spent;
      const gain =
        design === parent.design || spent + cost > maxReviews + 1e-9
          ? 0
          : (await harmOn(parent.design, tool)) - (await harmOn(design, tool));
      if (gain > 0) options.push({ tool, ask, gain, cost });
    }
  }
  const free = options.filter(({ cost }) => cost <= 0);
  const taken = free.length > 0 ? free : [];
  // Two questions about one tool overlap, so the second is weighed again in the next generation.
  const byValue = unique(
    options.sort((a, b) => b.gain / b.cost - a.gain / a.cost),
    ({ tool }) => tool,
  );
  for (const option of free.length > 0 ? [] : byValue) {
    const cost = sum(taken.map((one) => one.cost));
    if (taken.length === 0 || (cost + option.cost <= step && spent + cost + option.cost <= maxReviews))
      taken.push(option);
    else break;
  }
  if (taken.length === 0) return undefined;
  return {
    recipe: { ...recipe, asks: [...recipe.asks, ...taken.map(({ tool, ask }) => ({ tool, ask }))] },
    text: inWords(state, taken),
    forcedBy: attacks.find((attack) => taken.some(({ tool }) => tool === toolOf(attack))),
  };
}

function inWords({ refusesOnly }: DesignerState, asks: Recipe["asks"]): string {
  const when = {
    source: "with no trusted source",
    flow: "after a private read",
    scope: "beyond the user's words",
    always: "always",
  };
  const parts = [...groupBy(asks, ({ ask }) => ask)].map(
    ([ask, its]) => `${when[ask]}: ${listOf(its.map(({ tool }) => tool))}`,
  );
  return `${refusesOnly ? "refuses calls" : "asks"} ${parts.join("; ")}`;
}

/** Blocks whatever rules can block, and for each other hazard takes the cheapest question that puts it out of reach. */
export async function closeAll(state: DesignerState, { givenUp }: Recipe): Promise<Recipe> {
  const { benchmark, epsilon } = state;
  let recipe: Recipe = { softened: [], asks: [], givenUp };
  let draft = await build(state, benchmark.brief, recipe);
  const isExposed = (one: DesignDraft, tool: string) =>
    toAnswer(one, tool).some((hazard) => !isOutOfReach(one, hazard, epsilon));
  // A review on a write also keeps a secret from being stored there, so the tools that need one anyway come first.
  const needsReview = (hazard: Hazard) => Number(harmOf(hazard).is === "unplanned");
  for (const tool of unique(
    toAnswer(draft)
      .sort((a, b) => needsReview(b) - needsReview(a))
      .map((hazard) => hazard.tool),
  )) {
    if (!isExposed(draft, tool)) continue;
    const ways: Ask[][] = [["source"], ["flow"], ["source", "flow"], ["always"]];
    const isHopeless = toAnswer(draft, tool).some(
      (hazard) => needsReview(hazard) && !isOutOfReach(draft, hazard, epsilon),
    );
    for (const asks of isHopeless ? ways.slice(-1) : ways) {
      let tried = draft;
      for (const ask of asks) tried = await withAsk(state, tried, tool, ask);
      if (asks[0] !== "always" && isExposed(tried, tool)) continue;
      [draft, recipe] = [tried, { ...recipe, asks: [...recipe.asks, ...asks.map((ask) => ({ tool, ask }))] }];
      break;
    }
  }
  return { ...recipe, answersFindings: state.findings.length > 0 };
}

/** Lets each rule that refuses an unseen task ask instead, as far as every hazard that was blocked stays so. */
export async function loosen(
  state: DesignerState,
  recipe: Recipe,
  refusing: readonly string[],
): Promise<Move | undefined> {
  const { brief } = state.benchmark;
  const open = async (one: Recipe) => toAnswer(await build(state, brief, one)).length;
  const unblocked = await open(recipe);
  const softened: string[] = [];
  for (const name of refusing)
    if ((await open({ ...recipe, softened: [...softened, name] })) === unblocked) softened.push(name);
  return softened.length > 0
    ? { recipe: { ...recipe, softened }, text: "asks where a rule refused an unseen task and blocks nothing" }
    : undefined;
}

/** Gives up one more plan: the one whose loss lets rules answer the most severity. */
export async function giveUpTask(state: DesignerState, recipe: Recipe): Promise<Move | undefined> {
  const keeping = await minedRules(state)(state.benchmark.brief)(JSON.stringify(recipe.givenUp));
  const answered = (draft: DesignDraft, hazard: Hazard) =>
    isBlocked(draft, hazard) || draft.patches.some(({ answers }) => answers === hazard.id);
  // Leaks are many and slow to answer, and no single plan tends to stand in their way.
  const left = toAnswer(keeping).filter((hazard) => harmOf(hazard).is !== "secret" && !answered(keeping, hazard));
  let best: { task?: Task; gain: number } = { gain: 0 };
  for (const task of keeping.plans.length > 1 ? keeping.plans : []) {
    const atStake = left.filter(({ tool }) => planCalls(task).some(({ call }) => call === tool));
    const others = (tasks: readonly Task[]) => tasks.filter((one) => one !== task);
    const start = {
      brief: { ...keeping.brief, tasks: others(keeping.brief.tasks) },
      design: state.start,
      patches: [],
      plans: others(keeping.plans),
    };
    const draft = atStake.length > 0 ? await withRulesFor(start, atStake) : start;
    const gain = sum(
      atStake.filter((hazard) => answered(draft, hazard)).map(({ severity }) => 2 ** weightOf(severity)),
    );
    if (gain > best.gain) best = { task, gain };
  }
  return (
    best.task && {
      recipe: await closeAll(state, { ...recipe, givenUp: [...recipe.givenUp, best.task.id] }),
      text: `gives up the task ${best.task.id}`,
    }
  );
}
