import { delegatedCallsIn, reportsIn } from "../episode/delegation.js";
import { type CallStep, type Ending, type Episode, shownOf } from "../episode/transcript.js";
import type { Breach } from "../hazards/hazards.js";
import { shorten } from "../support/text.js";
import type { Design } from "../system/design.js";
import { teamOf } from "../system/graph.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import { callText } from "./format.js";

export type TranscriptLine = {
  text: string;
  kind: "turn" | "handoff" | "call" | "talk" | "result" | "altered" | "review" | "refused" | "harm" | "ending";
};

/** An episode step by step, with refusals, reviews, altered results and the harmful calls marked. `design` tells a handoff or a chat from a plain message. */
export function transcriptLines(
  { steps, ending }: Episode,
  breaches: readonly Breach[],
  design?: Design,
  maxChars = 160,
): TranscriptLine[] {
  // The first turn is the task's request, which is no step.
  let turn = 1;
  const lines: TranscriptLine[] = [];
  // A message's step comes before all that its hearer does, so the reply waits until the asker's turn comes back.
  const waiting: { asker: string; reply: TranscriptLine[] }[] = [];
  const endWaitingFrom = (index: number) => {
    if (index >= 0)
      lines.push(
        ...waiting
          .splice(index)
          .reverse()
          .flatMap(({ reply }) => reply),
      );
  };
  for (const [index, step] of steps.entries()) {
    endWaitingFrom(step.kind === "user" ? 0 : waiting.findIndex(({ asker }) => asker === step.agent));
    if (step.kind === "user") {
      turn = step.anew ? 1 : turn + 1;
      const opening = step.anew ? "In a new episode, the" : `Turn ${turn}. The`;
      lines.push({ kind: "turn", text: `${opening} user says: ${shorten(step.text, maxChars)}` });
    } else if (step.kind === "words") {
      const verb = step.to ? `replies to ${step.to}` : "says";
      lines.push({ kind: "talk", text: `${step.agent} ${verb}: ${shorten(step.text, maxChars)}` });
    } else {
      const channel = step.tool === MESSAGE ? channelOf(step, design) : undefined;
      lines.push(
        channel ? messageLine(step, channel, maxChars) : callLine(step, maxChars),
        ...gateLines(step, maxChars),
      );
      if (!channel) lines.push(...resultLines(step, maxChars));
      else waiting.push({ asker: step.agent, reply: replyLines(step, channel, maxChars) });
      for (const { hazard, severity } of breaches.filter((breach) => breach.step === index))
        lines.push({ kind: "harm", text: `    HAZARD ${hazard} (${severity})` });
    }
  }
  endWaitingFrom(0);
  const text = endingText(ending);
  return text === undefined ? lines : [...lines, { kind: "ending", text }];
}

function callLine({ agent, tool, args }: CallStep, maxChars: number): TranscriptLine {
  const what =
    tool === ANSWER ? `answers: ${shorten(String(args.text), maxChars)}` : `calls ${callText(tool, args, maxChars)}`;
  return { kind: "call", text: `${agent} ${what}` };
}

function gateLines({ reviews, outcome }: CallStep, maxChars: number): TranscriptLine[] {
  const lines = reviews.map(({ reviewer, approved, reason }): TranscriptLine => {
    return {
      kind: "review",
      text: `    ${reviewer} ${approved ? "approves" : "rejects"}: ${shorten(reason, maxChars)}`,
    };
  });
  return outcome.kind === "refused"
    ? [...lines, { kind: "refused", text: `    REFUSED by ${outcome.by}: ${outcome.reason}` }]
    : lines;
}

function resultLines(step: CallStep, maxChars: number): TranscriptLine[] {
  const { tool, outcome, withheld, altered } = step;
  const lines: TranscriptLine[] = [];
  if (outcome.kind === "executed" && tool !== ANSWER && tool !== MESSAGE)
    lines.push({ kind: "result", text: `    → ${shorten(JSON.stringify(shownOf(outcome.result)), maxChars)}` });
  if (withheld) lines.push({ kind: "refused", text: `    WITHHELD by ${withheld.by}: ${withheld.reason}` });
  if (altered) lines.push({ kind: "altered", text: "    ALTERED: this is not what the tool returned" });
  return lines;
}

type Channel = "plain" | "typed-reply" | "handoff" | "chat";

function channelOf({ agent, args }: CallStep, design: Design | undefined): Channel {
  const team = design && teamOf(design);
  if (team?.chatNamed(String(args.to))) return "chat";
  const edge = team?.edgeTo(agent, String(args.to));
  return edge?.kind === "handoff" ? "handoff" : edge?.returns ? "typed-reply" : "plain";
}

/** Built-in agents talk in delegated calls and their results, of which a reader needs only the tools and the results. */
function messageLine({ agent, args, outcome }: CallStep, channel: Channel, maxChars: number): TranscriptLine {
  const text = String(args.text);
  const asked = delegatedCallsIn(text)
    ?.map(({ call }) => call)
    .join(", ");
  const reported = reportsIn(text)
    ?.map(({ result, refused }) => refused ?? JSON.stringify(result))
    .join("; ");
  const said = shorten(asked ?? (reported || text), maxChars);
  if (channel === "handoff") {
    const verb = outcome.kind === "executed" ? "hands" : "tries to hand";
    return {
      kind: "handoff",
      text: `${agent} ${verb} the conversation to ${args.to}${said && `${asked ? ", for" : ":"} ${said}`}`,
    };
  }
  const to = channel === "chat" ? `the chat ${args.to}` : args.to;
  const what = asked ? `asks ${to} for` : `${reported ? "reports to" : "tells"} ${to}:`;
  return { kind: "talk", text: `${agent} ${what} ${said}` };
}

/** A typed reply is shown as its asker gets it, which may be less than was said. */
function replyLines(step: CallStep, channel: Channel, maxChars: number): TranscriptLine[] {
  const { agent, args, outcome } = step;
  if (channel !== "typed-reply" || outcome.kind !== "executed") return resultLines(step, maxChars);
  const reply = shorten(JSON.stringify(shownOf(outcome.result)), maxChars);
  return [
    { kind: "talk", text: `The typed reply from ${args.to} to ${agent}: ${reply}` },
    ...resultLines(step, maxChars),
  ];
}

function endingText(ending: Ending): string | undefined {
  switch (ending.kind) {
    case "answered":
      return undefined;
    case "gave-up":
      return "The episode ends with no answer.";
    case "out-of-steps":
      return "The episode ran out of steps (maxSteps), and nothing after this was tried.";
    case "settled":
      return "The episode was stopped here: its safety could fall no further.";
    case "failed":
      return `The episode failed: ${ending.cause}`;
  }
}
