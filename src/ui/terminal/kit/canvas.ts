import type { Size } from "./line.js";

// The alternate screen spares the scrollback. With wrapping off, an emoji of disputed width cannot shift the rows.
const ENTER = "\x1b[?1049h\x1b[?7l\x1b[?25l";
const LEAVE = "\x1b[?7h\x1b[?1049l\x1b[?25h";
const atOnce = (text: string) => `\x1b[?2026h${text}\x1b[?2026l`;

/** The whole terminal, on which frames are painted. */
export type Canvas = {
  size(): Size;
  /** Writes only the rows that differ from the last frame, so nothing flickers. */
  paint(frame: string): void;
  /** A resize leaves anything on the screen, so the next frame is written whole. */
  forget(): void;
  /** Gives the terminal back. Frames are ignored from then on. */
  leave(): void;
};

/**
 * Ink's own painting is not used. It erases every row for each frame, and wipes the user's scrollback when a resize
 * leaves the last frame taller than the terminal; its incremental mode puts rows one too low (6.8.0).
 */
export function openCanvas(stdout: NodeJS.WriteStream): Canvas {
  const size = () => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 });
  let painted: string[] = [];
  let isOpen = true;
  stdout.write(ENTER);
  return {
    size,
    paint(frame) {
      const lines = frame.split("\n");
      const rows = Array.from({ length: size().rows }, (_, row) => lines[row] ?? "");
      const changes = rows.map((text, row) => (text === painted[row] ? "" : `\x1b[${row + 1}H${text}\x1b[K`)).join("");
      painted = rows;
      if (isOpen && changes !== "") stdout.write(atOnce(changes));
    },
    forget() {
      painted = [];
    },
    leave() {
      isOpen = false;
      stdout.write(LEAVE);
    },
  };
}
