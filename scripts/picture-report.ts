// Makes docs/images/report.png from a real run of the support desk: npx tsx scripts/picture-report.ts
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { runCli } from "../src/cli/program.js";
import { launchChromium } from "./chromium.js";

const WIDTH = 1160;
const path = fileURLToPath(new URL("../docs/images/report.png", import.meta.url));

const browser = await launchChromium();
const folder = mkdtempSync(join(tmpdir(), "mama-picture-"));
try {
  const unseen = { write: () => true };
  const code = await runCli(["harden", "support-desk", "--out", folder], { stdout: unseen, stderr: process.stderr });
  if (code !== 0) throw new Error(`mama harden exited with ${code}.`);
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 900 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL(join(folder, "report.html")).href);
  const charts = await page.locator("#frontier .charts").boundingBox();
  if (!charts) throw new Error("The report shows no frontier.");
  await page.screenshot({
    path,
    fullPage: true,
    clip: { x: 0, y: 0, width: WIDTH, height: charts.y + charts.height + 12 },
  });
  console.log(path);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
