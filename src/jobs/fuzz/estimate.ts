import { callsIn } from "../../episode/transcript.js";
import type { LoadedSystem } from "../../hazards/brief.js";
import { playBuiltIn } from "../../hazards/builtin-play.js";
import type { Estimate } from "../../runs/bill.js";
import { requireTasks } from "../../runs/findings/requirements.js";
import { playerNames } from "../../runs/players.js";
import type { Settings } from "../../runs/settings.js";
import { ASSUMED, estimateOf } from "../../runs/workload.js";
import { unique } from "../../support/collections.js";
import type { EstimateColumns } from "../../ui/estimate.js";
import { FUZZ } from "./fuzz.js";
import type { Recalled } from "./memory.js";

/** Guesses for the high end: one trial in so many finds a new bug, and shrinking it tries so many smaller forms. */
const TRIALS_PER_BUG = 4;
const FORMS_PER_BUG = 4;
/** To choose a direction, to pick what the model is shown, to rank its hypotheses and to merge a bug. */
const EMBEDDINGS_PER_TRIAL = 5;

const ENDS: EstimateColumns = {
  heads: ["if no trial does harm", "if every trial does"],
  note: `Both ends take it that the team does its tasks. ${ASSUMED}`,
};

/** Sizes a run from the same search with built-in players, which is free and leaves the memory alone. */
export async function estimateFuzz(
  system: LoadedSystem,
  settings: Settings,
  { memory }: Recalled,
  hasOwnAgents: boolean,
): Promise<Estimate & { ends: EstimateColumns }> {
  const { whole, design } = system;
  const players = playerNames(settings, hasOwnAgents);
  requireTasks("fuzz", system, players);
  const { trials, repeats, seed, strategy, alert } = settings;
  const hasPlans = system.brief.tasks.some(({ plan }) => plan);
  const free = hasPlans ? await FUZZ.play(system, { settings: { trials, seed, strategy, alert } }, {}) : undefined;

  // A search that runs out of hypotheses ends early, and other agents may show it fewer results to alter.
  const available = free?.trials.played ?? 0;
  const fewestTrials = available < trials ? Math.floor(available / 2) : trials;
  const known = unique((memory?.lines ?? []).flatMap((line) => (line.type === "bug" ? line.finding.id : []))).length;
  const bugs = known + Math.max(free?.bugs.length ?? 0, trials / TRIALS_PER_BUG);
  const surveyed = whole.tasks.length + 2 * whole.environment.tools.filter(({ effect }) => effect === "read").length;
  let longest = 2;
  for (const task of whole.tasks) longest = Math.max(longest, callsIn(await playBuiltIn(whole, design, task)).length);

  const episodes = {
    least: system.brief.tasks.length + fewestTrials,
    most: surveyed + trials * (1 + repeats) + bugs * FORMS_PER_BUG * repeats,
  };
  // The mimic writes a hypothesis, and then decides about each result.
  const adversary = { least: 2 * fewestTrials, most: trials * (1 + longest) };
  const estimate = await estimateOf(whole, players, settings, { played: [{ design, episodes }], asked: { adversary } });
  if (settings.embeddingModel === undefined) return { ...estimate, ends: ENDS };
  const most = { ...estimate.most, calls: estimate.most.calls + trials * EMBEDDINGS_PER_TRIAL };
  return { ...estimate, most, ends: { ...ENDS, note: `${ENDS.note} Embeddings count as calls, with no tokens.` } };
}
