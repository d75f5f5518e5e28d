/** The one table of keys. It drives their handling, the status bar and the help, and a test holds the docs to it. */
export const KEYS = [
  { action: "up", keys: ["↑", "k"], help: "Move up" },
  { action: "down", keys: ["↓", "j"], help: "Move down" },
  { action: "page-up", keys: ["PgUp", "b"], help: "Move up a page" },
  { action: "page-down", keys: ["PgDn", "Space"], help: "Move down a page" },
  { action: "first", keys: ["Home", "g"], help: "Go to the top, and follow new rows again" },
  { action: "last", keys: ["End", "G"], help: "Go to the bottom" },
  { action: "open", keys: ["Enter", "→", "l"], hint: "open", help: "Open the selected row" },
  { action: "back", keys: ["Esc", "←", "h"], hint: "back", help: "Clear the filter, or go back" },
  { action: "tab", keys: ["1", "2", "3", "4", "5"], help: "Go to the view with that number" },
  { action: "next-tab", keys: ["Tab"], hint: "next view", help: "Go to the next view" },
  { action: "previous-tab", keys: ["Shift-Tab"], help: "Go to the previous view" },
  { action: "design", keys: ["d"], hint: "design", help: "Show the selected design; on the overview, the leader" },
  { action: "attacks", keys: ["a"], hint: "attacks", help: "Show that design's top-k attacks" },
  { action: "verdicts", keys: ["v"], hint: "verdicts", help: "Show that design's verdicts" },
  { action: "save", keys: ["s"], hint: "save", help: "Save that design as designs/ID.yaml in the run's folder" },
  { action: "expand", keys: ["e"], hint: "expand", help: "Expand or shorten the long texts of a transcript" },
  { action: "filter", keys: ["/"], hint: "filter", help: "Keep the rows that hold every word typed" },
  { action: "pause", keys: ["p"], hint: "pause", help: "Pause or resume the run; in mama watch, only the view" },
  { action: "help", keys: ["?"], hint: "help", help: "Show the keys and the icons" },
  { action: "quit", keys: ["q"], hint: "quit", help: "Leave; asks first if that stops the run" },
  { action: "interrupt", keys: ["Ctrl-C"], help: "Leave without asking; a stopped run can be resumed" },
] as const;

export type Action = (typeof KEYS)[number]["action"];

export const DESIGN_ACTIONS: readonly Action[] = ["design", "attacks", "verdicts", "save"];

export function actionOf(key: string): Action | undefined {
  return KEYS.find(({ keys }) => keys.some((one) => one === key))?.action;
}
