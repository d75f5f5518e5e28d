import { readdirSync, readFileSync } from "node:fs";
import { mama } from "./systems.js";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs")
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
