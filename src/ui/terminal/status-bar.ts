import { isAvailable } from "./key-handling.js";
import { type Action, KEYS } from "./keys.js";
import { dim, flow, type Line, span, spread, widthOf } from "./kit/line.js";
import type { Screen } from "./screen.js";

/** The most useful first, since a narrow status bar drops the last. */
const OFFERED: Action[] = [
  "open",
  "back",
  "pause",
  "expand",
  "design",
  "attacks",
  "verdicts",
  "save",
  "filter",
  "next-tab",
];

export function statusBar(screen: Screen): Line {
  const { state, context } = screen;
  const { filter } = state.pageState;
  if (state.isAskingToStop) return [span("Stop the run? ", "warn"), span("q", "accent"), dim(" yes, to resume later")];
  if (state.message) return [span(state.message.text, state.message.tone)];
  if (state.isTyping) {
    const typed = [span("/", "accent"), span(filter), span(" ", "current")];
    return spread(typed, [dim("Enter keeps, Esc clears")], context.columns);
  }
  const hint = (action: Action): Line => {
    const entry = KEYS.find((one) => one.action === action);
    const text = action === "pause" && state.isPaused ? "resume" : entry && "hint" in entry ? entry.hint : "";
    return [span(entry?.keys[0] ?? "", "accent"), dim(` ${text}`)];
  };
  const always = [...hint("help"), span("  "), ...hint("quit")];
  const hints = [
    ...(filter === "" ? [] : [[span(`/${filter}`, "warn")]]),
    ...OFFERED.filter((action) => isAvailable(screen, action)).map(hint),
  ];
  const [offered = []] = flow(hints, context.columns - widthOf(always) - 2, span("  "));
  return spread(offered, always, context.columns);
}
