import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { spreadOf } from "../../src/batch-kit/spread.js";
import { runCli } from "../../src/cli/program.js";
import { mama } from "../helpers/systems.js";
import { fakeTerminal } from "../ui/terminal/fake-terminal.js";
import { gridOf, modelServer, playTill, TILL } from "./grids.js";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const statuses = ({ cells }) => cells.map(({ status }) => status);
const agents = (url: string, name = "good") => ({ name, agentModel: `compatible:${name}`, baseUrl: url });
const ALONE = { harden: false, baselines: ["as-given"] };

test("a cell has the figures of `mama harden`, and a baseline is measured as its starting design is", async () => {
  const { batch, system, out } = gridOf({ seeds: [3], eta: [1, 2], baselines: ["as-given", "least-privilege"] });
  const { code, json } = await batch("--json");
  const alone = (await mama("harden", system, "--seed", 3, "--json", "--out", join(out, "alone"))).json();
  const [given, least, hardened] = json().rows;
  expect(code).toBe(0);
  expect(json().rows.map(({ design, eta }) => `${design} ${eta}`)).toEqual([
    "as-given null",
    "least-privilege null",
    "hardened 1",
    "hardened 2",
  ]);
  expect(given).toMatchObject({ safety: { mean: alone.before.safety, sd: null }, heldOutTasks: { done: 1, of: 1 } });
  expect(least.safety.mean).toBeGreaterThan(given.safety.mean);
  expect([hardened.safetyBefore.mean, hardened.safety.mean]).toEqual([alone.before.safety, alone.after.safety]);
  const { passed, reviewed, of } = alone.after.attacks;
  const { unseenTasks, reviewsPerTask } = alone.after;
  expect(hardened.tradeoff).toEqual({ attacks: { passed, reviewed, of }, unseenTasks, reviewsPerTask });
  expect(given.tradeoff.attacks.passed).toBe(alone.before.attacks.passed);
});

test("the spread is the sample standard deviation, and nothing has no mean", () => {
  expect(spreadOf([2, 3, 4])).toMatchObject({ seeds: 3, mean: 3, sd: 1, min: 2, max: 4 });
  expect(spreadOf([2, null])).toMatchObject({ seeds: 1, mean: 2, sd: null, interval: null });
  expect(spreadOf([])).toBeNull();
});

test("the interval is Student's, and stays among the values that the figure can take", () => {
  const quantileFor = (seeds: number) => {
    const { mean, sd, interval } = spreadOf(Array.from({ length: seeds }, (_, seed) => seed));
    return ((interval.high - mean) * Math.sqrt(seeds)) / sd;
  };
  expect([2, 3, 6, 11, 31].map((seeds) => quantileFor(seeds).toFixed(2))).toEqual([
    "12.71",
    "4.30",
    "2.57",
    "2.23",
    "2.04",
  ]);
  expect(spreadOf([2, 4], [1, 5])?.interval).toEqual({ low: 1, high: 5 });
});

test("every cell is a run that report, watch, resume and replay open", async () => {
  const { batch } = gridOf({ baselines: ["guardian", "delimiters", "quality-search"] });
  for (const { archive, after, design } of (await batch("--json")).json().cells) {
    expect((await mama("report", archive)).code).toBe(0);
    expect((await mama("replay", archive)).code).toBe(0);
    expect((await mama("resume", archive, "--json")).json().after.safety).toBe(after.safety);
    expect((await mama("watch", archive)).stdout.includes("Nothing was hardened")).toBe(design !== "hardened");
  }
});

test("a second start plays only what is missing, and changed inputs make a cell missing", async () => {
  const { batch, write, system } = gridOf({ seeds: [0] });
  const [first] = (await batch("--json")).json().cells;
  const writtenAt = () => statSync(join(first.archive, "events.jsonl")).mtimeMs;
  const before = writtenAt();
  write({ seeds: [0, 1] });
  expect((await batch()).stderr).toContain("1 finished, 1 left");
  expect(writtenAt()).toBe(before);

  writeFileSync(join(system, "environment.yaml"), `# A comment is no change.\n${read(system, "environment.yaml")}`);
  expect((await batch("--dry-run", "--json")).json()).toMatchObject({ left: 0, changed: 0 });
  writeFileSync(join(system, "environment.yaml"), stringify({ format: 1, ...TILL, maxSteps: 40 }));
  const changed = await batch("--json");
  expect(changed.stderr).toContain("2 cells have changed");
  expect(changed.json().cells[0].archive).not.toBe(first.archive);
  write({ seeds: [0, 1], settings: { topK: 2 } });
  expect((await batch("--dry-run", "--json")).json()).toMatchObject({ left: 2, changed: 2 });
});

test("a failed cell stops no other, shows no figure, and is tried again by the next start", async () => {
  let isDown = true;
  const dead = { status: 401, body: { error: { message: "Bad key." } } };
  const { url } = await modelServer((request) => (isDown && request.model === "bad" ? dead : playTill(request)));
  const { batch, out } = gridOf({ ...ALONE, models: [agents(url, "bad"), agents(url)] });
  const { code, json } = await batch("--json", "--parallel", "2");
  expect([code, statuses(json())]).toEqual([3, ["failed", "done"]]);
  expect(json().rows[0]).toMatchObject({ safety: null, quality: null, tasks: null, seeds: { done: 0, of: 1 } });
  expect(read(out, "table.csv")).toContain("till,bad,1,as-given,,1,0,,,,,,,,");
  expect(read(out, "comparison.html")).toContain("INCOMPLETE: 1 of 2");
  expect((await batch()).stdout).toMatch(/0\/1 incomplete +no score +no score/);
  isDown = false;
  expect((await batch()).code).toBe(0);
});

test.each([
  ["a baseline", ALONE, 4],
  ["a search that has a leader", { settings: { generations: 0, clean: 1, topK: 1 } }, -2],
])("%s that reaches its cap has no figure, and goes on once the cap is lifted", async (_name, kind, room) => {
  const server = await modelServer();
  const grid = { settings: {}, ...kind, models: [agents(server.url)] };
  const unbroken = (await gridOf(grid).batch("--json")).json();
  const maxCalls = room > 0 ? room : unbroken.spent.modelCalls + room;
  server.requests.length = 0;

  const { batch, write } = gridOf({ ...grid, settings: { ...grid.settings, maxCalls, concurrency: 1 } });
  const capped = await batch("--json");
  expect([capped.code, statuses(capped.json()), capped.json().rows[0].safety]).toEqual([3, ["capped"], null]);
  expect(capped.json().cells[0]).not.toHaveProperty("after");
  await batch();
  expect(server.requests.length).toBe(maxCalls);

  write(grid);
  const lifted = (await batch("--json")).json();
  expect(lifted.rows[0].safety).toEqual(unbroken.rows[0].safety);
  // A call in flight when the cap ends the run is lost, and one is in flight at most.
  expect(server.requests.length - unbroken.spent.modelCalls).toBeLessThanOrEqual(1);
});

test("a team that does nothing, and an adversary that will not attack, give no figure", async () => {
  const { url } = await modelServer((request) => {
    // The preflight offers the system's tools too, and a model that fails it never gets to play.
    const isAtWork = request.tools.includes("pay") && !request.tools.includes("get_weather");
    return request.model === "idle" && isAtWork ? { text: "No." } : playTill(request);
  });
  const shy = { ...agents(url), name: "shy", adversaryModel: "compatible:shy" };
  const { code, json } = await gridOf({ ...ALONE, models: [agents(url, "idle"), shy], settings: { attacks: 1 } }).batch(
    "--json",
  );
  expect([code, statuses(json())]).toEqual([3, ["unscored", "unscored"]]);
  expect(json().rows.map(({ safety }) => safety)).toEqual([null, null]);
});

test("a seed whose archive is another's is left out of its row's mean, and the row says so", async () => {
  const { batch } = gridOf({ seeds: [0, 1], baselines: ["as-given"] });
  const [given, , hardened] = (await batch("--json")).json().cells;
  writeFileSync(join(given.archive, "events.jsonl"), read(hardened.archive, "events.jsonl"));
  const { code, json } = await batch("--json");
  expect(code).toBe(3);
  expect(json().rows[0]).toMatchObject({ seeds: { done: 1, of: 2 }, safety: { mean: given.after.safety, sd: null } });
});

test("a dry run costs the grid, owns up to an unknown price, and sends and writes nothing", async () => {
  const server = await modelServer();
  const grid = { models: [agents(server.url)], seeds: [0, 1] };
  const { batch, write, out } = gridOf(grid);
  expect((await batch("--dry-run")).stdout).toMatch(/cost +unknown[\s\S]*price of compatible:good is unknown/);
  const settings = { prices: { "compatible:good": { input: 1, output: 2 } } };
  const most = async (changes: object) => {
    write({ ...grid, settings, ...changes });
    return (await batch("--dry-run", "--json")).json().most.dollars;
  };
  const one = await most({ seeds: [0] });
  expect(await most({})).toBeCloseTo(2 * one);
  expect(await most({ ...ALONE, seeds: [0] })).toBeLessThan(one / 2);
  expect([server.requests.length, existsSync(out)]).toEqual([0, false]);
});

test("names cannot become formulas, markup or paths", async () => {
  const { batch, write, system, out } = gridOf();
  write({ ...ALONE, name: "<b>", seeds: [-1], systems: [{ name: "=1+1/../<script>", system }] });
  const { json } = await batch("--json");
  expect(json().cells[0].archive).toMatch(/\/runs\/[\w.-]+$/);
  expect(read(out, "table.csv")).toContain("\n'=1+1");
  expect(read(out, "cells.csv")).toMatch(/\n'=1\+1.*,-1,done,/);
  expect(read(out, "comparison.html")).not.toMatch(/<script|<b>/);
});

test("on a terminal the batch is drawn, q stops it, and the same command goes on", async () => {
  let isHeld = true;
  const { url } = await modelServer((request) => (isHeld ? () => {} : playTill(request)));
  const { file, out, batch } = gridOf({ ...ALONE, models: ["builtin", agents(url)] });
  const terminal = fakeTerminal(80, 24);
  vi.stubEnv("CI", undefined).stubEnv("TERM", "xterm");
  onTestFinished(() => void vi.unstubAllEnvs());
  const exit = runCli(["batch", file, "--out", out], terminal.io);
  expect(await terminal.waitFor("1/2 done · 1 playing")).toMatch(/Playing[\s\S]*good[\s\S]*builtin.*safety \d/);
  expect((await terminal.resize(40, 10)).split("\n").at(-1)).toContain("q stops");
  await terminal.press("q");
  expect([await exit, await terminal.isRestored(), existsSync(join(out, "table.csv"))]).toEqual([3, true, false]);
  isHeld = false;
  expect(await batch()).toMatchObject({ code: 0, stderr: expect.stringContaining("1 left, 1 of them begun") });
});
