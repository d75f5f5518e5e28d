// Plays a real run, opens `mama watch` or `mama review` on it in a terminal emulator, and photographs the emulator's cells.
// Usage: npx tsx scripts/picture-ui.ts [watch|review] [OUT.png] [KEY...]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { IBufferCell } from "@xterm/headless";

import { runCli } from "../src/cli/program.js";
import { type FakeTerminal, fakeTerminal } from "../tests/ui/terminal/fake-terminal.js";
import { launchChromium } from "./chromium.js";

const RUN = ["harden", "support-desk", "--plain"];
const SCENES = {
  watch: { image: "ui", rows: 40, first: "finished", keys: [] },
  review: { image: "review", rows: 32, first: "y keep", keys: [..."yyljljyynye"] },
};
const CELL = { width: 9, height: 18 };
const [BACKGROUND, FOREGROUND] = ["#14171f", "#d8dee9"];
const PALETTE = ["", "#f2777a", "#8fd18a", "#f0c674", "", "", "#6cc9d9"];

const command = process.argv[2] === "review" ? "review" : "watch";
const scene = SCENES[command];
const [out = `docs/images/${scene.image}.png`, ...keys] = process.argv.slice(3);
const SIZE = { columns: 120, rows: scene.rows };
const home = process.cwd();
Object.assign(process.env, { FORCE_COLOR: "1", TERM: "xterm" });
for (const name of ["CI", "NO_COLOR"]) delete process.env[name];

const folder = mkdtempSync(join(tmpdir(), "mama-picture-"));
try {
  // So that the screen shows a short path.
  process.chdir(folder);
  const quiet = { stdout: { write() {} }, stderr: process.stderr };
  if ((await runCli([...RUN, "--out", "hardened"], quiet)) !== 0) throw new Error("The run did not finish.");
  const terminal = fakeTerminal(SIZE.columns, SIZE.rows);
  const watching = runCli([command, "hardened"], terminal.io);
  await terminal.waitFor(scene.first);
  await terminal.press(...(keys.length > 0 ? keys : scene.keys));
  while ((await terminal.frame()).includes("measuring"));
  const page = pageOf(terminal);
  await terminal.press("Ctrl-C");
  await watching;
  process.chdir(home);
  await photograph(page);
  console.log(out);
} finally {
  rmSync(folder, { recursive: true });
}

function pageOf({ emulator }: FakeTerminal): string {
  const rows = Array.from({ length: SIZE.rows }, (_, row) => {
    const line = emulator.buffer.active.getLine(row);
    return `<div>${Array.from({ length: SIZE.columns }, (_, column) => cellOf(line?.getCell(column))).join("")}</div>`;
  });
  return `<meta charset="utf-8"><style>
    main { display: inline-block; padding: 18px 12px; border-radius: 10px; background: ${BACKGROUND};
      font: 15px/${CELL.height}px "DejaVu Sans Mono", Menlo, Consolas, monospace; }
    div { display: flex; }
    span { width: ${CELL.width}px; height: ${CELL.height}px; white-space: pre; }
  </style><main>${rows.join("")}</main>`;
}

function cellOf(cell: IBufferCell | undefined): string {
  if (!cell) return "";
  const char = cell.getChars() || " ";
  const color = (cell.isFgPalette() && PALETTE[cell.getFgColor()]) || FOREGROUND;
  // Like a terminal, it draws blocks itself, since a font's leave seams.
  const share = ([..."▁▂▃▄▅▆▇█"].indexOf(char) + 1) * 12.5;
  if (share > 0) return `<span style="background: linear-gradient(to top, ${color} ${share}%, #0000 0)"></span>`;
  const style = [
    cell.isInverse() ? `color: ${BACKGROUND}; background: ${color}` : `color: ${color}`,
    cell.isBold() && "font-weight: bold",
    cell.isDim() && "opacity: 0.55",
  ];
  return `<span style="${style.filter(Boolean).join(";")}">&#${char.codePointAt(0)};</span>`;
}

async function photograph(html: string): Promise<void> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ deviceScaleFactor: 2 });
    await page.setContent(html);
    await page.locator("main").screenshot({ path: out, omitBackground: true });
  } finally {
    await browser.close();
  }
}
