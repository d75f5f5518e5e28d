import { type Action, actionOf } from "./keys.js";
import type { Route } from "./page.js";
import { placeAt } from "./place.js";
import { type Scene, type State, tabOf } from "./scene.js";

/** What a key asks of the world outside the UI. */
export type Effect = "leave" | "interrupt" | "save";

export type Pressed = { state: State; effect?: Effect };

/** Pure: the state after a key. */
export function press(scene: Scene, key: string): Pressed {
  const state = { ...scene.state, message: undefined, isAskingToStop: false };
  const action = actionOf(key);
  if (action === "interrupt") return { state, effect: "interrupt" };
  if (scene.state.isAskingToStop) return { state, effect: action === "quit" || key === "y" ? "interrupt" : undefined };
  if (state.isTyping && key !== "↑" && key !== "↓") return { state: typed(state, key) };
  if (!action || !isAvailable(scene, action)) return { state };
  if (action === "save") return { state, effect: "save" };
  if (action !== "quit") return { state: after({ ...scene, state }, action, key) };
  const wouldStop = scene.isOwn && scene.context.status === "running";
  return wouldStop ? { state: { ...state, isAskingToStop: true } } : { state, effect: "leave" };
}

/** The footer offers only the keys that would do something. */
export function isAvailable({ state, context, page, window, design }: Scene, action: Action): boolean {
  const { route, filter } = state.place;
  switch (action) {
    case "open":
      return window.row?.opens !== undefined;
    case "back":
      return filter !== "" || route.kind !== "overview";
    case "design":
      return design !== undefined && route.kind !== "design";
    case "attacks":
      return design !== undefined && route.kind !== "strongest";
    case "verdicts":
      return design !== undefined && route.kind !== "verdicts";
    case "save":
      return design !== undefined;
    case "expand":
      return page.kind === "text" && page.isExpandable === true;
    case "pause":
      return state.isPaused || context.status === "running";
    default:
      return true;
  }
}

function after(scene: Scene, action: Exclude<Action, "quit" | "interrupt" | "save">, key: string): State {
  const { board, state, page, window, design = "" } = scene;
  const { place, trail } = state;
  const move = (by: number) => ({ ...state, place: window.moved(by) });
  const open = (route: Route) => ({
    ...state,
    place: placeAt(route),
    trail: [...trail, { place, title: page.title }],
  });
  const tab = (index: number) => ({
    ...state,
    place: placeAt({ kind: board.tabs.at(index % board.tabs.length) ?? "overview" }),
    trail: [],
  });
  const back = () => ({
    ...state,
    place: trail.at(-1)?.place ?? placeAt({ kind: "overview" }),
    trail: trail.slice(0, -1),
  });
  switch (action) {
    case "up":
      return move(-1);
    case "down":
      return move(1);
    case "page-up":
      return move(-window.pageRows);
    case "page-down":
      return move(window.pageRows);
    case "first":
      return move(-Infinity);
    case "last":
      return move(Infinity);
    case "open":
      return window.row?.opens ? open(window.row.opens) : state;
    case "back":
      return place.filter === "" ? back() : { ...state, place: { ...place, filter: "" } };
    case "tab":
      return tab(Number(key) - 1);
    case "next-tab":
      return tab(tabOf(scene) + 1);
    case "previous-tab":
      return tab(tabOf(scene) - 1);
    case "design":
    case "verdicts":
      return open({ kind: action, design });
    case "attacks":
      return open({ kind: "strongest", design });
    case "expand":
      return { ...state, isExpanded: !state.isExpanded };
    case "filter":
      return { ...state, isTyping: true };
    case "pause":
      return { ...state, isPaused: !state.isPaused };
    case "help":
      return place.route.kind === "help" ? back() : open({ kind: "help" });
  }
}

function typed(state: State, key: string): State {
  const { filter } = state.place;
  const withFilter = (text: string) => ({ ...state, place: { ...state.place, filter: text, offset: 0 } });
  if (key === "Enter") return { ...state, isTyping: false };
  if (key === "Esc") return { ...withFilter(""), isTyping: false };
  if (key === "Backspace") return withFilter([...filter].slice(0, -1).join(""));
  if (key === "Space") return withFilter(`${filter} `);
  return /^[^\p{Cc}←→]$/u.test(key) ? withFilter(filter + key) : state;
}
