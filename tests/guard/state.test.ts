import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/guard/state/store.js";
import { scratch } from "../helpers/systems.js";
import { testStore } from "./stores.js";

testStore("memory", async () => {
  const store = await openStore();
  return async () => store;
});
testStore("a folder", async () => {
  const folder = scratch();
  return () => openStore(folder);
});

async function listOnDisk(...entries) {
  const folder = scratch();
  const store = await openStore(folder);
  const log = store.log("g", "a");
  for (const entry of entries) await log.append(entry);
  const name = readdirSync(join(folder, "g")).find((file) => file.endsWith(".jsonl"));
  return { store, log, file: join(folder, "g", name) };
}

test("a line that was torn costs no later entry", async () => {
  const { store, log, file } = await listOnDisk(1);
  appendFileSync(file, '\n{"id":"torn","after":');
  expect(await log.append(2)).toBe(true);
  expect(await store.log("g", "a").read()).toEqual([1, 2]);
});

test("a file that has lost a line is not read as if it had not", async () => {
  const { store, file } = await listOnDisk(1, 2, 3);
  writeFileSync(file, readFileSync(file, "utf8").replace(/.*"entry":2.*/, ""));
  await expect(store.log("g", "a").read()).rejects.toThrow(/has lost a line/);
});

test.each([() => undefined, scratch])("lists are removed once their time is up, and no sooner", async (place) => {
  const store = await openStore(place());
  await store.log("g", "short").append("short", Date.now() + 1000);
  await store.log("g", "long").append("long", Date.now() + 7_200_000);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
  await store.log("g", "new").append("new");
  expect((await store.firsts("g")).sort()).toEqual(["long", "new"]);
});
