import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { blocksIn, codingGuide, commandsIn, expectPrinted, followGuide, PAGES } from "../helpers/docs.js";
import { scratch } from "../helpers/systems.js";

const MAIN = resolve("dist/cli/main.js");
const inFolder = (cwd) => (argv) =>
  spawnSync(process.execPath, argv, { cwd, encoding: "utf8", env: { ...process.env, CI: "1" } });

/** These need a server, a key or the user's own code. The tests of their features run them with stand-ins. */
const needsMore = ({ argv }) =>
  ["gateway", "worker"].includes(argv[0]) || argv.some((word) => /^--(queue|agent|(\w+-)?model)$/.test(word));

/** The files that a page takes its reader to have. */
function furnish(project, page, text) {
  const mama = (...argv) => expect(inFolder(project)([MAIN, ...argv]).status).toBe(0);
  const isAssumed = (name) => text.includes(name) && !new RegExp(`(init|--out) ${name.split("/")[0]}\\b`).test(text);
  if (isAssumed("my-system")) mama("init", "my-system");
  if (isAssumed("hardened/")) mama("harden", "my-system", "--out", "hardened");
  if (isAssumed("old-design.yaml")) cpSync(join(project, "my-system/design.yaml"), join(project, "old-design.yaml"));
  if (isAssumed("archives/my-run")) mama("harden", "support-desk", "--out", "archives/my-run");
  if (isAssumed("bugs")) inFolder(project)([MAIN, "fuzz", "my-system", "--out", "bugs"]);
  if (isAssumed("grid.yaml")) writeFileSync(join(project, "grid.yaml"), "systems: [support-desk]\n");
  if (/import|logs|backtest/.test(page)) cpSync("tests/external/docs", project, { recursive: true });
}

/** A game with models can at least be estimated, which checks its names and its config. */
const runnableIn = (page) =>
  commandsIn(page).flatMap((command) => {
    if (!needsMore(command)) return [command];
    const argv = command.argv.filter((word) => word !== "--dry-run");
    return argv[0] === "harden" ? [{ ...command, argv: [...argv, "--dry-run"] }] : [];
  });

// The guides are followed whole, below and in tutorial.test.ts and claude-code.test.ts.
const pages = PAGES.filter((page) => !page.includes("guides") && runnableIn(page).length > 0);

test.each(pages)("the commands in %s do what it says", (page) => {
  const project = scratch();
  const commands = runnableIn(page);
  furnish(project, page, commands.map(({ argv }) => argv.join(" ")).join("\n"));
  for (const { line, argv, exitCode } of commands) {
    const { status, stderr } = inFolder(project)([MAIN, ...argv]);
    expect(status, `${line}\n${stderr}`).toBe(exitCode);
  }
});

test("the README shows what `npm start` prints", () => {
  const { stdout } = inFolder(scratch())([MAIN, "harden", "support-desk"]);
  const samples = blocksIn("README.md", "text");
  expect(samples).not.toEqual([]);
  for (const sample of samples) expectPrinted(stdout, sample);
});

test("the guide for a coding team does what it says on the bundled team", () => {
  followGuide(codingGuide().bundled, scratch());
});

test("the guide for an experiment does what it says", () => {
  followGuide(readFileSync("docs/guides/experiment.md", "utf8"), scratch());
});

test("the library's example runs", () => {
  const project = scratch();
  mkdirSync(join(project, "node_modules"));
  symlinkSync(resolve("."), join(project, "node_modules", "mama-harden"));
  writeFileSync(join(project, "example.mjs"), blocksIn("docs/library.md", "js")[0]);
  const { stdout, stderr } = inFolder(project)(["example.mjs"]);
  expect(stdout, stderr).toMatch(/^[1-9]\d* true [\d.]+ .*controls:/s);
});
