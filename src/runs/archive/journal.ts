import { existsSync } from "node:fs";
import type { BudgetEntry } from "../../models/budget.js";
import type { RecordedReply } from "../../models/recording.js";
import { type Log, openLog, readLog } from "./log.js";

/**
 * What a run has paid for. Everything else in a run follows from its inputs, its seed and these replies, so resuming
 * is playing again from the start with the replies that are already there.
 */
export type Journal = {
  replies: Map<string, RecordedReply>;
  books: BudgetEntry[];
  record(line: RecordedReply | BudgetEntry): void;
  /** For a replay: a call that was not recorded is an error, and nothing is sent. */
  isClosed?: boolean;
};

export const NO_JOURNAL: Journal = { replies: new Map(), books: [], record: () => {} };

/**
 * Failures are replayed, so that the run takes the same path. A resume tries two sorts again: those after the last
 * reply, which are most likely the outage that stopped it, and those of the confirmation, on which nothing else hangs.
 */
export function readJournal(file: string, purpose: "resume" | "replay"): Pick<Journal, "replies" | "books"> {
  const lines = (existsSync(file) ? readLog(file).records : []) as (RecordedReply | BudgetEntry)[];
  const lastReply = lines.findLastIndex(({ type }) => type === "reply");
  const stands = (sample: string, index: number) =>
    purpose === "replay" || (index < lastReply && !sample.startsWith("confirmation/"));
  const calls = lines.filter(
    (line, index): line is RecordedReply =>
      line.type === "reply" || (line.type === "failure" && stands(line.sample, index)),
  );
  return {
    replies: new Map(calls.map((call) => [call.key, call])),
    books: lines.filter((line) => line.type === "sent" || line.type === "settled"),
  };
}

/** Creates its file with the first line, so that a run with no model leaves none. */
export function appendingTo(file: string): { record: Journal["record"]; close(): void } {
  let log: Log<RecordedReply | BudgetEntry> | undefined;
  return {
    record(line) {
      log ??= openLog(file);
      log.append(line);
    },
    close: () => log?.close(),
  };
}
