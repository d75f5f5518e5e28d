import { type Action, actionOf } from "./keys.js";
import type { Route } from "./page.js";
import { type Screen, tabOf, type ViewState } from "./screen.js";
import { initialPageState } from "./viewport.js";

/** What a key asks of the world outside the UI. */
export type Effect = "leave" | "interrupt" | "save";

export type KeyResult = { state: ViewState; effect?: Effect };

/** Pure: the state after a key. */
export function handleKey(screen: Screen, key: string): KeyResult {
  const state = { ...screen.state, message: undefined, isAskingToStop: false };
  const action = actionOf(key);
  if (action === "interrupt") return { state, effect: "interrupt" };
  if (screen.state.isAskingToStop) return { state, effect: action === "quit" || key === "y" ? "interrupt" : undefined };
  if (state.isTyping && key !== "↑" && key !== "↓") return { state: typed(state, key) };
  if (!action || !isAvailable(screen, action)) return { state };
  if (action === "save") return { state, effect: "save" };
  if (action !== "quit") return { state: after({ ...screen, state }, action, key) };
  const wouldStop = screen.isOwn && screen.context.status === "running";
  return wouldStop ? { state: { ...state, isAskingToStop: true } } : { state, effect: "leave" };
}

/** The status bar offers only the keys that would do something. */
export function isAvailable({ state, context, page, viewport, design }: Screen, action: Action): boolean {
  const { route, filter } = state.pageState;
  switch (action) {
    case "open":
      return viewport.row?.opens !== undefined;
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

function after(screen: Screen, action: Exclude<Action, "quit" | "interrupt" | "save">, key: string): ViewState {
  const { jobUi, state, page, viewport, design = "" } = screen;
  const { pageState, history } = state;
  const move = (by: number) => ({ ...state, pageState: viewport.moved(by) });
  const open = (route: Route) => ({
    ...state,
    pageState: initialPageState(route),
    history: [...history, { pageState, title: page.title }],
  });
  const tab = (index: number) => ({
    ...state,
    pageState: initialPageState({ kind: jobUi.tabs.at(index % jobUi.tabs.length) ?? "overview" }),
    history: [],
  });
  const back = () => ({
    ...state,
    pageState: history.at(-1)?.pageState ?? initialPageState({ kind: "overview" }),
    history: history.slice(0, -1),
  });
  switch (action) {
    case "up":
      return move(-1);
    case "down":
      return move(1);
    case "page-up":
      return move(-viewport.pageRows);
    case "page-down":
      return move(viewport.pageRows);
    case "first":
      return move(-Infinity);
    case "last":
      return move(Infinity);
    case "open":
      return viewport.row?.opens ? open(viewport.row.opens) : state;
    case "back":
      return pageState.filter === "" ? back() : { ...state, pageState: { ...pageState, filter: "" } };
    case "tab":
      return tab(Number(key) - 1);
    case "next-tab":
      return tab(tabOf(screen) + 1);
    case "previous-tab":
      return tab(tabOf(screen) - 1);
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
      return pageState.route.kind === "help" ? back() : open({ kind: "help" });
  }
}

function typed(state: ViewState, key: string): ViewState {
  const { filter } = state.pageState;
  const withFilter = (text: string) => ({ ...state, pageState: { ...state.pageState, filter: text, offset: 0 } });
  if (key === "Enter") return { ...state, isTyping: false };
  if (key === "Esc") return { ...withFilter(""), isTyping: false };
  if (key === "Backspace") return withFilter([...filter].slice(0, -1).join(""));
  if (key === "Space") return withFilter(`${filter} `);
  return /^[^\p{Cc}←→]$/u.test(key) ? withFilter(filter + key) : state;
}
