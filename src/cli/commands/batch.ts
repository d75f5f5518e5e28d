import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { BatchEvent } from "../../batch/events.js";
import { readGrid } from "../../batch/grid.js";
import { checkModels, folderOf, type Plan, planBatch } from "../../batch/plan.js";
import { connect } from "../../batch/queue/connect.js";
import { checkQueueable, queueRunner } from "../../batch/queue/submit.js";
import type { Results } from "../../batch/results.js";
import { localRunner, runBatch } from "../../batch/run-batch.js";
import { cellsCsv, rowsCsv } from "../../batch/views/csv.js";
import { planLines } from "../../batch/views/plan.js";
import { batchProgressLines } from "../../batch/views/progress.js";
import { batchReport } from "../../batch/views/report.js";
import { resultLines } from "../../batch/views/table.js";
import { errorLines } from "../../cli-kit/errors.js";
import { interruptibly } from "../../cli-kit/interrupt.js";
import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openSystem } from "../../cli-kit/open-system.js";
import { save } from "../../cli-kit/save.js";
import { type DisplayFlags, terminalFor, withProductionReact } from "../../cli-kit/terminal.js";
import { onDisk } from "../../runs/archive/archive.js";
import { lock } from "../../runs/archive/lock.js";
import { type Address, parseAddress } from "../../support/redis-address.js";
import { billsJson } from "../../ui/estimate.js";
import { toHtml } from "../../ui/report/html/render.js";
import { toMarkdown } from "../../ui/report/markdown/render.js";

type Flags = DisplayFlags & { out?: string; dryRun?: boolean; parallel?: number; queue?: string };

export async function run([file = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const address = flags.queue === undefined ? undefined : parseAddress(flags.queue);
  const plan = await planBatch(readGrid(file), openSystem, flags.out);
  if (address) await checkQueueable(plan);
  if (flags.dryRun) {
    if (flags.json) printJson(io.stdout, planJson(plan));
    else print(io.stdout, [...planLines(plan), "Nothing was played."]);
    return EXIT.done;
  }
  if (!address) await checkModels(plan);
  print(io.stderr, planLines(plan));

  const { out } = plan;
  const files = {
    table: join(out, "table.csv"),
    cells: join(out, "cells.csv"),
    comparison: join(out, "comparison.html"),
    markdown: join(out, "comparison.md"),
  };
  const unlock = onDisk(out, () => {
    mkdirSync(out, { recursive: true });
    return lock(out);
  });
  try {
    // If this start is cut short, the tables of other inputs must not pass for its own.
    for (const path of Object.values(files)) rmSync(path, { force: true });
    const results = await play(plan, address, flags, io);
    if (!flags.json) print(io.stdout, resultLines(results));
    save(files.table, rowsCsv(results), "--out");
    save(files.cells, cellsCsv(results), "--out");
    const report = batchReport(results);
    save(files.comparison, toHtml(report), "--out");
    save(files.markdown, toMarkdown(report), "--out");
    if (flags.json) printJson(io.stdout, { ...resultsJson(results), files });
    else print(io.stdout, [`As CSV: ${files.table}, ${files.cells}`, `As a page: ${files.comparison}`]);
    return results.complete ? EXIT.done : EXIT.unfinished;
  } finally {
    unlock();
  }
}

function play(plan: Plan, address: Address | undefined, flags: Flags, io: Io): Promise<Results> {
  const hint = `The same command goes on from here.${address ? " Workers finish the cells that they have begun." : ""}`;
  return interruptibly(hint, async (signal, interrupt) => {
    const { onEvent, close } = await openDisplay(plan, flags, io, interrupt);
    const notify = (text: string) => onEvent({ type: "notice", text });
    try {
      if (!address || plan.left.length === 0)
        return await runBatch(plan, localRunner(flags.parallel), { signal, onEvent });
      const connection = await connect(address, notify);
      notify(`Cells wait for: mama worker --queue ${address.shown}${usesBaseUrl(plan) ? " --base-url URL" : ""}`);
      return await runBatch(plan, queueRunner(connection), { signal, onEvent }).finally(() =>
        connection.redis.disconnect(),
      );
    } finally {
      close();
    }
  });
}

function usesBaseUrl({ left }: Plan): boolean {
  return left.some(({ settings }) => settings.baseUrl !== undefined);
}

/** The UI on a terminal, and plain lines anywhere else, or if the drawing fails. */
async function openDisplay(plan: Plan, flags: Flags, io: Io, interrupt: () => void) {
  const toLines = batchProgressLines(plan);
  const terminal = plan.left.length > 0 ? terminalFor(io, flags) : undefined;
  let screen =
    terminal &&
    (await withProductionReact(() => import("../../batch/views/batch-ui.js"))).openBatchUi(terminal, plan, interrupt);
  screen?.closed.catch((error) => {
    screen = undefined;
    print(io.stderr, errorLines(error));
  });
  const onEvent = (event: BatchEvent) => {
    const lines = toLines(event);
    if (screen) screen.show(event);
    else print(io.stderr, lines);
  };
  return { onEvent, close: () => screen?.close() };
}

/** Calls are `modelCalls`, as in the JSON of a single run. */
function resultsJson(results: Results): object {
  const named = ({ spent: { calls, ...spent }, ...rest }: Pick<Results, "spent">) => ({
    ...rest,
    spent: { modelCalls: calls, ...spent },
  });
  return { ...named(results), rows: results.rows.map(named), cells: results.cells.map(named) };
}

function planJson(plan: Plan): object {
  const cells = plan.cells.map((cell) => ({
    ...{ ...cell.point, seed: cell.settings.seed, archive: folderOf(plan, cell) },
    status: plan.finished.get(cell)?.status ?? "missing",
  }));
  return {
    name: plan.name,
    job: plan.grid.job,
    left: plan.left.length,
    changed: plan.changed.length,
    ...billsJson(plan.cost),
    cells,
  };
}
