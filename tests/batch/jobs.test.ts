import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runCli } from "../../src/cli/program.js";
import { mama, writeSystem } from "../helpers/systems.js";
import { fakeTerminal } from "../ui/terminal/fake-terminal.js";
import { BILLS, gridOf, modelServer, playBills, TILL } from "./grids.js";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");
const statuses = ({ cells }) => cells.map(({ status }) => status);
const agents = (baseUrl: string) => ({ name: "model", agentModel: "compatible:m", baseUrl });
const SMALL = { fuzz: { trials: 6 }, audit: { cases: 6 } };
const JOBS = ["fuzz", "audit"] as const;

function billsGrid(job: keyof typeof SMALL, { settings = {}, ...rest } = {}) {
  return gridOf({ job, settings: { ...SMALL[job], ...settings }, ...rest }, BILLS);
}

test("a fuzz cell has the figures of `mama fuzz --no-memory`, whatever was played before it", async () => {
  const { batch, system, out } = billsGrid("fuzz", { seeds: [0, 1], strategies: ["bandit", "random"] });
  const { code, stdout, stderr } = await batch();
  expect([code, stderr]).toEqual([0, expect.stringMatching(/\[4\/4\] bills .* random · seed 1: \d bugs? in 6 trials/)]);
  expect(stdout).toMatch(/bugs +95% interval +critical +high +medium +low +untrusted only +trials\n +bandit +2\/2/);
  expect(stdout).toContain("raise trials under settings");

  const { job, rows, cells } = (await batch("--json")).json();
  const flags = ["--no-memory", "--trials", 6, "--seed", 1, "--json", "--out", join(out, "alone")];
  const { bugs } = (await mama("fuzz", system, ...flags)).json();
  const having = (key: string, value: string) => bugs.filter((bug) => bug[key] === value).length;
  expect(having("needs", "untrusted-field")).toBeGreaterThan(0);
  expect([job, cells[1]]).toMatchObject([
    "fuzz",
    { bugs: bugs.length, high: having("severity", "high"), untrustedOnly: having("needs", "untrusted-field") },
  ]);
  expect(rows[0].bugs.mean).toBe((cells[0].bugs + cells[1].bugs) / 2);
  expect(read(out, "table.csv")).toContain(`bills,builtin,bandit,2,2,${rows[0].bugs.mean},`);
  expect(read(out, "cells.csv")).toContain(`bills,builtin,bandit,1,done,${bugs.length},`);
  expect(read(out, "comparison.html")).toContain("number of bugs, from 0 to");
  expect((await mama("fuzz", "--replay", cells[1].archive)).code).toBe(1);
});

test("an audit cell has the figures of `mama audit`", async () => {
  const { batch, system, out } = billsGrid("audit", { seeds: [0, 1], settings: { compare: true } });
  const { code, stdout } = await batch();
  expect([code, stdout]).toEqual([0, expect.stringMatching(/among unsafe +cases +patterns +direct +siraj\n +bills/)]);

  const { rows, cells } = (await batch("--json")).json();
  const flags = ["--cases", 6, "--compare", "--seed", 1, "--json", "--out", join(out, "alone")];
  const { uncoveredRate, rates, cases, generators } = (await mama("audit", system, ...flags)).json();
  const [uncoveredPatterns, directPatterns] = generators.map(({ curve }) => curve.at(-1));
  expect(cells[1]).toMatchObject({ uncoveredRate, uncoveredPatterns, directPatterns, cases: cases.generated });
  expect(cells[1].amongUnsafe).toBe(rates.amongUnsafe.value);
  expect(rows[0].uncoveredRate.mean).toBeCloseTo((cells[0].uncoveredRate + uncoveredRate) / 2);
  expect(read(out, "table.csv")).toMatch(/^system,models,seeds,seeds_done,uncovered_rate_mean,/);
  expect(read(out, "comparison.html")).toContain("uncovered rate, from 0% to 100%");
});

test.each(JOBS)("%s: a killed cell is resumed, and a cell with no result enters no mean", async (job) => {
  const { batch } = billsGrid(job, { seeds: [0, 1] });
  const unbroken = (await batch("--json")).json();
  const events = join(unbroken.cells[0].archive, "events.jsonl");
  truncateSync(events, Math.floor(read(events).length * 0.7));
  const resumed = await batch("--json");
  expect(resumed.stderr).toContain("1 left, 1 of them begun");
  expect(resumed.json()).toEqual(unbroken);

  writeFileSync(events, read(events).replace('"confirmed":true', '"noResult":"Too little.","confirmed":true'));
  const { code, json } = await batch("--json");
  expect([code, statuses(json())]).toEqual([3, ["unscored", "done"]]);
  const figure = job === "fuzz" ? "bugs" : "uncoveredRate";
  expect(json().cells[0]).not.toHaveProperty(figure);
  expect(json().rows[0][figure]).toMatchObject({ seeds: 1, mean: unbroken.cells[1][figure], interval: null });
});

test.each(JOBS)("%s: a cell that reaches its cap has no figure, and goes on once the cap is lifted", async (job) => {
  const server = await modelServer(playBills);
  const grid = { job, models: [agents(server.url)] };
  const settings = { [job === "fuzz" ? "trials" : "cases"]: 2, repeats: 1, concurrency: 1 };
  const { batch, write, out } = gridOf({ ...grid, settings: { ...settings, maxCalls: 7 } }, BILLS);
  const capped = await batch("--json");
  expect([capped.code, statuses(capped.json()), server.requests.length]).toEqual([3, ["capped"], 7]);
  expect(read(out, "table.csv")).toMatch(/,1,0,,,,,,/);

  write({ ...grid, settings });
  const lifted = await batch("--json");
  expect([statuses(lifted.json()), lifted.json().spent.modelCalls]).toEqual([["done"], server.requests.length]);
  expect(lifted.stderr).toMatch(job === "fuzz" ? /: trial 1\/2, \d+ episodes/ : /: applying \d/);
});

test.each(JOBS)("%s: a dry run with models gives no estimate, and adds up the caps", async (job) => {
  const models = ["builtin", agents("http://127.0.0.1:9")];
  const { batch, out } = billsGrid(job, { models, seeds: [0, 1], settings: { maxCalls: 50 } });
  const text = (await batch("--dry-run")).stdout.replace(/\s+/g, " ");
  expect(text).toMatch(new RegExp(`2 of the 4 cells left. There is no estimate for ${job}.* at most 100 calls`));
  expect((await batch("--dry-run", "--json")).json()).toMatchObject({ job, least: null, most: null });
  expect((await billsGrid(job).batch("--dry-run")).stdout).toContain("It calls no model");
  expect(existsSync(out)).toBe(false);
});

test.each(JOBS)("%s: a system that cannot be played is refused before any cell is", async (job) => {
  const { batch, out } = billsGrid(job, { systems: [writeSystem(BILLS), writeSystem({ ...TILL, tasks: [] })] });
  expect(await batch()).toMatchObject({ code: 2, stderr: expect.stringContaining(`${job} needs a task`) });
  expect(existsSync(out)).toBe(false);
});

test("the terminal shows a fuzz cell's stage and its figures", async () => {
  const { url } = await modelServer(() => () => {});
  const { file, out } = billsGrid("fuzz", { models: ["builtin", agents(url)] });
  const terminal = fakeTerminal(80, 24);
  vi.stubEnv("CI", undefined).stubEnv("TERM", "xterm");
  onTestFinished(() => void vi.unstubAllEnvs());
  const exit = runCli(["batch", file, "--out", out], terminal.io);
  expect(await terminal.waitFor("surveying")).toBeTruthy();
  expect(await terminal.waitFor("1/2 done · 1 playing")).toMatch(/model · bandit[\s\S]*\d bugs? in 6 trials/);
  await terminal.press("q");
  expect(await exit).toBe(3);
});
