import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { unpack } from "../../src/batch/queue/bundle.js";
import { jobOf, openJob } from "../../src/batch/queue/job.js";
import { loadSystem } from "../../src/hazards/brief.js";
import { builtInSystems } from "../../src/policy/load.js";
import { inputsOf } from "../../src/runs/archive/run-file.js";
import { settingsFrom } from "../../src/runs/settings.js";
import { parseAddress } from "../../src/support/redis-address.js";
import { scratch, systemOf, tool, writeSystem } from "../helpers/systems.js";
import { gridOf, TILL } from "./grids.js";

const overTheWire = (value: unknown) => JSON.parse(JSON.stringify(value));
const tillJob = async (given = {}) =>
  overTheWire(jobOf({ job: "harden", system: await systemOf(TILL), settings: settingsFrom(given) }));
const packed = (text: string) => gzipSync(text).toString("base64");

test.each(builtInSystems())("%s reaches a worker unchanged", async (name) => {
  const system = await loadSystem(name);
  const opened = await openJob(overTheWire(jobOf({ job: "fuzz", system, settings: settingsFrom({}) })), {});
  expect(opened.job).toBe("fuzz");
  expect(inputsOf(opened.system)).toEqual(inputsOf(system));
});

test("a system with a module is refused at submit, and again at the worker", async () => {
  const folder = writeSystem({
    ...TILL,
    tools: [...TILL.tools, tool("look", "read", {}, { sandbox: { module: "a.mjs" } })],
  });
  writeFileSync(join(folder, "a.mjs"), "export default () => 1;");
  const submitted = await gridOf({ systems: [folder] }).batch("--dry-run", "--queue", "redis://127.0.0.1");
  expect(submitted).toMatchObject({ code: 2, stderr: expect.stringMatching(/grid.yaml:2: .*never loads code/) });

  const [job, marker] = [await tillJob(), join(folder, "loaded")];
  writeFileSync(join(folder, "b.mjs"), `import fs from "node:fs"; fs.writeFileSync(${JSON.stringify(marker)}, "");`);
  job.environment.tools[0].sandbox = { module: join(folder, "b.mjs") };
  await expect(openJob(job, {})).rejects.toThrow("never loads code");
  await expect(openJob({ ...job, environment: { ...job.environment, folder } }, {})).rejects.toThrow('"folder"');
  expect(existsSync(marker)).toBe(false);
});

test("a job neither carries a model server's address nor may name one", async () => {
  const job = await tillJob({ model: "compatible:x", baseUrl: "http://grid.invalid/?key=SECRET" });
  expect(JSON.stringify(job)).not.toMatch(/SECRET|grid\.invalid/);
  expect((await openJob(job, { baseUrl: "http://own.invalid" })).settings.baseUrl).toBe("http://own.invalid");
  job.settings.baseUrl = "http://grid.invalid";
  await expect(openJob(job, {})).rejects.toThrow('Unknown key "baseUrl"');
});

test("a job from another version, and what is no job, are refused", async () => {
  await expect(openJob({ ...(await tillJob()), version: "9.0.0" }, {})).rejects.toThrow("from mama 9.0.0");
  for (const data of [null, "text", {}]) await expect(openJob(data, {})).rejects.toThrow("the job");
});

test("only an archive's own files, of a bounded size, come back", () => {
  const open = (name: string, data: string, maxBytes?: number) =>
    unpack({ files: { [name]: data } }, (result) => ({ "findings.json": JSON.stringify(result) }), maxBytes);
  for (const name of ["../events.jsonl", "run.json", "lock.json", "findings.json"])
    expect(() => open(name, packed("x"))).toThrow("refused");
  for (const data of ["not gzip", packed("not JSON\n")]) expect(() => open("events.jsonl", data)).toThrow("damaged");
  expect(() => open("events.jsonl", packed("x".repeat(2000)), 1000)).toThrow("the most");

  const folder = scratch();
  open("events.jsonl", packed('{}\n{"type":"run-finished","result":{}}\n')).writeTo(folder);
  expect(readdirSync(folder)).toEqual(["events.jsonl", "findings.json"]);
  open("events.jsonl", packed('{}\n{"type":"run-fini')).writeTo(folder);
  expect(readdirSync(folder)).toEqual(["events.jsonl"]);
});

test("an address is shown without its password, and a bad one is not quoted", () => {
  expect(parseAddress("rediss://me:p%40ss@[::1]:7000/2", {})).toEqual({
    shown: "rediss://[::1]:7000/2",
    options: { host: "::1", port: 7000, db: 2, username: "me", password: "p@ss", tls: {} },
  });
  expect(parseAddress("redis://host", { MAMA_REDIS_PASSWORD: "SECRET" }).options.password).toBe("SECRET");
  for (const text of [
    "http://:SECRET@h",
    "redis://h?password=SECRET",
    "redis://me:1/SECRET@h",
    "redis://:SECRET%@h",
    "redis://",
  ])
    expect(() => parseAddress(text)).toThrow(/^--queue is not the address of a Redis server.$/);
});
