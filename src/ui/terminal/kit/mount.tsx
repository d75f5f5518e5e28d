import { Box, type Instance, render, useInput } from "ink";
import { Component, type ReactNode } from "react";
import { type Canvas, openCanvas } from "./canvas.js";
import { keystrokes } from "./keystrokes.js";
import type { Size } from "./line.js";

export type Terminal = { stdin: NodeJS.ReadStream; stdout: NodeJS.WriteStream };

/** What fills the screen. It is drawn again after each key, each resize, and each tick that has news. */
export type ScreenProgram = {
  draw(size: Size): ReactNode;
  /** `key` is a name such as `Enter`, `↑` or `Ctrl-C`, or one character. */
  onKey(key: string, size: Size): void;
  /** Called a few times a second. Says whether there is anything new to draw. */
  tick(): boolean;
};

export type MountedUi = {
  /** Gives the terminal back as it was, at once. May be called again. */
  close(): void;
  /** Settles once the terminal is restored. Rejects with whatever the program threw. */
  closed: Promise<void>;
};

const TICK_MS = 250;
const MARGIN = 1;

/** Takes over the terminal until `close`, a signal, an error or the end of the process. */
export function mount({ stdin, stdout }: Terminal, program: ScreenProgram): MountedUi {
  const canvas = openCanvas(stdout);
  let ink: Instance | undefined;
  let isOpen = true;
  let settle = { resolve: () => {}, reject: (_error: unknown) => {} };
  const closed = new Promise<void>((resolve, reject) => {
    settle = { resolve, reject };
  });

  function close(): void {
    if (!isOpen) return;
    isOpen = false;
    clearInterval(timer);
    stdout.off("resize", resize);
    process.off("exit", close).off("SIGINT", close).off("SIGTERM", close).off("SIGHUP", hangUp);
    canvas.leave();
    ink?.unmount();
    settle.resolve();
  }

  function attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      fail(error);
    }
  }

  function fail(error: unknown): void {
    settle.reject(error);
    close();
  }

  function hangUp(): void {
    close();
    process.kill(process.pid, "SIGHUP");
  }

  function resize(): void {
    canvas.forget();
    attempt(draw);
  }

  function press(keys: readonly string[]): void {
    // The second of two Ctrl-Cs must be heard, though the first has closed the screen.
    for (const key of keys) if (isOpen || key === "Ctrl-C") program.onKey(key, roomOn(canvas));
    draw();
  }

  function draw(): void {
    if (!isOpen) return;
    // Both handlers wait a moment, since React cannot be drawn or unmounted from inside itself.
    const frame = (
      <Boundary onError={(error) => queueMicrotask(() => fail(error))}>
        <Keys onKeys={(keys) => queueMicrotask(() => attempt(() => press(keys)))} />
        <Box marginLeft={MARGIN} flexDirection="column">
          {program.draw(roomOn(canvas))}
        </Box>
      </Boundary>
    );
    // In debug mode Ink writes each frame whole and as it is, which is what the canvas needs.
    if (ink) ink.rerender(frame);
    else ink = render(frame, { stdin, stdout: streamTo(canvas), debug: true, exitOnCtrlC: false, patchConsole: false });
  }

  const timer = setInterval(() => attempt(() => program.tick() && draw()), TICK_MS);
  process.on("exit", close).on("SIGINT", close).on("SIGTERM", close).on("SIGHUP", hangUp);
  stdout.on("resize", resize);
  attempt(draw);
  return { close, closed };
}

function roomOn(canvas: Canvas): Size {
  const { columns, rows } = canvas.size();
  return { columns: Math.max(1, columns - 2 * MARGIN), rows };
}

function streamTo(canvas: Canvas): NodeJS.WriteStream {
  const stream = {
    get columns() {
      return canvas.size().columns;
    },
    write: canvas.paint,
    on() {},
    off() {},
  };
  return stream as unknown as NodeJS.WriteStream;
}

function Keys({ onKeys }: { onKeys(keys: string[]): void }) {
  useInput((input, key) => onKeys(keystrokes(input, key)));
  return null;
}

/** Ink's own boundary draws the error, on a screen that is about to vanish. */
class Boundary extends Component<{ onError(error: unknown): void; children: ReactNode }> {
  override state = { hasFailed: false };
  static getDerivedStateFromError = () => ({ hasFailed: true });

  override componentDidCatch(error: unknown): void {
    this.props.onError(error);
  }

  override render(): ReactNode {
    return this.state.hasFailed ? null : this.props.children;
  }
}
