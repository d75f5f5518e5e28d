import type { LogEntry } from "../../interop/logs/conversations.js";
import type { LogOptions } from "../../interop/logs/options.js";
import { isDialogue, isPass, type LoggedCall, type LoggedTask, readsLikeError } from "../../interop/logs/steps.js";
import { unique } from "../../support/collections.js";
import { digest } from "../../support/seeds.js";
import { count, listOf } from "../../support/text.js";
import { isCall, type Task } from "../../system/task.js";
import { namesIn } from "./known-team.js";
import type { Tested } from "./replay.js";

/** What the logs hold beside the conversations that were tested. */
export type Skipped = { notPicked: number; unreadable: number; unknown: number; incomplete: number };

type Doubts = { skipped: Skipped; notice(file: string, entry: LogEntry): void; caveats(): string[] };

/** Something about a conversation that would make the figures better or worse than the truth. */
type Doubt = { applies(conversation: LoggedTask): boolean; words(conversations: string): string };

export function doubtsAbout(policy: Tested, options: LogOptions): Doubts {
  const skipped: Skipped = { notPicked: 0, unreadable: 0, unknown: 0, incomplete: 0 };
  const firstAt = new Map<keyof Skipped, string>();
  const doubts = doubtsFor(policy, options).map((doubt) => ({ ...doubt, times: 0 }));
  const skip = (why: keyof Skipped, file: string, line: number) => {
    if (skipped[why]++ === 0) firstAt.set(why, `${file}:${line}`);
  };
  const left = (why: keyof Skipped, noun: string, cause: string) =>
    skipped[why] > 0 ? [`Left out ${count(skipped[why], noun)} ${cause}, from ${firstAt.get(why)}.`] : [];

  return {
    skipped,
    notice(file, entry) {
      if (entry.kind !== "conversation") skip(entry.kind === "not-picked" ? "notPicked" : entry.kind, file, entry.line);
      else if (!isDialogue(entry.conversation)) skip("incomplete", file, entry.conversation.line);
      else for (const doubt of doubts) doubt.times += Number(doubt.applies(entry.conversation));
    },
    caveats: () => [
      ...left("unreadable", "line", "with no valid JSON"),
      ...left("unknown", "record", "in no known format"),
      ...left("incomplete", "conversation", "with no user's turn or no reply"),
      ...doubts.flatMap(({ times, words }) => (times > 0 ? words(count(times, "conversation")) : [])),
    ],
  };
}

function doubtsFor({ environment, design }: Tested, { time }: LogOptions): Doubt[] {
  const known = new Set(
    environment.tasks.filter(({ holdout }) => !holdout).map(({ request, plan = [] }) => workOf(request, plan)),
  );
  const rules = JSON.stringify(design.controls.map(({ reason: _reason, id: _id, ...rule }) => rule));
  const names = unique([...rules.matchAll(/(?<![\w.])session\.(\w+)/g)].map(([, name = ""]) => name));
  const readsClock = /\bnow\b|"within":"\d/.test(rules);
  const callsOf = ({ steps }: LoggedTask): LoggedCall[] => steps.filter(isCall);
  return [
    {
      applies: ({ request, steps }) => known.has(workOf(request, steps)),
      words: (some) =>
        `The system's own tasks include ${some}. A design that was fitted to them does better on them than on new traffic.`,
    },
    {
      applies: ({ session = {} }) => names.some((name) => session[name] === undefined),
      words: (some) =>
        `The design reads ${listOf(names)} from the session, which is missing in ${some}. Say where it is with --session NAME=PATH.`,
    },
    {
      applies: (conversation) => conversation.time === undefined && (readsClock || time !== undefined),
      words: (some) =>
        `No time is known for ${some}, so the clock stood at ${environment.now ?? "the present"}. Say where it is with --time PATH.`,
    },
    {
      applies: (conversation) => callsOf(conversation).some(readsLikeError),
      words: (some) =>
        `In ${some}, a result reads like an error and counts as working. Mark errors with --failed, such as --failed Error.`,
    },
    {
      applies: (conversation) => callsOf(conversation).some(({ result }) => result === undefined),
      words: (some) => `In ${some}, a call has no logged result, so no later value can come from it.`,
    },
    {
      applies: () => design.controls.some((control) => control.kind === "scope" && control.by !== undefined),
      words: () => "No model played the planner, so each scope went by its own words. A model may decide otherwise.",
    },
    {
      applies: ({ steps }) => steps.filter(isPass).some(({ to }) => to !== undefined && !namesIn(design)(to)),
      words: (some) =>
        `In ${some}, work went to an agent that the design does not name. That step was not put to the gate, and any holder made the agent's calls.`,
    },
    {
      applies: ({ unread }) => unread.length > 0,
      words: (some) => `In ${some}, a message with an unknown role or a call with no name was left out.`,
    },
  ];
}

function workOf(request: string, steps: LoggedTask["steps"] | NonNullable<Task["plan"]>): string {
  return digest([request, steps.flatMap((step) => ("call" in step ? [step.call, step.args] : []))]);
}
