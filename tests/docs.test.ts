import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { commandsIn, flagsByCommand, PAGES } from "./helpers/docs.js";

test("every command in the docs exists with its flags, and every flag that they name is some command's", async () => {
  const flags = await flagsByCommand();
  const commands = PAGES.flatMap(commandsIn);
  expect(commands.length).toBeGreaterThan(40);
  for (const { line, argv } of commands)
    expect(flags[argv[0]], line).toEqual(expect.arrayContaining(argv.filter((word) => word.startsWith("--"))));

  const known = [...Object.values(flags).flat(), "--help"];
  const named = PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/`(--[a-z-]+)[ `]/g)].map(([, flag]) => [page, flag]),
  );
  expect(named.filter(([, flag]) => !known.includes(flag))).toEqual([]);
});

test("every link in the docs leads to a file, and to a heading that it has", () => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} -]/gu, "")
        .replaceAll(" ", "-"),
    );
  const links = PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      file: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(50);
  expect(
    links.filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor))),
  ).toEqual([]);
});
