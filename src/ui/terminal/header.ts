import { dim, type Line, span, spread, widthOf } from "./kit/line.js";
import { duration } from "./kit/units.js";
import { type Screen, tabOf } from "./screen.js";

const QUIET_MS = 20_000;

export function titleLine(screen: Screen): Line {
  const { view, columns } = screen.context;
  const subtitle = columns >= 70 ? `  ${screen.jobUi.subtitle(view)}` : "";
  const title = [span("mama", "accent"), span("  "), span(view.start?.environment.name ?? "", "strong"), dim(subtitle)];
  return spread(title, runStatusLabel(screen), columns);
}

function runStatusLabel({ state, context: { view, status }, isOwn, now }: Screen): Line {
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
export function navigationLine(screen: Screen): Line {
  const { jobUi, state, page, viewport } = screen;
  const { columns } = screen.context;
  const position = state.pageState.route.kind === "overview" ? [] : [dim(viewport.position)];
  const room = columns - widthOf(position) - 1;
  if (state.history.length > 0) {
    const here = span(` ${page.title} `, "current");
    const ways = state.history.map((_, skipped) => [
      dim(skipped > 0 ? "… › " : ""),
      ...state.history.slice(skipped).map(({ title }) => dim(`${title} › `)),
      here,
    ]);
    return spread(ways.find((way) => widthOf(way) <= room) ?? [here], position, columns);
  }
  const tabs = (hasNames: boolean) =>
    jobUi.tabs.map((tab, index) => {
      const name = `${index + 1} ${tab.charAt(0).toUpperCase()}${tab.slice(1)}`;
      return index === tabOf(screen) ? span(` ${name} `, "current") : dim(` ${hasNames ? name : index + 1} `);
    });
  return spread(tabs(widthOf(tabs(true)) <= room), position, columns);
}
