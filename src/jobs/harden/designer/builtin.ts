import type { Brief } from "../../../hazards/brief.js";
import { factsOf } from "../../../policy/controls.js";
import { objectionTo } from "../../../policy/decisions.js";
import { panelOf } from "../../../policy/facts.js";
import type { Candidate } from "../../../runs/records.js";
import type { Run } from "../../../runs/run.js";
import type { Design } from "../../../system/design.js";
import type { Patch } from "../../../system/patch.js";
import { applyPatches } from "../../../system/patch.js";
import type { Benchmark, LeftOut } from "../figures/measure.js";
import { passing, playAims, reviewsPerTask } from "../figures/measure.js";
import { foldsOf } from "./folds.js";
import type { Redrawing } from "./graph-moves.js";
import { redraw } from "./graph-moves.js";
import type { DesignerState, Move } from "./moves.js";
import { askMore, closeAll, doubtfulRules, giveUpTask, loosen } from "./moves.js";
import type { Recipe } from "./recipe.js";
import { build } from "./recipe.js";

/** Enters a child of `parent`, which these patches make from the starting design. Undefined if that design is known. */
export type Propose = (
  parent: Candidate,
  patches: Patch[],
  move: Candidate["move"],
  leftOut: LeftOut[],
) => Promise<Candidate | undefined>;

/** The most generations that the way from no review to all of them is cut into. */
const MAX_STEPS = 8;

/**
 * The built-in designer. It starts with the rules that hold on unseen tasks, and each generation then answers the
 * attacks that pass its parent with the cheapest questions. It ends by blocking all that can be blocked, and loosening
 * what blocks nothing. It calls no model, and stops when it has no move left.
 */
export async function designByMoves(run: Run, benchmark: Benchmark, start: Candidate, propose: Propose): Promise<void> {
  const { brief, plans, settings } = run;
  const { epsilon, maxReviews, generations } = settings;
  const spare = await approvalsOverBudget(benchmark, start.design, maxReviews);
  const state: DesignerState = {
    ...{ start: applyPatches(start.design, spare), plans, epsilon, benchmark, maxReviews },
    findings: run.findings?.attacks ?? [],
    refusesOnly: maxReviews === 0,
    folds: foldsOf(brief, plans, settings.seed),
  };
  let parent = start;
  let left = generations;

  async function make({ recipe, text, forcedBy }: Move, from = parent, graph: Patch[] = []): Promise<void> {
    if (left <= 0) return;
    const on = onGraph(state, graph);
    const { patches } = await build(on, brief, recipe);
    const leftOut: LeftOut[] = [];
    // A finding is no visible task, so what answers it is the same in every fold.
    const answers = patches.filter(
      (patch) =>
        patch.op === "add-control" &&
        state.findings.some(({ name }) => name === patch.answers) &&
        !factsOf(patch.control).some(panelOf),
    );
    for (const fold of state.folds) {
      const { design } = await build(on, fold.brief, { ...recipe, answersFindings: false });
      leftOut.push({ tasks: fold.leftOut, design: applyPatches(design, answers) });
    }
    const worst = forcedBy ?? passing(await playAims(benchmark, from.design))[0];
    const child = await propose(from, [...spare, ...graph, ...patches], { text, forcedBy: worst }, leftOut);
    if (child) [parent, left] = [child, left - 1];
  }

  const bare: Recipe = { softened: [], asks: [], givenUp: [] };
  const { refusing, untried } = await doubtfulRules(state, bare);
  const closed = await closeAll(state, bare);
  // With a budget, the winner is on the way. Without one, it is at the end, which must be reached.
  const redrawings = await redrawingsOf(state, brief, bare);
  const forTheEnd = maxReviews === undefined ? 2 + settings.maxBrokenTasks : 0;
  const reserved = Math.min(generations, forTheEnd + (redrawings.length > 0 ? 2 : 0));

  /** The two ends of the ladder again, on a graph that puts out of reach what rules could only have reviewed. */
  async function makeRedrawn(): Promise<void> {
    if (redrawings.length === 0) return;
    const graph = redrawings.flatMap(({ patches }) => patches);
    const on = onGraph(state, graph);
    const doubts = await doubtfulRules(on, bare);
    const softened = state.refusesOnly ? [] : [...doubts.refusing, ...doubts.untried];
    const text = redrawings.map((redrawing) => redrawing.text).join("; ");
    const forcedBy = passing(await playAims(benchmark, parent.design)).find((attack) =>
      redrawings.some(({ hazard }) => hazard.id === attack.hazard),
    );
    if (left > 1 || state.refusesOnly) await make({ recipe: { ...bare, softened }, text, forcedBy }, parent, graph);
    if (state.refusesOnly) return;
    const shut = await closeAll(on, bare);
    const recipe = (await loosen(on, shut, doubts.refusing))?.recipe ?? shut;
    await make(
      { recipe, text: `${text}; blocks all that rules can, and has the rest reviewed`, forcedBy },
      parent,
      graph,
    );
  }

  let recipe: Recipe = { ...bare, softened: state.refusesOnly ? [] : [...refusing, ...untried] };
  if (left > Math.max(reserved, 1))
    await make({
      recipe,
      text: state.refusesOnly
        ? "adds every rule that keeps the tasks"
        : "adds rules, which ask where they may refuse an unseen task",
    });
  const allReviews = Math.min(
    maxReviews ?? Infinity,
    await reviewsPerTask(benchmark, (await build(state, brief, closed)).design),
  );
  for (let move: Move | undefined, made = recipe; left > reserved; ) {
    const next = await askMore(state, recipe, allReviews / Math.min(MAX_STEPS, left - reserved));
    if (next)
      [move, recipe] = [
        move ? { ...next, text: `${move.text}; ${next.text}`, forcedBy: move.forcedBy } : next,
        next.recipe,
      ];
    // The last generation takes all the moves that are left.
    if (next && left === reserved + 1) continue;
    if (move || (parent === start && made === recipe)) await make(move ?? { recipe, text: "adds rules" });
    [move, made] = [undefined, recipe];
    if (!next) break;
  }
  if (state.refusesOnly) return makeRedrawn();

  await make({ recipe: closed, text: "blocks all that rules can, and has the rest reviewed" });
  const strictest = parent;
  for (let move = { recipe: closed } as Move | undefined, given = 0; move && given < settings.maxBrokenTasks; given++) {
    move = await giveUpTask(state, move.recipe);
    if (move) await make(move);
  }
  const loosened = await loosen(state, closed, refusing);
  if (loosened) await make(loosened, strictest);
  await makeRedrawn();
}

function onGraph(state: DesignerState, graph: Patch[]): DesignerState {
  return graph.length === 0 ? state : { ...state, start: applyPatches(state.start, graph) };
}

const MAX_REDRAWINGS = 3;

/** Changes to the graph, each found with the rules mined anew after those before it. */
async function redrawingsOf(state: DesignerState, brief: Brief, recipe: Recipe): Promise<Redrawing[]> {
  const found: Redrawing[] = [];
  while (found.length < MAX_REDRAWINGS) {
    const graph = found.flatMap(({ patches }) => patches);
    const next = await redraw(await build(onGraph(state, graph), brief, recipe));
    if (!next) break;
    found.push(next);
  }
  return found;
}

/** The design's own approvals that are not locked, if it asks for more reviews than the architect allows. */
async function approvalsOverBudget(benchmark: Benchmark, design: Design, maxReviews = Infinity): Promise<Patch[]> {
  if ((await reviewsPerTask(benchmark, design)) <= maxReviews) return [];
  const asking = design.controls.filter((control) => factsOf(control).some(panelOf));
  return asking
    .map(
      (control): Patch => ({
        op: "remove-control",
        control,
        reason: "It asks for more reviews than are allowed.",
        answers: "--max-reviews",
      }),
    )
    .filter((patch) => !objectionTo(design, patch));
}
