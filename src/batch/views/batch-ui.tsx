import { sum } from "../../support/collections.js";
import { count } from "../../support/text.js";
import { dollars } from "../../ui/format.js";
import { BLANK, block, clip, dim, flow, type Line, type Size, span, spread } from "../../ui/terminal/kit/line.js";
import { Lines } from "../../ui/terminal/kit/lines.js";
import { type MountedUi, mount, type Terminal } from "../../ui/terminal/kit/mount.js";
import { progressBar } from "../../ui/terminal/kit/progress-bar.js";
import { duration } from "../../ui/terminal/kit/units.js";
import type { GridCell } from "../cells.js";
import { totalDollars } from "../cost.js";
import type { BatchEvent, BatchProgress } from "../events.js";
import type { CellOutcome } from "../outcome.js";
import type { Plan } from "../plan.js";
import { nameOf, outcomeText, stageText, workText } from "./text.js";

type BatchView = {
  playing: Map<GridCell, BatchProgress>;
  ended: Map<GridCell, CellOutcome>;
  notice?: string;
  startedAt: number;
};

/** Shows a batch on the whole terminal. `interrupt` is called for q and Ctrl-C. */
export function openBatchUi(
  terminal: Terminal,
  plan: Plan,
  interrupt: () => void,
): MountedUi & { show(event: BatchEvent): void } {
  const view: BatchView = { playing: new Map(), ended: new Map(plan.finished), startedAt: Date.now() };
  const screen = mount(terminal, {
    draw: (size) => <Lines lines={frameOf(plan, view, size)} {...size} />,
    onKey(key) {
      if (key !== "q" && key !== "Ctrl-C") return;
      screen.close();
      interrupt();
    },
    tick: () => true,
  });
  function show(event: BatchEvent): void {
    if (event.type === "notice") view.notice = event.text;
    else if (event.type === "cell-progressed") view.playing.set(event.cell, event.progress);
    else {
      view.playing.delete(event.cell);
      view.ended.set(event.cell, event.outcome);
    }
  }
  return { ...screen, show };
}

function frameOf(plan: Plan, view: BatchView, { columns, rows }: Size): Line[] {
  const newest = [...view.ended].reverse();
  const gaps = newest
    .filter(([, { status }]) => status !== "done")
    .flatMap(([cell, outcome]): Line[] => [
      [span("✗ ", "bad"), span(nameOf(cell))],
      [dim(`  ${outcomeText(cell.job, outcome)}`)],
    ]);
  const done = newest
    .filter(([, { status }]) => status === "done")
    .slice(0, rows)
    .map(([cell, outcome]) => spread([dim("✓ "), span(nameOf(cell))], [span(outcomeText(cell.job, outcome))], columns));
  const playing = [...view.playing].flatMap(([cell, progress]): Line[] => [
    [span("▸ ", "accent"), span(nameOf(cell))],
    [dim(`  ${stageText(progress)}, ${workText(progress)}`), dim(progress.worker ? `, on ${progress.worker}` : "")],
  ]);
  const head = headOf(plan, view, columns);
  const share = Math.max(2, Math.floor((rows - head.length) / 3) - 2);
  const body = [
    ...head,
    ...block("Playing", clip(playing, share), columns),
    ...block("No figures", clip(gaps, share), columns),
    ...block("Done, newest first", done, columns),
  ];
  const footer = [span("q", "accent"), dim(" stops; the same command goes on")];
  return [...Array.from({ length: rows - 1 }, (_, row) => body[row] ?? BLANK), footer];
}

function headOf({ name, cells }: Plan, { playing, ended, notice, startedAt }: BatchView, columns: number): Line[] {
  const outcomes = [...ended.values()];
  const done = outcomes.filter(({ status }) => status === "done").length;
  const spent = outcomes.map((outcome) => outcome.spent);
  const calls = sum([...spent, ...playing.values()].map((one) => one.calls));
  const facts: Line[] = [
    [span(`${done}/${cells.length} done`, "strong")],
    ...(ended.size > done ? [[span(`${ended.size - done} with no figures`, "bad")]] : []),
    [span(`${playing.size} playing`)],
    [span(`${cells.length - ended.size - playing.size} waiting`)],
    ...(calls > 0
      ? [[span(count(calls, "model call"))], [span(`ended cells cost ${dollars(totalDollars(spent))}`)]]
      : []),
  ];
  return [
    spread([span("mama batch ", "accent"), span(name, "strong")], [dim(duration(Date.now() - startedAt))], columns),
    progressBar(ended.size / cells.length, columns),
    ...flow(facts, columns),
    ...(notice === undefined ? [] : [[span(notice, "warn")]]),
  ];
}
