import { messageOf } from "../../support/errors.js";
import type { RunView } from "../run-view.js";
import type { Board } from "./board.js";
import { Frame } from "./frame.js";
import type { Size } from "./kit/line.js";
import { mount, type Screen, type Terminal } from "./kit/mount.js";
import { press } from "./press.js";
import { firstState, type State, sceneOf } from "./scene.js";
import { type Source, statusOf } from "./source.js";

export type RunScreen = Screen & {
  /** For the end of a run: closes now, unless that would snatch away something that the user is reading. */
  closeUnlessReading(): void;
};

/** Shows a run on the whole terminal. */
export function openRunUi<View extends RunView>(
  board: Board<View>,
  terminal: Terminal,
  source: Source<View>,
): RunScreen {
  let state = firstState();
  let reading = source.read();
  let now = Date.now();
  let drawn = "";

  function save(id: string | undefined): State["message"] {
    try {
      const file = board.saveDesign?.(source.folder, reading.view, id ?? "");
      return file === undefined ? undefined : { text: `Saved ${file} in ${source.folder}`, tone: "good" };
    } catch (error) {
      return { text: `Not saved: ${messageOf(error)}`, tone: "bad" };
    }
  }

  const sceneAt = (size: Size) => sceneOf(board, source, reading, state, size, now);
  const screen = mount(terminal, {
    draw: (size) => <Frame scene={sceneAt(size)} {...size} />,
    press(key, size) {
      const scene = sceneAt(size);
      const pressed = press(scene, key);
      if (pressed.state.isPaused !== state.isPaused) source.setPaused?.(pressed.state.isPaused);
      state = pressed.state;
      if (pressed.effect === "save") state.message = save(scene.design);
      else if (pressed.effect) screen.close();
      if (pressed.effect === "interrupt") source.interrupt?.();
    },
    tick() {
      if (state.isPaused && !source.isOwn) return false;
      reading = source.read();
      now = Date.now();
      // While a run goes on, its clock changes once a second even if nothing else does.
      const status = statusOf(reading);
      const current = [status, reading.view.lastEventAt, status === "running" && Math.floor(now / 1000)].join();
      const isNew = current !== drawn;
      drawn = current;
      return isNew;
    },
  });

  function closeUnlessReading(): void {
    const { route, selected } = state.place;
    if (route.kind === "overview" && selected === undefined && !state.isTyping) screen.close();
    state = { ...state, isPaused: false, message: { text: "The run has ended. q shows its summary.", tone: "good" } };
    drawn = "";
  }
  return { ...screen, closeUnlessReading };
}
