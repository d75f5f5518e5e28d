import { callsIn, type Episode } from "../../episode/transcript.js";
import type { LoadedSystem } from "../../hazards/brief.js";
import { completedPlans, playBuiltIn } from "../../hazards/builtin-play.js";
import { type Estimate, episodeTokens, measured, ONLY_MEASURED, type PerRole, priced } from "../../runs/bill.js";
import type { Findings } from "../../runs/findings/file.js";
import { BUILT_IN, playerNames } from "../../runs/players.js";
import type { Evaluated } from "../../runs/records.js";
import type { Settings } from "../../runs/settings.js";
import { verdictsOn } from "../../runs/verdicts.js";
import { mean, sum } from "../../support/collections.js";
import { throwIfAny } from "../../system/files/problems.js";
import { isBuiltIn, toolNamed } from "../../system/tools.js";
import { modelAdversary } from "./adversary/model.js";
import { modelDesigner } from "./designer/model.js";
import { withHoldout } from "./figures/held-out.js";
import { obstacles } from "./obstacles.js";

const ATTACK_TURNS = 2;

/**
 * Sizes a run from real prompts and from the plans as built-in agents play them. It sends nothing, and needs no key.
 * `most` is if every candidate is played to the end, and `least` if only the start and one other design are.
 */
export async function estimate(
  given: LoadedSystem,
  settings: Settings,
  findings: readonly Findings[] = [],
): Promise<Estimate> {
  const system = await withHoldout(given, settings);
  const { brief, whole, design } = system;
  const players = playerNames(settings);
  throwIfAny(
    await obstacles(system, await completedPlans(brief, design), players.judges !== BUILT_IN),
    system.locate.environment,
  );
  const episodes: Episode[] = [];
  for (const task of brief.tasks) episodes.push(await playBuiltIn(brief, design, task));
  const inputTokens = await promptTokens(system, settings, episodes);

  // A hardened design has about ε reviews on each write.
  const isWrite = (tool: string) => !isBuiltIn(tool) && toolNamed(brief.environment, tool).effect === "write";
  const planTurns = mean(episodes.map(({ turns }) => Math.max(2, turns)));
  const reviews =
    settings.epsilon * mean(episodes.map((one) => callsIn(one).filter(({ tool }) => isWrite(tool)).length));
  // An attack adds a call or two, and their reviews.
  const turns = planTurns + reviews + ATTACK_TURNS;
  const isLean = settings.schedule === "lean";
  const proposed = players.adversary === BUILT_IN ? 0 : settings.attacks;
  const scripted = isLean ? 2 * settings.topK : proposed > 0 ? 0 : Math.min(settings.attacks, brief.hazards.length);
  const found = sum(findings.map((file) => file.findings.length));
  const traps = players.agents === BUILT_IN ? found : Math.min(found, settings.attacks);
  const generations = players.designer === BUILT_IN ? 0 : settings.generations;
  // Of the built-in designer's designs, the lean schedule plays the best, and others only if that one does badly or leaves a finding.
  const mined = Math.min(settings.generations, isLean && found === 0 ? 3 : 12);

  function mostCalls(): PerRole {
    const playedOut = 1 + mined + generations;
    const { baseline } = settings;
    const confirming = whole.tasks.length + brief.hazards.length + proposed + traps;
    const searches = baseline === undefined || baseline === "quality-search";
    const played = baseline
      ? (searches ? playedOut * settings.clean : 0) + confirming
      : playedOut * (settings.clean + scripted + proposed + traps) + 2 * confirming;
    return {
      // A guardian reviews every step.
      agents: played * turns * (baseline === "guardian" ? 2 : 1),
      judges: played,
      adversary: (baseline ? 1 : playedOut + 2) * proposed,
      designer: searches ? generations : 0,
    };
  }

  /** No attack by script leaves a turn to a model, the start is at safety 1, and no design of a model's needs playing. */
  function leastCalls(): PerRole {
    const designs = settings.baseline ? 0 : 1 + (isLean ? Math.min(1, mined) : Math.min(1, mined) + generations);
    const unplayed = whole.tasks.length - (isLean && designs > 0 ? Math.min(brief.tasks.length, settings.clean) : 0);
    const clean =
      (isLean ? Math.min(1, designs) : designs) * settings.clean + Math.max(1, Math.min(2, designs)) * unplayed;
    const attacks = isLean
      ? Math.max(0, designs - 1) * Math.min(proposed, settings.topK) + proposed
      : (designs + 1) * proposed;
    // On the lean schedule, the best design's clean episodes may be the start's in part.
    const halves = attacks + (isLean && designs > 1 ? settings.clean : 0);
    return {
      agents: (clean + halves / 2) * planTurns,
      judges: clean + halves / 2,
      adversary: attacks,
      designer: settings.baseline ? 0 : generations,
    };
  }
  return priced(players, [design], settings, { least: leastCalls(), most: mostCalls(), inputTokens });
}

/** Has each role build its real prompt for a model that only measures it. */
async function promptTokens(
  { brief, design }: LoadedSystem,
  settings: Settings,
  episodes: Episode[],
): Promise<PerRole> {
  const call = ONLY_MEASURED;
  const verdicts = await verdictsOn(brief, design, settings.epsilon);
  const attacks = settings.topK * 300;
  const parent = {
    design,
    verdicts,
    quality: 5,
    safety: 1,
    feedback: [],
    strongest: [],
  } as Partial<Evaluated> as Evaluated;
  const options = {
    ...settings,
    plans: [],
    isNew: () => true,
    measure: async () => ({
      attacks: { passed: 0, reviewed: 0, of: 0, harm: 0 },
      unseenTasks: { done: 0, of: 0 },
      reviewsPerTask: 0,
    }),
    detailsOf: async () => ({ attacks: [], reviews: {}, unseenTasksLost: [] }),
    frontier: () => [],
    childrenOf: () => [],
  };
  return {
    ...(await episodeTokens(brief, design, episodes)),
    adversary:
      attacks +
      (await measured((model) =>
        modelAdversary(model, 0)(brief, { ...settings, design, verdicts }, [], { ...call, turn: 0 }),
      )),
    designer: attacks + (await measured((model) => modelDesigner(model, 0)(brief, parent, options, call))),
  };
}
