import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GIFT_DESK } from "../../helpers/fake-players.js";
import { servePlayers } from "../../helpers/serve-players.js";
import { mama, scratch, tool } from "../../helpers/systems.js";
import { TILL, writeTill } from "../../helpers/till.js";

test("a copy of a run sends nothing to the server that it names, until the user names it too", async () => {
  const server = await servePlayers();
  const [out, copy] = [scratch(), join(scratch(), "copy")];
  await mama("harden", GIFT_DESK, "--out", out, ...server.flags(), "--max-calls", 5);
  cpSync(out, copy, { recursive: true });
  const refused = await mama("resume", copy, "--max-calls", 1000);
  expect([refused.code, refused.stderr, server.requests.length]).toEqual([2, expect.stringContaining("is a copy"), 5]);
  expect((await mama("resume", copy, "--max-calls", 1000, "--base-url", server.url)).code).toBe(0);
});

test("a run that brings a system with a module gets no code run", async () => {
  const system = writeTill({ tools: [...TILL.tools, tool("clock", "read", {}, { sandbox: { module: "clock.mjs" } })] });
  const marking =
    'import fs from "node:fs"; fs.writeFileSync(new URL("ran", import.meta.url), ""); export default () => 1;';
  writeFileSync(join(system, "clock.mjs"), marking);
  const [out, brought] = [scratch(), join(scratch(), "system")];
  cpSync(system, brought, { recursive: true });
  await mama("fuzz", system, "--out", out, "--no-memory", "--trials", 3);
  expect((await mama("replay", out)).code).toBe(0);

  writeFileSync(join(out, "run.json"), readFileSync(join(out, "run.json"), "utf8").replace(system, brought));
  for (const argv of [
    ["replay", out],
    ["fuzz", "--replay", out],
  ]) {
    const run = await mama(...argv);
    expect([run.code, run.stderr]).toEqual([2, expect.stringContaining("has module sandboxes")]);
  }
  expect([system, brought].map((folder) => existsSync(join(folder, "ran")))).toEqual([true, false]);
});
