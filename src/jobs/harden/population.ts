import { scoresOf } from "../../runs/events.js";
import { type Candidate, type Evaluated, idOf } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import { RunError } from "../../support/errors.js";
import type { Design } from "../../system/design.js";
import { evaluate } from "./evaluate.js";
import { barFor, contenders, objectiveOf } from "./ranking.js";

export const NO_SCORE_HINT =
  "After an outage, resume the run. Otherwise try a stronger model, or raise --max-output-tokens.";

/** So many designs in a row with no score mean that something is broken, and going on would only cost money. */
const MAX_UNSCORED_DESIGNS = 3;

/** The designs of a search: those that were scored, and those that need not be tried again. */
export class Population {
  /** Designs for which the designer has nothing more to try. */
  readonly retired = new Set<Evaluated>();
  private readonly tried = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly archive: Evaluated[],
  ) {}

  readonly isNew = (design: Design): boolean => !this.tried.has(idOf(design));

  /** While no design may win, one whose clean episodes were scored will do: a designer can get an idle team to work. */
  parents(): Evaluated[] {
    const scored = contenders(this.archive, this.run.settings);
    const eligible = scored.length > 0 ? scored : this.archive.filter(({ quality }) => quality !== null);
    return eligible.filter((one) => !this.retired.has(one));
  }

  retire(parent: Evaluated): void {
    this.retired.add(parent);
    if (this.parents().length === 0)
      this.run.emit({ type: "notice", text: "The designer has nothing more to try, so the search stops early." });
  }

  /** Has the adversary do its worst to a candidate, and archives it with its scores, unless it cannot win. */
  async enter(candidate: Candidate, parent?: Evaluated): Promise<void> {
    const { run, archive } = this;
    const { settings, emit } = run;
    const { id, generation } = candidate;
    if (this.tried.has(id))
      return emit({
        type: "proposal-failed",
        generation,
        parent: parent?.id ?? id,
        cause: `It repeats the design ${id}.`,
      });
    this.tried.add(id);
    emit({ type: "design-proposed", candidate });

    const bar = settings.schedule === "lean" && generation > 0 ? barFor(candidate, archive, settings) : undefined;
    const evaluation = await evaluate({ run, candidate, phase: "search" }, parent?.strongest ?? [], bar);
    if ("dropped" in evaluation) return emit({ type: "design-dropped", design: id, cause: evaluation.dropped });

    archive.push({ ...candidate, ...evaluation });
    const standing = { objective: objectiveOf(evaluation, settings.eta), leader: contenders(archive, settings)[0]?.id };
    emit({ type: "design-scored", design: id, phase: "search", scores: scoresOf(evaluation), ...standing });
    const latest = archive.slice(-MAX_UNSCORED_DESIGNS);
    if (latest.length === MAX_UNSCORED_DESIGNS && latest.every(({ noScore }) => noScore !== undefined)) {
      const message = `${MAX_UNSCORED_DESIGNS} designs in a row have no score. ${evaluation.noScore}`;
      throw new RunError("no-score", message, { hint: NO_SCORE_HINT });
    }
  }
}
