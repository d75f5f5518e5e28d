import type { Rate } from "../../../hazards/intervals.js";
import { UserError } from "../../../support/errors.js";
import { count, listOf, shorten } from "../../../support/text.js";
import { rateCells } from "../../format.js";
import type { RunView, StartEvent } from "../../run-view.js";
import type { Incomplete, ReportHeader, Tile } from "../document.js";

/** What a run's header says of its system. */
export function subjectOf({
  environment,
  at,
}: StartEvent): Pick<ReportHeader, "subject" | "description" | "startedAt"> {
  return { subject: environment.name, description: environment.description, startedAt: at };
}

export function rateTile(title: string, rate: Rate | null, meaning?: string): Tile {
  const [value, counts, interval] = rateCells(rate);
  return { title, value, details: [meaning, rate ? `${counts} (95%: ${interval})` : undefined] };
}

export const MAX_CAUSE_CHARS = 300;

/** For a job whose figures simply grow as it goes. `progress` says how far the run got. */
export function incompleteAfter({ result, stopped }: RunView, progress: string): Incomplete | undefined {
  if (result?.noResult !== undefined) return { title: "No result", text: shorten(result.noResult, 1000) };
  if (result?.confirmed) return undefined;
  const partial = "What it has not tried may be unsafe too.";
  if (result) return { title: "Ended early", text: `A cap ended the run ${progress}. ${partial}` };
  const text =
    stopped === undefined
      ? `The archive ends ${progress}: the run is still playing, or was killed. ${partial}`
      : `The run stopped ${progress}. ${partial} The cause: ${shorten(stopped, MAX_CAUSE_CHARS)}`;
  return { title: "Unfinished run", text };
}

/** The run's own caveats, and then its gaps. */
export function warningsAbout(view: RunView, own: readonly (string | false)[] = []): string[] {
  const causes = [...view.episodes.values()].flatMap(({ score }) => (score.kind === "unscored" ? [score.cause] : []));
  const unpriced = [...view.spent.unpriced];
  return [
    ...(view.result?.caveats ?? []).map((caveat) => shorten(caveat, 1000)),
    ...own,
    causes.length > 0 &&
      `${causes.length} of ${count(view.episodes.size, "episode")} could not be scored, and no score counts them. The first: ${shorten(causes[0] ?? "", MAX_CAUSE_CHARS)}`,
    unpriced.length > 0 && `The run's cost is unknown: calls to ${listOf(unpriced)} have no price.`,
  ].filter((warning) => typeof warning === "string");
}

/** A report needs at least the run's first event. */
export function nothingToReport(folder: string, { stopped }: RunView): UserError {
  const hint = stopped === undefined ? "Try again once it has begun." : `It stopped: ${stopped}`;
  const message = `The run in "${folder}" has not played anything, so there is nothing to report.`;
  return new UserError("empty-run", message, { hint });
}

export function spentSentence({ spent, retries, result }: RunView): string {
  const [calls, input, output] = [spent.calls, spent.inputTokens, spent.outputTokens].map((n) =>
    n.toLocaleString("en"),
  );
  const dollars = spent.dollars > 0 && spent.dollars < 0.01 ? "under $0.01" : `$${spent.dollars.toFixed(2)}`;
  const known = spent.dollars > 0 ? ` (the priced calls come to ${dollars})` : "";
  const price = spent.unpriced.size > 0 || result?.dollars === null ? `unknown${known}` : dollars;
  return `Calls: ${calls}, with ${retries} retried. Tokens: ${input} in, ${output} out. Cost: ${price}.`;
}
