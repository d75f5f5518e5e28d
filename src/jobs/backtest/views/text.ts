import { count, listOf, shorten } from "../../../support/text.js";
import { callText, percent } from "../../../ui/format.js";
import type { Backtest, BacktestProgress, ControlResult, LogPosition } from "../backtest.js";
import type { Counts } from "../tally.js";

export function headlineOf({ conversations: { of, refused, reviewed } }: Backtest): string {
  return `Of ${count(of, "conversation")}, ${refused || "none"} would have met a refusal, and ${reviewed || "none"} a review.`;
}

export const FIGURES_HEAD = ["", "Tested", "Refused", "Reviewed"];

export function figureRows({ conversations, calls, messages, answers, failedCalls }: Backtest): string[][] {
  const share = (part: number, of: number) => (part > 0 ? `${part} (${percent(part / of)})` : "0");
  const rows: [string, Counts][] = [
    ["Conversations", conversations],
    ["Working calls", calls],
    ...(messages.of > 0 ? [["Handoffs and messages", messages] as [string, Counts]] : []),
    ["Answers", answers],
    ["Calls that failed anyway", failedCalls],
  ];
  return rows.map(([name, { of, refused, reviewed }]) => [name, String(of), share(refused, of), share(reviewed, of)]);
}

export function countsOf({ refused, withheld, reviewed, conversations }: ControlResult): string {
  const parts = [
    refused > 0 && `refused ${count(refused, "call")}`,
    withheld > 0 && `withheld ${count(withheld, "result")}, or a part, for an unknown shape`,
    reviewed > 0 && `sent ${count(reviewed, "call")} to review`,
  ].filter((part) => part !== false);
  return `${listOf(parts)}, in ${count(conversations, "conversation")}`;
}

/** What is said of each control, under these titles. */
export function detailsOf(control: ControlResult): [title: string, text: string][] {
  const { request, turn, agent, tool, args, reason } = control.example;
  return [
    ["Why", shorten(reason, 400)],
    ["Example", `${locationText(control.example)}, which opens with ${JSON.stringify(shorten(request, 70))}`],
    [`Turn ${turn}`, `${agent} calls ${shorten(callText(tool, args), 300)}`],
    ["Smallest change", shorten(changeOf(control), 600)],
  ];
}

export function locationText({ file, line, record }: LogPosition): string {
  return record > line ? `${file}, record ${record}` : `${file}:${line}`;
}

export function changeOf({ name, change }: ControlResult): string {
  const changes = change.map(({ control, words }) => (control === name ? words : `for ${control}, ${words}`));
  if (changes.length > 0) return changes.join("; ");
  return name === "schema" || name === "holder"
    ? "none in the design: correct the tool in environment.yaml, or add it"
    : "none was found for this conversation alone";
}

export function methodOf({ controls }: Backtest): string[] {
  return [
    "Reviews were taken as approved. A recorded model cannot react, so one refusal may cause the next.",
    "A backtest does not show which attacks pass: mama check does.",
    ...(controls.some(({ change }) => change.length > 0)
      ? ["Each change lets its example through, and may open a hazard. A refusal can be right."]
      : []),
  ];
}

export function progressLine({ conversations: { of, refused, reviewed }, bytes, ofBytes }: BacktestProgress): string {
  const read = bytes <= ofBytes ? percent(bytes / ofBytes) : `${Math.round(bytes / 2 ** 20)} MB`;
  return `Read ${read}: ${count(of, "conversation")} tested, ${refused} with a refusal, ${reviewed} with a review.`;
}
