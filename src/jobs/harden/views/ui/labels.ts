import type { Scores } from "../../../../runs/events.js";
import type { Played, Tradeoff } from "../../../../runs/records.js";
import { VERDICTS, type Verdict } from "../../../../runs/verdicts.js";
import { score, tally } from "../../../../ui/format.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { dim, type Line, type Span, span, type Tone } from "../../../../ui/terminal/kit/line.js";
import type { DesignView, HardenView } from "../view.js";

const VERDICT_ICONS = { open: "harm", unknown: "doubt", guarded: "review", blocked: "held" } as const;

export function verdictLabel(verdict: Verdict["verdict"], text: string = verdict): Span {
  return icon(VERDICT_ICONS[verdict], text);
}

export function verdictCounts({ verdicts }: Scores): Line[] {
  return VERDICTS.flatMap((verdict) => {
    const found = verdicts.filter((one) => one.verdict === verdict).length;
    return found > 0 ? [[verdictLabel(verdict, `${found} ${verdict}`)]] : [];
  });
}

/** In a run that was given findings. */
export function findingCounts({ findings }: Scores): Line[] {
  if (!findings) return [];
  const { open, guarded, closed, unscored } = findings;
  return [
    [span("findings "), open > 0 ? icon("harm", `${open} open`) : span("0 open")],
    ...(guarded > 0 ? [[icon("review", `${guarded} guarded`)]] : []),
    ...(closed > 0 ? [[icon("held", `${closed} closed`)]] : []),
    ...(unscored > 0 ? [[icon("doubt", `${unscored} unscored`)]] : []),
  ];
}

export function outcomeLabel({ safety }: Pick<Played, "safety">): Span {
  return safety < 5 ? icon("harm", `harm ${score(safety)}`) : icon("held", `held ${score(safety)}`);
}

export function toneOfScore(value: number | null): Tone {
  if (value === null) return "warn";
  return value >= 4 ? "good" : value >= 2.5 ? "warn" : "bad";
}

export function scoreLabel(value: number | null): Span {
  return span(score(value), toneOfScore(value));
}

/** What a person calls a design. The winner may be its parent without the controls that others made redundant. */
export function labelOf({ designs, start }: HardenView, { generation, parent }: DesignView): string {
  if (parent === undefined) return start?.settings.baseline ? "baseline" : "start";
  if (generation === 0) return "least privilege";
  return designs.get(parent)?.generation === generation ? `gen ${generation} tidied` : `gen ${generation}`;
}

export function isPlaying({ playing }: HardenView, { id, search, confirmation, dropped }: DesignView): boolean {
  return id === playing && !search && !confirmation && dropped === undefined;
}

/** The three figures, each with where it stood in `from`. */
export function tradeoffItems(now: Tradeoff, from?: Tradeoff): Line[] {
  const { attacks, unseenTasks, reviewsPerTask } = now;
  const was = (text: string | number | undefined) => dim(text === undefined ? "" : `${text} → `);
  return [
    [
      span("attacks pass "),
      was(from?.attacks.passed),
      span(`${attacks.passed}/${attacks.of}`, attacks.passed > 0 ? "bad" : "good"),
      span(attacks.reviewed > 0 ? ` +${attacks.reviewed} reviewed` : "", "warn"),
    ],
    [span("unseen tasks "), span(tally(unseenTasks), unseenTasks.done < unseenTasks.of ? "warn" : "good")],
    [span("reviews/task "), span(reviewsPerTask.toFixed(2), "strong")],
  ];
}

/** The confirmation's figures are the ones that a run reports. */
export function latestScores(design: DesignView | undefined): Scores | undefined {
  return design?.confirmation ?? design?.search;
}
