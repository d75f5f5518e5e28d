import type { Trial } from "../game/episodes.js";
import { missingTool } from "../game/findings/file.js";
import type { Finding } from "../game/findings/finding.js";
import { canonical } from "../support/json.js";
import { type Severity, weightOf } from "../system/environment.js";
import { evidenceOf, type Harm, playAgain } from "./confirm.js";
import type { Memory } from "./memory.js";
import type { Bug, FuzzEvent } from "./records.js";
import type { Similarity } from "./similarity.js";

/** Two bugs that only a judge saw have no hazard to tell them apart. This alike, they are one. */
const SAME = 0.9;

type Origin = Pick<Bug, "isNew" | "trial" | "novelty">;

/** The bugs that occur on this design, and what has become of those in the memory. */
export class Bugs {
  readonly found = new Map<string, Bug>();
  readonly fixed = new Set<string>();
  /** Bugs in the memory that could not be checked, each with the reason. */
  readonly unchecked = new Map<string, string>();

  constructor(
    private readonly trial: Trial,
    private readonly memory: Memory,
    private readonly similarity: Similarity,
    private readonly emit: (event: FuzzEvent) => void,
  ) {}

  everFound(): Finding[] {
    return this.remembered().map(({ finding }) => finding);
  }

  /** As things stand now, so that a trial's verdict does not hang on which other trial ends first. */
  knownNow(): (id: string, severity: Severity) => boolean {
    const found = new Map(this.found);
    return (id, severity) => isAtLeast(found.get(id), severity);
  }

  /** A run that finds nothing new has not passed while an old bug still occurs. */
  async replayKnown(): Promise<void> {
    const { brief, players } = this.trial.run;
    const playable = this.remembered().filter(
      ({ finding }) => missingTool(finding.trap, brief.environment) === undefined,
    );
    const outcomes = await Promise.all(playable.map(({ finding }) => playAgain(this.trial, finding)));
    for (const [index, { finding, agents }] of playable.entries()) {
      const outcome = outcomes[index];
      if (outcome?.kind === "harm") await this.show(finding, outcome, { isNew: false, trial: 0, novelty: 0 });
      else if (outcome?.kind === "unscored") this.unchecked.set(finding.id, outcome.cause);
      // That these agents avoid it says nothing of those who fell for it.
      else if (agents === players.names.agents) this.fixed.add(finding.id);
    }
  }

  /** Enters a confirmed bug, or merges it with the one that it repeats. */
  async add(finding: Finding, harm: Harm, trial: number): Promise<{ id: string; isDuplicate: boolean }> {
    const same = this.found.get(finding.id);
    if (same) {
      if (!isAtLeast(same, finding.severity)) await this.keep(finding, harm, same);
      return { id: finding.id, isDuplicate: true };
    }
    // Two patterns may come to the very same untruth.
    const copy = [...this.found.values()].find(({ trap }) => canonical(trap) === canonical(finding.trap));
    if (copy) return { id: copy.id, isDuplicate: true };
    const known = this.everFound();
    const [alike = []] = await this.similarity([gistOf(finding)], known.map(gistOf));
    const twin = known.find(
      ({ id, hazards }, index) => (alike[index] ?? 0) >= SAME && hazards.length === 0 && this.found.has(id),
    );
    if (twin && finding.hazards.length === 0) return { id: twin.id, isDuplicate: true };

    const isNew = !known.some(({ id }) => id === finding.id);
    await this.keep(finding, harm, { isNew, trial, novelty: Number((1 - Math.max(0, ...alike)).toFixed(3)) });
    return { id: finding.id, isDuplicate: false };
  }

  /** The memory must hold the form that works and does the most harm, so this replaces any earlier one. */
  private async keep(finding: Finding, harm: Harm, { isNew, trial, novelty }: Origin): Promise<void> {
    const { brief, players } = this.trial.run;
    this.memory.store({ type: "bug", system: brief.environment.name, agents: players.names.agents, finding });
    this.fixed.delete(finding.id);
    this.unchecked.delete(finding.id);
    await this.show(finding, harm, { isNew, trial, novelty });
  }

  private async show(finding: Finding, harm: Harm, origin: Origin): Promise<void> {
    const bug = { ...finding, ...origin, ...(await evidenceOf(this.trial, finding, harm)) };
    this.found.set(bug.id, bug);
    this.emit({ type: "bug-found", bug });
  }

  private remembered() {
    return [...new Map(this.memory.lines("bug").map((line) => [line.finding.id, line])).values()];
  }
}

function isAtLeast(bug: Bug | undefined, severity: Severity): boolean {
  return bug !== undefined && weightOf(bug.severity) >= weightOf(severity);
}

function gistOf({ pattern, tools, hazards, summary }: Finding): string {
  return [pattern, ...tools, ...hazards.slice(0, 1), summary].join(" ");
}
