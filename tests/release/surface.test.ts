import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Settings } from "../../src/game/settings.js";
import { flagsByCommand } from "../helpers/docs.js";
import { mama, scratch } from "../helpers/systems.js";

// A released name stays for good. A new one is added to surface.json, and none is ever taken out of it.
const PINNED = JSON.parse(readFileSync("tests/release/surface.json", "utf8"));
const SYSTEM = "tests/release/format-1/system";

test("the commands and their flags are the released ones", async () => {
  expect(await flagsByCommand()).toEqual(PINNED.commands);
});

test("the exports, types included, are the released ones", () => {
  const entries = Object.entries(JSON.parse(readFileSync("package.json", "utf8")).exports).map(
    ([entry, { default: file }]) => {
      const source = readFileSync(file.replace("dist", "src").replace(/js$/, "ts"), "utf8");
      const names = [...source.matchAll(/\{([^}]*)\}/g)].flatMap(([, list]) =>
        list.split(",").flatMap((name) => name.match(/\w+\s*$/)?.[0].trim() ?? []),
      );
      return [entry, names.sort()];
    },
  );
  expect(Object.fromEntries(entries)).toEqual(PINNED.exports);
});

test("the keys of a config file are the released ones", () => {
  expect(Object.keys(Settings.shape).sort()).toEqual(PINNED.settings);
});

test.each(Object.entries(PINNED.json))("%s --json has its released keys", async (command, keys) => {
  const more = {
    harden: ["--out", join(scratch(), "run")],
    fuzz: ["--out", join(scratch(), "run"), "--no-memory", "--trials", 2],
    audit: ["--out", join(scratch(), "run"), "--cases", 2],
    play: ["--task", "pay-I-1"],
    eval: ["--baselines", "none", "--threats", "injection"],
  };
  const run = await mama(command, SYSTEM, "--json", ...(more[command] ?? []));
  expect(Object.keys(run.json()).sort()).toEqual(keys);
});
