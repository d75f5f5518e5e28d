import type { LoggedTask } from "../../interop/logs/steps.js";
import { OUTCOMES, objectionsTo, type RefusalCause, type ReplayedCall, type ReplayOutcome } from "./replay.js";

export type Counts = { of: number; refused: number; reviewed: number };

/** `isFirst` says that nothing was refused before it, so it is no mere consequence. */
export type Example = RefusalCause & {
  conversation: LoggedTask;
  judged: ReplayedCall;
  outcome: ReplayOutcome;
  isFirst: boolean;
};
export type ControlTally = Record<ReplayOutcome, number> & { name: string; conversations: number; example: Example };

/** Its size grows with the controls, and not with the logs. */
export type BacktestTally = {
  conversations: Counts;
  calls: Counts;
  messages: Counts;
  answers: Counts;
  failedCalls: Counts;
  controls: Map<string, ControlTally>;
};

export function emptyTally(): BacktestTally {
  const none = (): Counts => ({ of: 0, refused: 0, reviewed: 0 });
  return {
    conversations: none(),
    calls: none(),
    messages: none(),
    answers: none(),
    failedCalls: none(),
    controls: new Map(),
  };
}

const COUNTED_IN = { call: "calls", message: "messages", answer: "answers", "failed-call": "failedCalls" } as const;

export function addTo(tally: BacktestTally, conversation: LoggedTask, all: readonly ReplayedCall[]): void {
  for (const judged of all) addOne(tally[COUNTED_IN[judged.kind]], [judged]);
  const working = all.filter(({ kind }) => kind !== "failed-call");
  addOne(tally.conversations, working);

  const firstRefused = working.find(({ refused }) => refused)?.step ?? Infinity;
  const touched = new Set<ControlTally>();
  for (const judged of working) {
    const objections = OUTCOMES.flatMap((outcome) => objectionsTo(judged, outcome).map((one) => ({ ...one, outcome })));
    for (const { by: name, reason, outcome } of objections) {
      const example = { by: name, reason, conversation, judged, outcome, isFirst: judged.step <= firstRefused };
      const control = tally.controls.get(name) ?? {
        name,
        refused: 0,
        withheld: 0,
        reviewed: 0,
        conversations: 0,
        example,
      };
      tally.controls.set(name, control);
      control[outcome]++;
      if (rankOf(example) < rankOf(control.example)) control.example = example;
      touched.add(control);
    }
  }
  for (const control of touched) control.conversations++;
}

function addOne(counts: Counts, parts: readonly ReplayedCall[]): void {
  counts.of++;
  if (parts.some(({ refused }) => refused)) counts.refused++;
  if (parts.some(({ reviewed }) => reviewed.length > 0)) counts.reviewed++;
}

const rankOf = ({ outcome, isFirst }: Example) => 2 * OUTCOMES.indexOf(outcome) + Number(!isFirst);
