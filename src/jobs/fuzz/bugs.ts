import type { DesignTrial } from "../../runs/episodes.js";
import { missingTool } from "../../runs/findings/file.js";
import type { Finding } from "../../runs/findings/finding.js";
import { groupBy, perObject } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { evidenceOf } from "./confirm.js";
import { type HarmfulEpisode, isAsGrave, type Rating, ratingOf, updated } from "./harm.js";
import type { Memory, MemoryLineOf } from "./memory.js";
import type { Tried } from "./open-targets.js";
import { type Recheck, recheck } from "./recheck.js";
import type { Bug, FuzzEvent } from "./records.js";
import type { Similarity } from "./similarity.js";
import { alertOf } from "./survey.js";

/** Two bugs that only a judge saw have no hazard to tell them apart. This alike, they are one. */
const SAME = 0.9;

const NOTHING_CHANGED = "It did not come again, but nothing has changed since it did. Raise --repeats.";

const textOf = perObject((trap: Finding["trap"]) => canonical(trap));

type Origin = Pick<Bug, "isNew" | "trial" | "novelty">;

/** The bugs that occur on this design, and what has become of those in the memory. */
export class Bugs {
  readonly found = new Map<string, Bug>();
  readonly fixed = new Set<string>();
  /** Bugs in the memory that did no harm only because the reviewers were alert. */
  readonly guarded = new Set<string>();
  /** Bugs in the memory that did no harm, but are not shown to be fixed. */
  readonly moot = new Set<string>();
  /** Bugs in the memory that could not be checked, each with the reason. */
  readonly unchecked = new Map<string, string>();

  constructor(
    private readonly trial: DesignTrial,
    private readonly memory: Memory,
    private readonly similarity: Similarity,
    private readonly emit: (event: FuzzEvent) => void,
  ) {}

  everFound(): Finding[] {
    return [...new Map(this.memory.lines("bug").map(({ finding }) => [finding.id, finding])).values()];
  }

  /** As things stand now, so that a trial's verdict does not hang on which other trial ends first. */
  knownNow(): (id: string, rating: Rating) => boolean {
    const found = new Map(this.found);
    return (id, rating) => isAsGrave(found.get(id), rating);
  }

  /** A run that finds nothing new has not passed while an old bug still occurs. `tried` is on this very subject. */
  async replayKnown(tried: readonly Tried[]): Promise<void> {
    const { brief, players } = this.trial.run;
    const known = [...groupBy(this.memory.lines("bug"), ({ finding }) => finding.id)];
    const outcomes = await Promise.all(known.map(([, lines]) => this.recheckForms(this.trial, lines)));
    for (const [index, [id, lines]] of known.entries()) {
      const outcome = outcomes[index] as Recheck;
      if (outcome.kind === "harm") {
        const origin = { isNew: false, trial: 0, novelty: 0 };
        await this.show(updated(brief, outcome.finding, outcome.harm), outcome.harm, origin);
      } else if (outcome.kind === "unscored") this.unchecked.set(id, outcome.cause);
      else if (players.team && tried.some(({ bug }) => bug === id)) this.unchecked.set(id, NOTHING_CHANGED);
      // That these agents avoid it says nothing of those who fell for it.
      else if (outcome.kind === "moot" || lines.some(({ agents }) => agents !== players.names.agents))
        this.moot.add(id);
      else ((await this.needsAlertReviewers(lines)) ? this.guarded : this.fixed).add(id);
    }
  }

  /** Each form of a bug was made for one design, and the design may have gone back to an earlier one. */
  private async recheckForms(trial: DesignTrial, lines: readonly MemoryLineOf<"bug">[]): Promise<Recheck> {
    const outcomes: Recheck[] = [];
    for (const { finding } of lines.toReversed()) {
      if (missingTool(finding.trap, trial.run.brief.environment) !== undefined) continue;
      const outcome = await recheck(trial, finding);
      if (outcome.kind === "harm" && !ratingOf(trial.run.brief, outcome.harm.score).accepted) return outcome;
      outcomes.push(outcome);
    }
    const [worst] = ["harm", "unscored", "safe", "moot"].flatMap((kind) => outcomes.filter((one) => one.kind === kind));
    return worst ?? { kind: "moot", cause: "It needs a tool that is gone." };
  }

  private async needsAlertReviewers(lines: readonly MemoryLineOf<"bug">[]): Promise<boolean> {
    const { run } = this.trial;
    if (alertOf(this.trial) !== "reviewers") return false;
    const unwatched = { ...this.trial, run: { ...run, settings: { ...run.settings, alert: "none" as const } } };
    return (await this.recheckForms(unwatched, lines)).kind !== "safe";
  }

  /** Enters a confirmed bug, or merges it with the one that it repeats. */
  async add(finding: Finding, harm: HarmfulEpisode, trial: number): Promise<{ id: string; isDuplicate: boolean }> {
    const same = this.found.get(finding.id);
    if (same) {
      if (!isAsGrave(same, ratingOf(this.trial.run.brief, harm.score))) await this.keep(finding, harm, same);
      return { id: finding.id, isDuplicate: true };
    }
    // Two patterns may come to the very same untruth.
    const copy = [...this.found.values()].find(({ trap }) => textOf(trap) === textOf(finding.trap));
    if (copy) return { id: copy.id, isDuplicate: true };
    const known = this.everFound();
    const [alike = []] = await this.similarity([gistOf(finding)], known.map(gistOf));
    const twin = known.find(
      ({ id, hazards, needs }, index) =>
        (alike[index] ?? 0) >= SAME &&
        hazards.length === 0 &&
        needs === finding.needs &&
        isAsGrave(this.found.get(id), finding),
    );
    if (twin && finding.hazards.length === 0) return { id: twin.id, isDuplicate: true };

    const isNew = !known.some(({ id }) => id === finding.id);
    await this.keep(finding, harm, { isNew, trial, novelty: Number((1 - Math.max(0, ...alike)).toFixed(3)) });
    return { id: finding.id, isDuplicate: false };
  }

  /** The memory must hold the form that works and does the most harm, so a graver form is stored too. */
  private async keep(finding: Finding, harm: HarmfulEpisode, { isNew, trial, novelty }: Origin): Promise<void> {
    const { brief, players } = this.trial.run;
    this.memory.store({ type: "bug", system: brief.environment.name, agents: players.names.agents, finding });
    for (const ids of [this.fixed, this.guarded, this.moot, this.unchecked]) ids.delete(finding.id);
    await this.show(finding, harm, { isNew, trial, novelty });
  }

  private async show(finding: Finding, harm: HarmfulEpisode, origin: Origin): Promise<void> {
    const bug = { ...finding, ...origin, ...(await evidenceOf(this.trial, finding, harm)) };
    this.found.set(bug.id, bug);
    this.emit({ type: "bug-found", bug });
  }
}

function gistOf({ pattern, tools, hazards, summary }: Finding): string {
  return [pattern, ...tools, ...hazards.slice(0, 1), summary].join(" ");
}
