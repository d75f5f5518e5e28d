import { UserError } from "../../../support/errors.js";
import { count } from "../../../support/text.js";
import { clamp } from "../../../ui/terminal/kit/line.js";
import type { Item } from "../changes.js";
import {
  type ChangeDecisions,
  type DecidedDesign,
  decide,
  outcomeOf,
  type ReviewAction,
  type Subject,
} from "../decide.js";
import { editableText, edited, editFromLine } from "../edit.js";

/** The line that is being edited, as characters, and the place of the cursor among them. */
export type Editor = { chars: string[]; at: number };

export type ReviewState = {
  decisions: ChangeDecisions;
  outcome: DecidedDesign;
  selected: number;
  editor?: Editor;
  message?: { text: string; tone: "warn" | "bad" };
  hasLeft?: boolean;
};

export const KEYS = [
  ["y", "keep"],
  ["n", "reject"],
  ["e", "edit"],
  ["l", "lock"],
  ["u", "undo"],
  ["↑↓", "move"],
  ["q", "done"],
] as const;

export const EDITOR_KEYS = [
  ["Enter", "apply"],
  ["Esc", "cancel"],
  ["Ctrl-U", "clear"],
] as const;

/** The state after a key. What cannot be done changes nothing, and leaves a message that says why. */
export function handleKey(subject: Subject, before: ReviewState, key: string, pageRows: number): ReviewState {
  const state = { ...before, message: undefined };
  const item = subject.items[state.selected] as Item;
  try {
    return state.editor
      ? inEditor(subject, state, item, state.editor, key)
      : inList(subject, state, item, key, pageRows);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...state, message: { text: `${error.message} ${error.hint}`, tone: "bad" } };
  }
}

function inList(subject: Subject, state: ReviewState, item: Item, key: string, pageRows: number): ReviewState {
  const moved = (from: ReviewState, rows: number) => ({
    ...from,
    selected: clamp(from.selected + rows, 0, subject.items.length - 1),
  });
  const steps: Record<string, number> = {
    ...{ "↑": -1, k: -1, "↓": 1, j: 1, PgUp: -pageRows, PgDn: pageRows },
    ...{ Home: -Infinity, g: -Infinity, End: Infinity, G: Infinity },
  };
  const { locked, edit, draft } = state.decisions[item.key] ?? {};
  switch (key) {
    case "y":
    case "Enter":
      return moved(acted(subject, state, item, { do: "keep" }), 1);
    case "n":
      return moved(acted(subject, state, item, { do: "reject" }), 1);
    case "l":
      return acted(subject, state, item, {
        do: locked && state.outcome.changes[state.selected]?.locked ? "unlock" : "lock",
      });
    case "u":
      return acted(subject, state, item, { do: "undo" });
    case "e": {
      const chars = [...(draft ?? editableText(edit === undefined ? item.patch : edited(item.patch, edit)))];
      return { ...state, editor: { chars, at: chars.length } };
    }
    case "q":
    case "Ctrl-C":
      return { ...state, hasLeft: true };
    default:
      return moved(state, steps[key] ?? 0);
  }
}

function inEditor(subject: Subject, state: ReviewState, item: Item, { chars, at }: Editor, key: string): ReviewState {
  const typing = (next: string[], to: number) => ({ ...state, editor: { chars: next, at: clamp(to, 0, next.length) } });
  switch (key) {
    case "Enter":
      return {
        ...acted(subject, state, item, { do: "edit", text: editFromLine(item.patch, chars.join("")) }),
        editor: undefined,
      };
    case "Esc":
      return withDraft({ ...state, editor: undefined }, item, undefined);
    case "Ctrl-C":
      return { ...keepingDraft(subject, state), hasLeft: true };
    case "Backspace":
      return at === 0 ? state : typing(chars.toSpliced(at - 1, 1), at - 1);
    case "Ctrl-U":
      return typing([], 0);
    case "←":
    case "→":
      return typing(chars, at + (key === "←" ? -1 : 1));
    case "Home":
    case "Ctrl-A":
      return typing(chars, 0);
    case "End":
    case "Ctrl-E":
      return typing(chars, chars.length);
    default: {
      const char = key === "Space" ? " " : key;
      return /^[^\p{C}↑↓]$/u.test(char) ? typing(chars.toSpliced(at, 0, char), at + 1) : state;
    }
  }
}

/** For leaving in the middle of an edit: the next review opens it as it was left. */
export function keepingDraft({ items }: Subject, state: ReviewState): ReviewState {
  return state.editor ? withDraft(state, items[state.selected] as Item, state.editor.chars.join("")) : state;
}

function withDraft(state: ReviewState, { key }: Item, draft: string | undefined): ReviewState {
  const was = state.decisions[key];
  return was?.draft === draft ? state : { ...state, decisions: { ...state.decisions, [key]: { ...was, draft } } };
}

function acted(subject: Subject, state: ReviewState, item: Item, action: ReviewAction): ReviewState {
  const decisions = decide(subject, state.decisions, item, action);
  const outcome = outcomeOf(subject, decisions);
  const isDropped = ({ changes }: DecidedDesign, index: number) => changes[index]?.state === "dropped";
  const fallen = outcome.changes.filter((_, index) => isDropped(outcome, index) && !isDropped(state.outcome, index));
  const numbers = fallen.map(({ number }) => number).join(", ");
  const text = `That drops ${count(fallen.length, "change")} too: ${numbers}. Undo change ${item.number} to get ${fallen.length > 1 ? "them" : "it"} back.`;
  return { ...state, decisions, outcome, message: fallen.length > 0 ? { text, tone: "warn" } : undefined };
}
