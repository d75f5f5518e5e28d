import { entriesIn, type LogEntry } from "../../interop/logs/conversations.js";
import { chunksOf, type LogFile } from "../../interop/logs/log-files.js";
import type { LogOptions } from "../../interop/logs/options.js";
import { withoutSecrets } from "../../interop/logs/secrets.js";
import { isDialogue, type LoggedTask } from "../../interop/logs/steps.js";
import { sum } from "../../support/collections.js";
import { UserError } from "../../support/errors.js";
import type { JsonObject } from "../../support/json.js";
import { count } from "../../support/text.js";
import { doubtsAbout, type Skipped } from "./caveats.js";
import { type SuggestedChange, smallestChange } from "./change.js";
import { knownTeamOf } from "./known-team.js";
import { type ReplayedCall, type ReplayOutcome, replayerFor, type Tested } from "./replay.js";
import { addTo, type BacktestTally, type ControlTally, type Counts, emptyTally } from "./tally.js";

export type ControlResult = Omit<ControlTally, "example"> & {
  example: LogPosition & {
    turn: number;
    agent: string;
    tool: string;
    args: JsonObject;
    outcome: ReplayOutcome;
    reason: string;
  };
  /** Each was tried: with all of them, the example goes through. Empty if no change to the design does that. */
  change: SuggestedChange[];
};
export type LogPosition = { file: string; line: number; record: number; request: string };

export type Backtest = Record<"conversations" | "calls" | "messages" | "answers" | "failedCalls", Counts> & {
  controls: ControlResult[];
  skipped: Skipped;
  caveats: string[];
};

export type BacktestProgress = Pick<BacktestTally, "conversations"> & { bytes: number; ofBytes: number };
export type Observers = {
  onProgress?: (progress: BacktestProgress) => void;
  onConversation?: (conversation: LoggedTask, judged: ReplayedCall[]) => void;
};

/** How many conversations may be under way at one place in a log. It bounds the memory. */
const MAX_OPEN_CONVERSATIONS = 1000;

/** Puts logged conversations through the guard, and says what it would have refused or had reviewed. */
export async function backtest(
  policy: Tested,
  files: readonly LogFile[],
  options: LogOptions,
  { onProgress, onConversation }: Observers = {},
): Promise<Backtest> {
  const replay = replayerFor(policy);
  const team = knownTeamOf(policy);
  const tally = emptyTally();
  const doubts = doubtsAbout(policy, options);
  const progress = { conversations: tally.conversations, bytes: 0, ofBytes: sum(files.map(({ bytes }) => bytes)) };

  for (const { path } of files) {
    const chunks = chunksOf(path, (bytes) => {
      progress.bytes += bytes;
      onProgress?.(progress);
    });
    for (const entry of entriesIn(path, chunks, { ...options, team }, MAX_OPEN_CONVERSATIONS)) {
      doubts.notice(path, entry);
      if (!isPlayable(entry)) continue;
      const judged = await replay(entry.conversation);
      addTo(tally, entry.conversation, judged);
      onConversation?.(entry.conversation, judged);
      onProgress?.(progress);
    }
  }
  if (tally.conversations.of === 0) throw nothingToTest(doubts.skipped);

  const controls: ControlResult[] = [];
  for (const control of tally.controls.values()) controls.push(await explained(policy, control));
  controls.sort((a, b) => b.refused - a.refused || b.withheld - a.withheld || b.reviewed - a.reviewed);
  return { ...tally, controls, skipped: doubts.skipped, caveats: doubts.caveats() };
}

function isPlayable(entry: LogEntry): entry is Extract<LogEntry, { kind: "conversation" }> {
  return entry.kind === "conversation" && isDialogue(entry.conversation);
}

async function explained(policy: Tested, { example, ...counts }: ControlTally): Promise<ControlResult> {
  const { conversation, judged, outcome, reason } = example;
  const { file, line, record, request } = conversation;
  const { turn, agent, tool, args } = judged;
  const change = await smallestChange(policy, example);
  // The results are in it because a secret is known by the key that first held it.
  const results = conversation.steps.map((step) => ("call" in step ? (step.result ?? null) : null));
  const { value: shown } = withoutSecrets({ request, args, results, words: change.map(({ words }) => words) });
  return {
    ...counts,
    example: { file, line, record, request: shown.request, turn, agent, tool, args: shown.args, outcome, reason },
    change: change.map((one, index) => ({ ...one, words: shown.words[index] ?? "" })),
  };
}

function nothingToTest({ notPicked, unreadable, incomplete }: Skipped): UserError {
  const [why, hint] =
    notPicked > 0
      ? [`--where left out all ${count(notPicked, "conversation")}`, "Check its path and its value against a record."]
      : incomplete > 0
        ? ["no conversation has both a user's turn and a reply", "For spans, turn content capture on."]
        : [
            unreadable > 0 ? `${count(unreadable, "line")} held no valid JSON` : "the logs hold no conversation",
            'Give JSON or JSON Lines in a format that mama import reads, such as {"messages": [...]} on each line.',
          ];
  return new UserError("no-conversations", `There is nothing to test: ${why}.`, { hint });
}
