import type { Key } from "ink";

const NAMED: [keyof Key, string][] = [
  ["upArrow", "↑"],
  ["downArrow", "↓"],
  ["leftArrow", "←"],
  ["rightArrow", "→"],
  ["pageUp", "PgUp"],
  ["pageDown", "PgDn"],
  ["home", "Home"],
  ["end", "End"],
  ["escape", "Esc"],
  ["backspace", "Backspace"],
  // Most terminals send DEL for Backspace.
  ["delete", "Backspace"],
];

const CONTROLS: Record<string, string> = {
  "\r": "Enter",
  "\n": "Enter",
  "\t": "Tab",
  " ": "Space",
  "\x03": "Ctrl-C",
  "\x7f": "Backspace",
};

/** Names keys as the help does. Ink hands over keys that arrive together as one text, as on a slow link. */
export function keystrokes(input: string, key: Key): string[] {
  const named = NAMED.find(([flag]) => key[flag]);
  if (named) return [named[1]];
  if (key.tab) return [key.shift ? "Shift-Tab" : "Tab"];
  if (key.ctrl) return [`Ctrl-${input.toUpperCase()}`];
  return key.meta ? [] : [...input].map((char) => CONTROLS[char] ?? char);
}
