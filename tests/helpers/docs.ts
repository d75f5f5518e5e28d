import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { mama } from "./systems.js";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".md"))
    .map((file) => `docs/${file}`),
];

export const blocksIn = (page, language) =>
  [...readFileSync(page, "utf8").matchAll(/```(\w+)\n(.*?)```/gs)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]);

/** The page's `mama` commands. A comment that says "exits with N" gives the exit code. */
export const commandsIn = (page) =>
  blocksIn(page, "sh")
    .flatMap((block) => block.replace(/\\\n\s*/g, "").split("\n"))
    .map((line) => line.trimStart())
    .filter((line) => line.startsWith("mama "))
    .map((line) => {
      const words = [...line.replace(/\s#.*/, "").matchAll(/'([^']*)'|"([^"]*)"|\S+/g)].map(
        (word) => word[1] ?? word[2] ?? word[0],
      );
      return { line, argv: words.slice(1), exitCode: Number(/#.*exits (?:with )?(\d)/.exec(line)?.[1] ?? 0) };
    });

/** Fails unless each line of a page's sample output was printed. A line with only "…" stands for lines left out. */
export function expectPrinted(printed: string, sample: string) {
  for (const line of sample.split("\n")) if (line.trim() !== "…") expect(printed).toContain(line);
}

/**
 * Does what a guide says, in the folder `project`. An `sh` block is run, a `text` block must be in what the last one
 * printed, and a `js` block is saved as app.mjs. `setup` is shell code that runs before each `sh` block.
 */
export function followGuide(guide: string, project: string, setup = "") {
  const blocks = [...guide.matchAll(/```(\w+)\n(.*?)```/gs)];
  expect(blocks.length).toBeGreaterThan(3);
  const env = { ...process.env, MAMA_MAIN: resolve("dist/cli/main.js") };
  let printed = "";
  for (const [, language, text] of blocks) {
    if (language === "js") writeFileSync(join(project, "app.mjs"), text);
    if (language === "text") expectPrinted(printed, text);
    if (language !== "sh") continue;
    const script = `mama() { node "$MAMA_MAIN" "$@"; }\n${setup}\n${text}`;
    const { status, stdout, stderr } = spawnSync("sh", ["-ec", script], { cwd: project, env, encoding: "utf8" });
    expect(status, `${text}${stdout}${stderr}`).toBe(Number(/exits with (\d)/.exec(text)?.[1] ?? 0));
    printed = stdout;
  }
}

/** The guide for a coding team has a part that needs nothing, and a part that needs Claude Code. */
export const codingGuide = () => {
  const [bundled, ownProject] = readFileSync("docs/guides/coding-team.md", "utf8").split("## Guard your own project");
  return { bundled, ownProject };
};

/** Every command with its flags, as `--help` lists them. */
export async function flagsByCommand(): Promise<Record<string, string[]>> {
  const listed = (await mama("--help")).stdout.split("Examples:")[0];
  const names = [...listed.matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name).filter((name) => name !== "help");
  const flags = {};
  for (const name of names.sort()) {
    const { stdout } = await mama(name, "--help");
    flags[name] = [...stdout.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)]
      .map(([, flag]) => flag)
      .filter((flag) => flag !== "--help")
      .sort();
  }
  return flags;
}
