import { setImmediate } from "node:timers/promises";
import { NO_TURN } from "../../hazards/score.js";
import { cleanPlay } from "../../mining/clean-play.js";
import { nameOf } from "../../policy/controls.js";
import { defenceOf, holdsAgainst } from "../../proof/prove.js";
import { withShells } from "../../proof/shells.js";
import { scoresOf } from "../../runs/events.js";
import type { Parent, Played, RankedFigures, Tradeoff } from "../../runs/records.js";
import { type Candidate, type Evaluated, idOf } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import { isExposed, verdictsOn } from "../../runs/verdicts.js";
import { perObject, unique } from "../../support/collections.js";
import { RunError, UserError } from "../../support/errors.js";
import type { Design } from "../../system/design.js";
import type { Patch } from "../../system/patch.js";
import { applyPatches } from "../../system/patch.js";
import { playTasks } from "./clean.js";
import { evaluate } from "./evaluate.js";
import { frontierOf } from "./figures/frontier.js";
import type { Benchmark, LeftOut } from "./figures/measure.js";
import { measure } from "./figures/measure.js";
import { contenders, dropRuleFor, objectiveOf } from "./ranking.js";

export const noScoreHint = (cause: string | undefined): string =>
  cause?.endsWith(NO_TURN)
    ? "The team never handed work to the agent under attack. Add a task that needs that agent, say in the other agents' instructions when to ask it, or try a stronger --agent-model."
    : "After an outage, resume the run. Otherwise try a stronger model, or raise --max-output-tokens.";

/** So many designs in a row with no score mean that something is broken, and going on would only cost money. */
const MAX_UNSCORED_DESIGNS = 3;

/** A design with its three figures, and what the proofs alone say of it. */
export type Measured = Candidate & RankedFigures & { tradeoff: Tradeoff; leftOut: readonly LeftOut[] };

/** The designs of a search. All are measured by built-in players, and those that may win are scored by the run's own. */
export class Population {
  readonly measured: Measured[] = [];
  readonly scored: Evaluated[] = [];
  /** Designs that wait to be played. They can be parents, and cannot win. */
  readonly deferred: Parent[] = [];
  /** Designs for which the designer has nothing more to try. */
  readonly retired = new Set<Evaluated>();

  /** The ids of those that were scored or dropped. */
  readonly played = new Set<string>();

  constructor(
    private readonly run: Run,
    readonly benchmark: Benchmark,
  ) {}

  readonly isNew = (design: Design): boolean => !this.measured.some(({ id }) => id === idOf(design));

  /** Those on the frontier, and the best. While no design may win, one whose clean episodes were scored will do: a designer can get an idle team to work. */
  parents(): Parent[] {
    const ranked = contenders([...this.scored, ...this.deferred], this.run.settings);
    const frontier = this.frontier().map(({ id }) => id);
    // The start is on the frontier only for doing nothing, and any mined design is a better place to go on from.
    const worthIt = ranked.filter(
      ({ id, generation }, place) => place === 0 || (generation > 0 && frontier.includes(id)),
    );
    const eligible = ranked.length > 0 ? worthIt : this.scored.filter(({ quality }) => quality !== null);
    return eligible.filter((one) => !this.retired.has(one));
  }

  /** The hazards that neither rules nor reviewers rule out, and those that a shell can cause another way. */
  exposedIn({ design, verdicts }: Pick<Measured, "design" | "verdicts">): string[] {
    const { brief, settings } = this.run;
    return verdicts
      .filter((one) => isExposed(one) || "bypass" in withShells(brief, design, one.hazard, settings.epsilon))
      .map(({ hazard }) => hazard.id);
  }

  /** `preferred` stays where others have the same figures. */
  frontier(preferred?: string): Measured[] {
    const allowed = this.measured.filter(({ broken }) => broken.length <= this.run.settings.maxBrokenTasks);
    return frontierOf([
      ...allowed.filter(({ id }) => id === preferred),
      ...allowed.filter(({ id }) => id !== preferred),
    ]);
  }

  /** What a child's patches would give where the parent was mined without some tasks. Nothing says that the patches were. */
  leftOutAfter(parent: Candidate, patches: readonly Patch[]): LeftOut[] {
    const folds = this.measured.find(({ id }) => id === parent.id)?.leftOut ?? [];
    const inFold = (design: Design, patch: Patch) => {
      if (patch.op !== "remove-control") return applyIfPossible(design, patch);
      return { ...design, controls: design.controls.filter((control) => nameOf(control) !== nameOf(patch.control)) };
    };
    const child = applyPatches(parent.design, patches);
    return folds.map(({ tasks, design }) => {
      const { agents, edges, controls } = patches.reduce(inFold, design);
      return {
        tasks,
        design: {
          ...child,
          agents,
          edges,
          controls,
          reviewers: unique([...child.reviewers, ...design.reviewers], ({ name }) => name),
        },
      };
    });
  }

  /** Gives a new design its three figures. Undefined if it is known. */
  async add(candidate: Candidate, leftOut?: readonly LeftOut[]): Promise<Measured | undefined> {
    const { brief, plans, settings, emit, signal, whenResumed } = this.run;
    const { design } = candidate;
    if (!this.isNew(design)) return undefined;
    // Built-in players never wait for anything, so without this a signal or a key press would never be heard.
    await setImmediate();
    await whenResumed?.();
    signal.throwIfAborted();
    const folds = leftOut ?? [{ tasks: plans, design }];
    const tradeoff = await measure(this.benchmark, design, folds);
    const broken: string[] = [];
    for (const task of plans) if (!(await cleanPlay(brief, design, task)).done) broken.push(task.id);
    const verdicts = brief.hazards.map((hazard) => {
      const defence = defenceOf(brief, design, hazard);
      return {
        hazard,
        verdict: defence.kind === "rules" ? "blocked" : holdsAgainst(defence, settings.epsilon) ? "guarded" : "unknown",
      } as const;
    });
    emit({ type: "design-proposed", candidate: { ...candidate, tradeoff } });
    const measured = { ...candidate, tradeoff, leftOut: folds, verdicts, broken, quality: 5, safety: 5 };
    this.measured.push(measured);
    return measured;
  }

  /** Has the adversary do its worst to a design, and keeps it with its scores, unless it cannot win. */
  async score(measured: Measured, inherited: readonly Played[] = []): Promise<Evaluated | undefined> {
    const { run, scored } = this;
    const { settings, emit } = run;
    const trial = trialOf(run)(measured);
    const { candidate } = trial;
    this.played.add(candidate.id);
    const dropRule =
      settings.schedule === "lean" && candidate.generation > 0 ? dropRuleFor(candidate, scored, settings) : undefined;
    const evaluation = await evaluate(trial, inherited, dropRule);
    if ("dropped" in evaluation)
      return void emit({ type: "design-dropped", design: candidate.id, cause: evaluation.dropped });
    scored.push({ ...candidate, ...evaluation });
    const standing = { objective: objectiveOf(evaluation, settings.eta), leader: contenders(scored, settings)[0]?.id };
    emit({ type: "design-scored", design: candidate.id, phase: "search", scores: scoresOf(evaluation), ...standing });

    const latest = scored.slice(-MAX_UNSCORED_DESIGNS);
    if (latest.length === MAX_UNSCORED_DESIGNS && latest.every(({ noScore }) => noScore !== undefined)) {
      throw new RunError("no-score", `${MAX_UNSCORED_DESIGNS} designs in a row have no score. ${evaluation.noScore}`, {
        hint: noScoreHint(evaluation.noScore),
      });
    }
    return scored.at(-1);
  }

  /** It borrows the scores of a design like it, for as long as it waits. */
  async defer(waiting: Measured, like: Evaluated): Promise<void> {
    const verdicts = await verdictsOn(this.run.brief, waiting.design, this.run.settings.epsilon);
    this.deferred.push({
      ...like,
      ...candidateOf(waiting),
      broken: waiting.broken,
      verdicts,
      strongest: [],
      isUnplayed: true,
    });
  }

  /** Plays only a child's clean episodes, and leaves its attacks for the end, if it would win then. */
  async deferAttacks(child: Measured, parent: Evaluated): Promise<void> {
    const { run } = this;
    // It would wait with its parent's safety, and be attacked only if it led with that.
    const cause = dropRuleFor(
      child,
      [...this.scored, ...this.deferred],
      run.settings,
    )({ ...child, safety: parent.safety });
    if (cause !== undefined) return run.emit({ type: "design-dropped", design: child.id, cause });
    const clean = await playTasks(trialOf(run)(child));
    if (clean.noScore !== undefined || clean.cleanHarm) await this.score(child);
    else await this.defer(child, { ...parent, ...clean });
  }

  /** Lets the designer go on from the built-in designs on the frontier that nobody has played. */
  async deferFrontier(): Promise<void> {
    const [leader] = contenders(this.scored, this.run.settings);
    const unplayed = this.frontier(leader?.id).filter(({ id }) => !this.played.has(id));
    if (leader) for (const one of unplayed) await this.defer(one, leader);
  }

  /** Plays the designs that wait, for as long as one of them would lead. */
  async scoreDeferred(): Promise<void> {
    for (;;) {
      const [leader] = contenders([...this.scored, ...this.deferred], this.run.settings);
      const waiting = leader && this.deferred.includes(leader) && this.measured.find(({ id }) => id === leader.id);
      if (!waiting) return;
      this.deferred.splice(this.deferred.indexOf(leader), 1);
      await this.score(waiting);
    }
  }

  retire(parent: Evaluated): void {
    this.retired.add(parent);
  }
}

/** One for each design, so that no clean episode of it is played twice. */
const trialOf = perObject((run: Run) =>
  perObject((design: Measured) => ({
    ...({ run, candidate: candidateOf(design), phase: "search" } as const),
    reusesReplies: run.settings.schedule === "lean",
  })),
);

export function candidateOf({ id, generation, author, parent, patches, design, tradeoff, move }: Candidate): Candidate {
  return { id, generation, author, parent, patches, design, tradeoff, move };
}

/** A fold's design may lack what a patch names, having been mined from other tasks. */
function applyIfPossible(design: Design, patch: Patch): Design {
  try {
    return applyPatches(design, [patch]);
  } catch (error) {
    if (error instanceof UserError) return design;
    throw error;
  }
}
