import { describeChange } from "../../../policy/describe-change.js";
import {
  BLANK,
  clamp,
  clip,
  dim,
  flow,
  heading,
  type Line,
  pad,
  paragraph,
  type Size,
  span,
  spread,
  type Tone,
} from "../../../ui/terminal/kit/line.js";
import { columnsOf } from "../../../ui/terminal/kit/measure.js";
import { TRADEOFF_HEAD, tradeoffCells } from "../../harden/views/tradeoff.js";
import { tradeoffItems } from "../../harden/views/ui/labels.js";
import type { Decided } from "../decide.js";
import type { Measures } from "../figures.js";
import type { ChangeReview, ReviewMeasurer } from "../review.js";
import { EDITOR_KEYS, type Editor, KEYS, type ReviewState } from "./key-handling.js";
import { stateOf, warningsOn } from "./summary.js";

/** `yours` is absent while the latest decision is being measured. */
export type ReviewScreen = {
  review: ChangeReview;
  measurer: ReviewMeasurer;
  state: ReviewState;
  yours?: Measures;
  file: string;
};

const STATES: Record<Decided["state"], [glyph: string, tone: Tone]> = {
  undecided: ["·", "dim"],
  kept: ["✓", "good"],
  edited: ["~", "accent"],
  rejected: ["✗", "bad"],
  dropped: ["⊘", "warn"],
};

/** The whole screen, exactly `rows` lines: the figures, the changes, and the selected one in full. */
export function screenLines(screen: ReviewScreen, { columns, rows }: Size): Line[] {
  const { review, state } = screen;
  const { changes } = state.outcome;
  const decided = changes.filter((one) => one.state !== "undecided").length;
  const title = spread(
    [span("mama review  ", "accent"), span(review.environment.name, "strong"), dim(`  saves to ${screen.file}`)],
    [dim(`${decided}/${changes.length} decided`)],
    columns,
  );
  const top = [title, ...figureLines(screen, { columns, rows })];
  const room = Math.max(0, rows - top.length - 1);
  const detail = detailLines(screen, columns);
  const isUrgent = state.editor !== undefined || state.message !== undefined;
  const detailRows = Math.min(
    Math.max(0, room - 1),
    Math.max(Math.min(7, Math.floor(room / 3)), isUrgent ? detail.length : 0),
  );
  const listRows = room - detailRows;
  const from = clamp(state.selected - Math.floor(listRows / 2), 0, Math.max(0, changes.length - listRows));
  const list = changes.slice(from, from + listRows).map((one) => changeLine(one, one.number === state.selected + 1));
  const keys = (state.editor ? EDITOR_KEYS : KEYS).map(([key, word]) => [span(key, "accent"), dim(` ${word}`)]);
  const [footer = BLANK] = flow(keys, columns, span("  "));
  const filled = (lines: readonly Line[], height: number) =>
    Array.from({ length: height }, (_, row) => lines[row] ?? BLANK);
  return [...top, ...filled(list, listRows), ...filled(clip(detail, detailRows), detailRows), footer];
}

function figureLines({ measurer, yours }: ReviewScreen, { columns, rows }: Size): Line[] {
  const measuring = [dim("measuring…")];
  if (columns < 70 || rows < 18) {
    const lines = flow(tradeoffItems(yours ?? measurer.run), columns);
    return yours ? lines : lines.map((_, row) => (row === 0 ? measuring : BLANK));
  }
  const [start, run, own] = [tradeoffCells(measurer.start), tradeoffCells(measurer.run), yours && tradeoffCells(yours)];
  const costs = ({ attacks, unseenTasks, reviewsPerTask }: Measures) => [
    attacks.harm,
    -unseenTasks.done,
    reviewsPerTask,
  ];
  const cell = (row: number): Line => {
    if (!yours || !own) return measuring;
    const change = (costs(yours)[row] ?? 0) - (costs(measurer.run)[row] ?? 0);
    const remark = change === 0 ? [] : [change > 0 ? span(" worse", "bad") : span(" better", "good")];
    return [span(own[row] ?? "", "strong"), ...remark];
  };
  const widths = [start, run].map((cells) => Math.max(9, ...cells.map(({ length }) => length)) + 2);
  const row = (name: Line, ...cells: Line[]) => [
    ...pad(name, 19),
    ...cells.flatMap((one, at) => (widths[at] ? pad(one, widths[at]) : one)),
  ];
  const warnings = yours ? warningsOn(measurer, yours) : [];
  return [
    heading("The three figures", columns, [dim("measured by built-in players")]),
    row(BLANK, [dim("start")], [dim("the run's")], [dim("yours")]),
    ...TRADEOFF_HEAD.map((title, at) => row([span(title)], [dim(start[at] ?? "")], [span(run[at] ?? "")], cell(at))),
    // One row at least, so that the list does not jump with each decision.
    ...(warnings.length > 0 ? warnings.map((text) => [span(text, "warn")]) : [BLANK]),
    heading("Changes", columns),
  ];
}

function changeLine(change: Decided, isSelected: boolean): Line {
  const [glyph, tone] = STATES[change.state];
  const isGone = change.state === "rejected" || change.state === "dropped";
  return [
    span(isSelected ? "❯" : " ", "accent"),
    dim(`${String(change.number).padStart(3)} `),
    span(`${glyph} ${change.state === "undecided" ? "" : stateOf(change)}`.padEnd(11), tone),
    span(" "),
    span(describeChange(change.patch), isSelected ? "strong" : isGone ? "dim" : "plain"),
  ];
}

function detailLines(
  { state: { outcome, selected, editor, message, decisions } }: ReviewScreen,
  columns: number,
): Line[] {
  const { number, key, name, patch, cause } = outcome.changes[selected] as Decided;
  const field = (title: string, text: string | undefined, tone?: Tone) =>
    text ? paragraph(text, columns, tone, [dim(title.padEnd(9))]) : [];
  const top = heading(
    `${editor ? "Edit change" : "Change"} ${number}`,
    columns,
    patch.op === "add-control" ? [dim(name)] : [],
  );
  const said = message ? paragraph(message.text, columns, message.tone) : [];
  if (editor) return [top, ...editorLines(editor, columns), ...said];
  return [
    top,
    ...said,
    ...field("dropped", cause, "warn"),
    ...field("draft", decisions[key]?.draft && "An edit was left unfinished. e goes on with it.", "warn"),
    ...field("does", describeChange(patch)),
    ...field("answers", patch.answers),
    ...field("because", patch.reason),
    ...field("says", "instructions" in patch ? patch.instructions : undefined),
  ];
}

const MAX_EDITOR_ROWS = 6;

/** The rows around the cursor. They break anywhere, so that no space that was typed is hidden. */
function editorLines({ chars, at }: Editor, columns: number): Line[] {
  const rows = [{ from: 0, width: 0, chars: [] as string[] }];
  for (const [index, char] of [...chars, " "].entries()) {
    if ((rows.at(-1)?.width ?? 0) + columnsOf(char) >= columns) rows.push({ from: index, width: 0, chars: [] });
    const row = rows.at(-1) as (typeof rows)[number];
    row.chars.push(char);
    row.width += columnsOf(char);
  }
  const current = rows.findLastIndex(({ from }) => from <= at);
  const first = Math.max(0, current + 1 - MAX_EDITOR_ROWS);
  return rows.slice(first, first + MAX_EDITOR_ROWS).map(({ from, chars: its }, index) => {
    if (first + index !== current) return [span(its.join(""))];
    const cut = at - from;
    return [span(its.slice(0, cut).join("")), span(its[cut] ?? " ", "current"), span(its.slice(cut + 1).join(""))];
  });
}
