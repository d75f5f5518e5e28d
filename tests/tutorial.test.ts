import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "./helpers/systems.js";

test("the tutorial's commands do what it says", () => {
  const project = scratch();
  cpSync("examples/tutorial", project, { recursive: true });
  mkdirSync(join(project, "node_modules"));
  symlinkSync(resolve("."), join(project, "node_modules", "mama-harden"));
  const mama = 'mama() { node node_modules/mama-harden/dist/cli/main.js "$@"; }';

  const blocks = [...readFileSync("docs/tutorial.md", "utf8").matchAll(/```(\w+)\n(.*?)```/gs)];
  expect(blocks.length).toBeGreaterThan(5);
  let printed = "";
  for (const [, language, text] of blocks) {
    if (language === "js") writeFileSync(join(project, "app.mjs"), text);
    if (language === "text") for (const line of text.split("\n")) expect(printed).toContain(line);
    if (language !== "sh") continue;
    const { status, stdout, stderr } = spawnSync("sh", ["-ec", `${mama}\n${text}`], { cwd: project, encoding: "utf8" });
    expect(status, `${text}${stdout}${stderr}`).toBe(Number(/exits with (\d)/.exec(text)?.[1] ?? 0));
    printed = stdout;
  }
});
