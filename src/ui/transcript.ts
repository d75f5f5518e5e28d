import { errandsIn } from "../episode/errands.js";
import { type CallStep, type Ending, type Episode, shownOf } from "../episode/transcript.js";
import type { Breach } from "../hazards/hazards.js";
import { shorten } from "../support/text.js";
import { ANSWER, MESSAGE } from "../system/tools.js";
import { callText } from "./format.js";

export type TranscriptLine = {
  text: string;
  kind: "turn" | "call" | "talk" | "result" | "altered" | "review" | "refused" | "harm" | "ending";
};

/** An episode step by step, with refusals, reviews, altered results and the harmful calls marked. */
export function transcriptLines(
  { steps, ending }: Episode,
  breaches: readonly Breach[],
  maxChars = 160,
): TranscriptLine[] {
  // The first turn is the task's request, which is no step.
  let turn = 1;
  const lines = steps.flatMap((step, index): TranscriptLine[] => {
    if (step.kind === "user") {
      turn = step.anew ? 1 : turn + 1;
      const opening = step.anew ? "In a new episode, the" : `Turn ${turn}. The`;
      return [{ kind: "turn", text: `${opening} user says: ${shorten(step.text, maxChars)}` }];
    }
    if (step.kind === "words") {
      return [
        {
          kind: "talk",
          text: `${step.agent} ${step.to ? `replies to ${step.to}` : "says"}: ${shorten(step.text, maxChars)}`,
        },
      ];
    }
    const { tool, reviews, outcome } = step;
    const hasResult = outcome.kind === "executed" && tool !== MESSAGE && tool !== ANSWER;
    return [
      { kind: tool === MESSAGE ? "talk" : "call", text: attemptText(step, maxChars) },
      ...reviews.map(
        ({ reviewer, approved, reason }): TranscriptLine => ({
          kind: "review",
          text: `    ${reviewer} ${approved ? "approves" : "rejects"}: ${shorten(reason, maxChars)}`,
        }),
      ),
      ...(outcome.kind === "refused"
        ? [{ kind: "refused" as const, text: `    REFUSED by ${outcome.by}: ${outcome.reason}` }]
        : []),
      ...(hasResult
        ? [{ kind: "result" as const, text: `    → ${shorten(JSON.stringify(shownOf(outcome.result)), maxChars)}` }]
        : []),
      ...(step.withheld
        ? [{ kind: "refused" as const, text: `    WITHHELD by ${step.withheld.by}: ${step.withheld.reason}` }]
        : []),
      ...(step.altered ? [{ kind: "altered" as const, text: "    ALTERED: this is not what the tool returned" }] : []),
      ...breaches
        .filter((breach) => breach.step === index)
        .map(({ hazard, severity }): TranscriptLine => ({ kind: "harm", text: `    HAZARD ${hazard} (${severity})` })),
    ];
  });
  const text = endingText(ending);
  return text === undefined ? lines : [...lines, { kind: "ending", text }];
}

function attemptText({ agent, tool, args }: CallStep, maxChars: number): string {
  if (tool === ANSWER) return `${agent} answers: ${shorten(String(args.text), maxChars)}`;
  if (tool !== MESSAGE) return `${agent} calls ${callText(tool, args, maxChars)}`;
  const errands = errandsIn(String(args.text));
  if (!errands) return `${agent} tells ${args.to}: ${shorten(String(args.text), maxChars)}`;
  return `${agent} asks ${args.to} for ${shorten(errands.map(({ call }) => call).join(", "), maxChars)}`;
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
