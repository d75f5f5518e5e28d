import { readFileSync } from "node:fs";
import { Text } from "ink";
import { expect, test, vi } from "vitest";
import { ICONS } from "../../../src/ui/terminal/icons.js";
import { KEYS } from "../../../src/ui/terminal/keys.js";
import { mount, type ScreenProgram } from "../../../src/ui/terminal/kit/mount.js";
import { fakeTerminal } from "./fake-terminal.js";

const quiet: ScreenProgram = { draw: () => <Text>hello</Text>, onKey() {}, tick: () => false };
const boom = (): never => {
  throw new Error("boom");
};
const Broken = boom;

test("closing gives back the screen as it was, and leaves no listener behind", async () => {
  const listeners = () => ["exit", "SIGINT", "SIGTERM", "SIGHUP"].map((name) => process.listenerCount(name));
  const before = listeners();
  const terminal = fakeTerminal();
  terminal.io.stdout.write("earlier output\n");
  const screen = mount(terminal.io, quiet);
  expect(await terminal.waitFor("hello")).not.toContain("earlier output");
  expect(await terminal.isRestored()).toBe(false);
  screen.close();
  await screen.closed;
  expect((await terminal.frame()).trim()).toBe("earlier output");
  expect(await terminal.isRestored()).toBe(true);
  expect(listeners()).toEqual(before);
});

test.each<[string, Partial<ScreenProgram>]>([
  ["drawing", { draw: boom }],
  ["a component", { draw: () => <Broken /> }],
  ["a key", { onKey: boom }],
  ["a tick", { tick: boom }],
])("an error in %s restores the terminal, and is handed on", async (_where, broken) => {
  vi.spyOn(console, "error").mockImplementation(() => {});
  const terminal = fakeTerminal();
  const failure = expect(mount(terminal.io, { ...quiet, ...broken }).closed).rejects.toThrow("boom");
  await terminal.press("x");
  await failure;
  expect(await terminal.isRestored()).toBe(true);
});

test("every key in the table arrives under its name there, and has one meaning", async () => {
  const keys = KEYS.flatMap((entry) => [...entry.keys]);
  const heard: string[] = [];
  const terminal = fakeTerminal();
  const screen = mount(terminal.io, { ...quiet, onKey: (key) => heard.push(key) });
  await terminal.press(...keys);
  screen.close();
  expect(heard).toEqual(keys);
  expect(new Set(keys).size).toBe(keys.length);
});

test("the docs list the keys and the icons that the UI has", () => {
  const docs = readFileSync(new URL("../../../docs/watching.md", import.meta.url), "utf8");
  const rowsUnder = (title: string) =>
    docs
      .split(`## ${title}\n`)[1]
      ?.split("\n## ")[0]
      ?.split("\n")
      .filter((line) => line.startsWith("| `"));
  expect(rowsUnder("Keys")).toEqual(
    KEYS.map(({ keys, help }) => `| ${keys.map((key) => `\`${key}\``).join(" ")} | ${help} |`),
  );
  expect(rowsUnder("Icons")).toEqual(Object.values(ICONS).map(({ glyph, meaning }) => `| \`${glyph}\` | ${meaning} |`));
});
