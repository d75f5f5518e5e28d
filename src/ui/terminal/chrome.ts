import { type Action, KEYS } from "./keys.js";
import { dim, flow, type Line, span, spread, widthOf } from "./kit/line.js";
import { duration } from "./kit/units.js";
import { isAvailable } from "./press.js";
import { type Scene, tabOf } from "./scene.js";

const QUIET_MS = 20_000;

export function titleLine(scene: Scene): Line {
  const { view, columns } = scene.context;
  const subtitle = columns >= 70 ? `  ${scene.board.subtitle(view)}` : "";
  const title = [span("mama", "accent"), span("  "), span(view.start?.environment.name ?? "", "strong"), dim(subtitle)];
  return spread(title, statusLine(scene), columns);
}

function statusLine({ state, context: { view, status }, isOwn, now }: Scene): Line {
  if (state.isPaused && status === "running") return [span(isOwn ? "‖ paused" : "‖ view frozen", "warn")];
  switch (status) {
    case "running": {
      const quietMs = now - (view.lastEventAt ?? now);
      return quietMs < QUIET_MS
        ? [span("● running", "accent")]
        : [span(`● running, quiet for ${duration(quietMs)}`, "warn")];
    }
    case "finished":
      if (view.result?.confirmed === false) return [span("■ ended early", "warn")];
      return [view.result?.noResult === undefined ? span("✓ finished", "good") : span("■ no result", "bad")];
    case "stopped":
      return [span("■ stopped", "bad")];
    case "died":
      return [span("✗ died", "bad")];
  }
}

/** The tabs, or the way from one of them to what is open. */
export function navigationLine(scene: Scene): Line {
  const { board, state, page, window } = scene;
  const { columns } = scene.context;
  const position = state.place.route.kind === "overview" ? [] : [dim(window.position)];
  const room = columns - widthOf(position) - 1;
  if (state.trail.length > 0) {
    const here = span(` ${page.title} `, "current");
    const ways = state.trail.map((_, skipped) => [
      dim(skipped > 0 ? "… › " : ""),
      ...state.trail.slice(skipped).map(({ title }) => dim(`${title} › `)),
      here,
    ]);
    return spread(ways.find((way) => widthOf(way) <= room) ?? [here], position, columns);
  }
  const tabs = (hasNames: boolean) =>
    board.tabs.map((tab, index) => {
      const name = `${index + 1} ${tab.charAt(0).toUpperCase()}${tab.slice(1)}`;
      return index === tabOf(scene) ? span(` ${name} `, "current") : dim(` ${hasNames ? name : index + 1} `);
    });
  return spread(tabs(widthOf(tabs(true)) <= room), position, columns);
}

/** The most useful first, since a narrow footer drops the last. */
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

export function footerLine(scene: Scene): Line {
  const { state, context } = scene;
  const { filter } = state.place;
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
    ...OFFERED.filter((action) => isAvailable(scene, action)).map(hint),
  ];
  const [offered = []] = flow(hints, context.columns - widthOf(always) - 2, span("  "));
  return spread(offered, always, context.columns);
}
