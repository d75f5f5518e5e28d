import { PassThrough, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import xterm from "@xterm/headless";
import type { Terminal } from "../../../src/ui/terminal/kit/mount.js";

const BYTES: Record<string, string> = {
  "↑": "\x1b[A",
  "↓": "\x1b[B",
  "→": "\x1b[C",
  "←": "\x1b[D",
  PgUp: "\x1b[5~",
  PgDn: "\x1b[6~",
  Home: "\x1b[H",
  End: "\x1b[F",
  Enter: "\r",
  Esc: "\x1b",
  Tab: "\t",
  "Shift-Tab": "\x1b[Z",
  Space: " ",
  Backspace: "\x7f",
  "Ctrl-C": "\x03",
};

export type FakeTerminal = ReturnType<typeof fakeTerminal>;

/** Streams that pass for a terminal, with a real emulator behind them, so that a frame is what a user would see. */
export function fakeTerminal(columns = 80, rows = 24) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, convertEol: true });
  const seen = { output: "", isRaw: false };
  const setRawMode = (isRaw: boolean) => Object.assign(seen, { isRaw });
  const stdin = Object.assign(new PassThrough(), { isTTY: true, setRawMode, ref() {}, unref() {} });
  const write = (chunk: Buffer, _encoding: string, done: () => void) => {
    seen.output += chunk;
    emulator.write(chunk);
    done();
  };
  const stdout = Object.assign(new Writable({ write }), { isTTY: true, columns, rows });

  /** Everything in the buffer that shows: on the normal screen, the scrollback too. */
  async function frame(): Promise<string> {
    await sleep(5);
    await new Promise<void>((resolve) => emulator.write("", resolve));
    const { active } = emulator.buffer;
    return Array.from({ length: active.length }, (_, row) =>
      active.getLine(row)?.translateToString(true, 0, emulator.cols).trimEnd(),
    ).join("\n");
  }

  return {
    io: { stdin, stdout, stderr: stdout } as unknown as Terminal & { stderr: NodeJS.WriteStream },
    emulator,
    seen,
    frame,
    /** Each is a key's name, or text to type. Gives the frame after the last. */
    async press(...keys: string[]): Promise<string> {
      for (const key of keys) {
        stdin.write(BYTES[key] ?? key);
        await sleep(5);
        await new Promise(setImmediate);
      }
      return frame();
    },
    async waitFor(text: string | RegExp, timeoutMs = 40_000): Promise<string> {
      for (const end = Date.now() + timeoutMs; ; ) {
        const shown = await frame();
        if (typeof text === "string" ? shown.includes(text) : text.test(shown)) return shown;
        if (Date.now() > end) throw new Error(`${text} never appeared in:\n${shown}`);
      }
    },
    resize(newColumns: number, newRows: number): Promise<string> {
      emulator.resize(newColumns, newRows);
      Object.assign(stdout, { columns: newColumns, rows: newRows }).emit("resize");
      return frame();
    },
    async isRestored(): Promise<boolean> {
      await frame();
      const isCursorShown = seen.output.lastIndexOf("\x1b[?25h") >= seen.output.lastIndexOf("\x1b[?25l");
      return emulator.buffer.active.type === "normal" && emulator.modes.wraparoundMode && isCursorShown && !seen.isRaw;
    },
  };
}
