import { messageOf } from "../../support/errors.js";
import type { RunView } from "../run-view.js";
import { Frame } from "./frame.js";
import type { JobUi } from "./job-ui.js";
import { handleKey } from "./key-handling.js";
import type { Size } from "./kit/line.js";
import { type MountedUi, mount, type Terminal } from "./kit/mount.js";
import { type RunSource, statusOf } from "./run-source.js";
import { initialState, screenOf, type ViewState } from "./screen.js";

export type MountedRunUi = MountedUi & {
  /** For the end of a run: closes now, unless that would snatch away something that the user is reading. */
  closeUnlessReading(): void;
};

/** Shows a run on the whole terminal. */
export function openRunUi<View extends RunView>(
  jobUi: JobUi<View>,
  terminal: Terminal,
  source: RunSource<View>,
): MountedRunUi {
  let state = initialState();
  let snapshot = source.read();
  let now = Date.now();
  let drawn = "";

  function save(id: string | undefined): ViewState["message"] {
    try {
      const file = jobUi.saveDesign?.(source.folder, snapshot.view, id ?? "");
      return file === undefined ? undefined : { text: `Saved ${file} in ${source.folder}`, tone: "good" };
    } catch (error) {
      return { text: `Not saved: ${messageOf(error)}`, tone: "bad" };
    }
  }

  const screenAt = (size: Size) => screenOf(jobUi, source, snapshot, state, size, now);
  const mounted = mount(terminal, {
    draw: (size) => <Frame screen={screenAt(size)} {...size} />,
    onKey(key, size) {
      const screen = screenAt(size);
      const handled = handleKey(screen, key);
      if (handled.state.isPaused !== state.isPaused) source.setPaused?.(handled.state.isPaused);
      state = handled.state;
      if (handled.effect === "save") state.message = save(screen.design);
      else if (handled.effect) mounted.close();
      if (handled.effect === "interrupt") source.interrupt?.();
    },
    tick() {
      if (state.isPaused && !source.isOwn) return false;
      snapshot = source.read();
      now = Date.now();
      // While a run goes on, its clock changes once a second even if nothing else does.
      const status = statusOf(snapshot);
      const current = [status, snapshot.view.lastEventAt, status === "running" && Math.floor(now / 1000)].join();
      const isNew = current !== drawn;
      drawn = current;
      return isNew;
    },
  });

  function closeUnlessReading(): void {
    const { route, selected } = state.pageState;
    if (route.kind === "overview" && selected === undefined && !state.isTyping) mounted.close();
    state = { ...state, isPaused: false, message: { text: "The run has ended. q shows its summary.", tone: "good" } };
    drawn = "";
  }
  return { ...mounted, closeUnlessReading };
}
