import type { JobViews } from "../ui/job-views.js";
import type { AnyEvent, RunView } from "../ui/run-view.js";
import type { MountedRunUi } from "../ui/terminal/run-ui.js";
import { errorLines } from "./errors.js";
import { type Io, print } from "./io.js";
import { type DisplayFlags, loadRunUi, terminalFor } from "./terminal.js";

/** Shows a run that this process plays. */
export type Display = {
  /** `view` has the event folded in. */
  show(event: AnyEvent, view: RunView): void;
  whenResumed?: () => Promise<void>;
  /** For a run that has its result. Resolves when the terminal is free, which may be once the user has left. */
  finish(): Promise<void>;
  close(): void;
};

/** The UI on a terminal, and plain lines anywhere else. */
export async function openDisplay(
  views: JobViews,
  folder: string,
  flags: DisplayFlags,
  io: Io,
  interrupt: () => void,
): Promise<Display> {
  const terminal = views.ui && terminalFor(io, flags);
  const showPlain: Display["show"] = (event, view) => print(io.stderr, views.progressLines(event, view));
  if (!terminal) return { show: showPlain, finish: async () => {}, close() {} };

  const openUi = await loadRunUi(views, terminal);
  const { setPaused, whenResumed } = createPause();
  let latest: RunView;
  let screen: MountedRunUi | undefined;
  let closed: Promise<void> | undefined;
  let hasFailed = false;

  // A bug in the drawing must not cost a run that has been paid for, so the run goes on in plain lines.
  const fallBack = (error: unknown) => {
    hasFailed = true;
    print(io.stderr, errorLines(error));
  };
  return {
    show(event, view) {
      latest = view;
      if (hasFailed) showPlain(event, view);
      // Not before the first event, so that bad input is reported on an untouched terminal.
      const read = () => ({ view: latest, hasWriter: true });
      screen ??= openUi({ folder, isOwn: true, read, setPaused, interrupt });
      closed ??= screen.closed.catch(fallBack).finally(() => setPaused(false));
    },
    whenResumed,
    async finish() {
      screen?.closeUnlessReading();
      await closed;
    },
    close: () => screen?.close(),
  };
}

function createPause() {
  let resumed = Promise.resolve();
  let resume = () => {};
  return {
    whenResumed: () => resumed,
    setPaused(isPaused: boolean): void {
      resume();
      if (isPaused) resumed = new Promise((resolve) => (resume = resolve));
    },
  };
}
