import { UserError } from "../../../support/errors.js";
import { Lines } from "../../../ui/terminal/kit/lines.js";
import { mount, type Terminal } from "../../../ui/terminal/kit/mount.js";
import { type ChangeDecisions, outcomeOf } from "../decide.js";
import type { Measures } from "../figures.js";
import type { ChangeReview, ReviewMeasurer } from "../review.js";
import type { DecisionStore } from "../store.js";
import { handleKey, keepingDraft, type ReviewState } from "./key-handling.js";
import { screenLines } from "./screen.js";

/** Lets the user decide on the whole terminal. Each decision is saved as it is made. Resolves to them all. */
export async function reviewInTerminal(
  terminal: Terminal,
  review: ChangeReview,
  measurer: ReviewMeasurer,
  store: DecisionStore,
  decisions: ChangeDecisions,
): Promise<ChangeDecisions> {
  const outcome = outcomeOf(review, decisions);
  const hasDraft = review.items.findIndex(({ key }) => decisions[key]?.draft !== undefined);
  const next = hasDraft >= 0 ? hasDraft : outcome.changes.findIndex(({ state }) => state === "undecided");
  let state: ReviewState = { decisions, outcome, selected: Math.max(0, next) };
  let measured: { outcome: ReviewState["outcome"]; yours: Measures } = {
    outcome,
    yours: await measurer.measure(outcome.bare),
  };
  let measuring = Promise.resolve();
  let news: "none" | "figures" | { error: unknown } = "none";

  function become(now: ReviewState): void {
    const was = state;
    state = now;
    if (now.outcome !== was.outcome) measuring = measuring.then(catchUp);
    if (now.decisions === was.decisions) return;
    try {
      store.save(now.decisions);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      state = { ...now, message: { text: `Not saved: ${error.message} ${error.hint}`, tone: "bad" } };
    }
  }

  /** Of several quick decisions, only the last is measured. */
  async function catchUp(): Promise<void> {
    const { outcome } = state;
    if (outcome === measured.outcome) return;
    try {
      measured = { outcome, yours: await measurer.measure(outcome.bare) };
      news = "figures";
    } catch (error) {
      news = { error };
    }
  }

  const mounted = mount(terminal, {
    draw(size) {
      const yours = measured.outcome === state.outcome ? measured.yours : undefined;
      return <Lines lines={screenLines({ review, measurer, state, yours, file: store.file }, size)} {...size} />;
    },
    onKey(key, { rows }) {
      become(handleKey(review, state, key, Math.ceil(rows / 3)));
      if (state.hasLeft) mounted.close();
    },
    tick() {
      const told = news;
      news = "none";
      if (typeof told === "object") throw told.error;
      return told === "figures";
    },
  });
  try {
    await mounted.closed;
  } finally {
    become(keepingDraft(review, state));
  }
  await measuring;
  return state.decisions;
}
