import { command } from "../../support/command.js";
import { count } from "../../support/text.js";
import { dollars } from "../format.js";
import type { RunView } from "../run-view.js";
import { clamp, dim, flow, type Line, paragraph, span, widthOf } from "./kit/line.js";
import { progressBar } from "./kit/progress-bar.js";
import { compact, duration } from "./kit/units.js";
import type { PageContext } from "./page.js";

/** How far a run is: in words, from 0 to 1, and in time where that can be told. */
export type Pace = { stage: string; share: number; leftMs?: number };

/** How far along a run is, what it has cost, who plays, and whether anything is failing. */
export function runStatusLines(context: PageContext, pace: Pace, players: Record<string, string>, now: number): Line[] {
  const { view, columns } = context;
  return [
    progressLine(context, pace, now),
    ...endingLines(context),
    ...flow(counters(view, columns < 110), columns),
    ...flow(playerItems(players), columns),
  ];
}

function progressLine({ view, status, columns }: PageContext, { stage, share, leftMs }: Pace, now: number): Line {
  const end = status === "running" ? now : (view.lastEventAt ?? now);
  const elapsed = duration(end - (view.start?.at ?? end));
  const left = leftMs === undefined ? [dim("time left unknown")] : [span(`about ${duration(leftMs)} left`)];
  const items: Line[] = [
    [span(stage, "strong")],
    [span(status === "finished" ? `took ${elapsed}` : elapsed)],
    ...(status === "running" ? [left] : []),
  ];
  const [words = []] = flow(items, Infinity);
  const width = clamp(columns - widthOf(words) - 2, 0, Math.floor(columns * 0.4));
  const tone = status === "finished" ? "good" : status === "running" ? "accent" : "bad";
  return width < 4 ? words : [...progressBar(share, width, tone), span("  "), ...words];
}

function endingLines({ view, status, folder, columns }: PageContext): Line[] {
  if (status === "running") return [];
  if (status === "finished") {
    const { caveats = [], confirmed = true, noResult } = view.result ?? {};
    return [
      ...(noResult === undefined ? [] : [[span(`No result. ${noResult}`, "bad")]]),
      ...(confirmed ? [] : paragraph("It ended early, so its figures are not confirmed.", columns, "warn")),
      ...(caveats.length > 0
        ? paragraph(`Read ${count(caveats.length, "caveat")} in the log: press 5.`, columns, "warn")
        : []),
    ];
  }
  return [
    [span(view.stopped ?? "Its process died before the run ended.", "bad")],
    ...paragraph(`Go on with: ${command(["mama", "resume", folder])}`, columns),
  ];
}

function counters({ episodes, unscored, retries, spent }: RunView, isNarrow: boolean): Line[] {
  const trouble = (amount: number, text: string) => [span(text, amount > 0 ? "warn" : "dim")];
  const { inputTokens, outputTokens } = spent;
  const tokens = isNarrow
    ? `${compact(inputTokens + outputTokens)} tokens`
    : `${compact(inputTokens)} tokens in, ${compact(outputTokens)} out`;
  return [
    [span(count(episodes.size, "episode"))],
    trouble(unscored, `${unscored} unscored`),
    trouble(retries, `${retries} ${retries === 1 ? "retry" : "retries"}`),
    [span(count(spent.calls, isNarrow ? "call" : "model call"))],
    spent.calls > 0 ? [span(tokens)] : [dim("0 tokens")],
    costOf(spent),
  ];
}

/** A price that is unknown is never shown as zero. */
function costOf({ calls, dollars: known, unpriced }: RunView["spent"]): Line {
  const amount = dollars(known);
  if (unpriced.size === 0) return [span(amount, calls > 0 ? "strong" : "dim")];
  return [span(known > 0 ? `${amount} + ${count(unpriced.size, "unpriced model")}` : "cost unknown", "warn")];
}

function playerItems(players: Record<string, string>): Line[] {
  const roles = Object.entries(players);
  const names = [...new Set(roles.map(([, name]) => name))];
  return names.map((name) => {
    const its =
      names.length === 1 ? "all players" : roles.flatMap(([role, who]) => (who === name ? role : [])).join(", ");
    return [dim(`${its}: `), span(name === "builtin" ? "built-in" : name)];
  });
}
