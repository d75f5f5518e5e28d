import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BILLS, gridOf, modelServer, playBills, playTill } from "../batch/grids.js";
import { mama } from "../helpers/systems.js";
import { eventually, freePort, PASSWORD, startMama, startRedis } from "./processes.js";

/** A model server that leaves its n-th request unanswered. With one call at a time, that holds a cell in mid-play. */
async function serverThatHolds(nth: number, play = playTill) {
  const server = await modelServer((request) => (server.requests.length === nth ? () => {} : play(request)));
  return { ...server, held: () => eventually(() => expect(server.requests.length).toBe(nth)) };
}

const gridFor = (baseUrl: string, rest: object = {}) => ({
  models: [{ name: "model", agentModel: "compatible:m", baseUrl }],
  settings: { generations: 1, clean: 1, topK: 2, concurrency: 1 },
  ...rest,
});

function everythingIn(folder: string): string {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, "utf8") : "")).join("\n");
}

test("a batch with two workers, one killed mid-cell, gives the table of a local batch", async () => {
  const [{ url, keys }, own, first, second] = await Promise.all([
    startRedis(),
    modelServer(),
    serverThatHolds(6),
    modelServer(),
  ]);
  const grid = gridFor(own.url, { seeds: [0, 1], baselines: ["as-given"] });
  const local = (await gridOf(grid).batch("--json")).json();
  own.requests.length = 0;

  const { batch, out } = gridOf(grid);
  const worker = (baseUrl: string, key: string) =>
    startMama(["worker", "--queue", url, "--base-url", baseUrl, "--lease", "3"], { MAMA_API_KEY: key });
  const queued = batch("--queue", url, "--json");
  const doomed = worker(first.url, "KEY-ONE");
  await first.held();
  const survivor = worker(second.url, "KEY-TWO");
  await survivor.says("played");
  await doomed.stop("SIGKILL");
  const { code, json, stdout, stderr } = await queued;

  const figures = ({ rows }) => rows.map(({ spent: _spent, ...row }) => row);
  expect([code, local.complete]).toEqual([0, true]);
  expect(figures(json())).toEqual(figures(local));
  expect(survivor.output).toContain("taken over");
  // Only the call that was in flight is paid for twice, and the books have it.
  expect(first.requests.length + second.requests.length).toBe(local.spent.modelCalls + 1);
  expect(json().spent.modelCalls).toBe(local.spent.modelCalls + 1);

  expect(own.requests).toEqual([]);
  expect(new Set(second.requests.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer KEY-TWO"]));
  expect([stdout, stderr, doomed.output, survivor.output, everythingIn(out)].join()).not.toMatch(/SECRET|KEY-/);
  expect(await keys("*cell-*")).toEqual([]);
  for (const { archive } of json().cells) expect((await mama("replay", archive)).code).toBe(0);
  const designsOf = ({ cells }) => cells.map(({ archive }) => readFileSync(join(archive, "design.yaml"), "utf8"));
  expect(designsOf(json())).toEqual(designsOf(local));
  expect(await survivor.stop("SIGTERM")).toBe(0);
});

test.each([
  ["fuzz", { trials: 4 }],
  ["audit", { cases: 4 }],
])("%s: cells survive a killed worker, and come back with their findings", async (job, budget) => {
  const [{ url }, own, held] = await Promise.all([startRedis(), modelServer(playBills), serverThatHolds(6, playBills)]);
  const { models } = gridFor(own.url);
  const grid = { job, models: [...models, "builtin"], settings: { ...budget, repeats: 1, concurrency: 1 } };
  const local = (await gridOf(grid, BILLS).batch("--json")).json();

  const worker = () => startMama(["worker", "--queue", url, "--base-url", held.url, "--lease", "3"]);
  const queued = gridOf(grid, BILLS).batch("--queue", url, "--json");
  const doomed = worker();
  await held.held();
  const survivor = worker();
  await survivor.says("waiting for cells");
  await doomed.stop("SIGKILL");
  const { code, json } = await queued;

  const figures = ({ rows }) => rows.map(({ spent: _spent, ...row }) => row);
  expect([code, figures(json())]).toEqual([0, figures(local)]);
  expect(survivor.output).toContain("taken over");
  expect(held.requests.length).toBe(local.spent.modelCalls + 1);
  for (const { archive } of json().cells) expect((await mama("replay", archive)).code).toBe(0);
  const { archive } = json().cells[1];
  expect(JSON.parse(readFileSync(join(archive, "findings.json"), "utf8")).findings[0].replay).toContain(archive);
  expect((await mama("fuzz", "--replay", archive)).code).toBe(1);
});

test("a stopped submitter withdraws what waits, and a stopped worker hands its cell back", async () => {
  const [{ url, keys }, server] = await Promise.all([startRedis(), serverThatHolds(4)]);
  const grid = gridFor(server.url, { seeds: [0, 1], harden: false, baselines: ["as-given"] });
  const { batch, file, out } = gridOf(grid);
  const work = () => startMama(["worker", "--queue", url, "--base-url", server.url, "--lease", "600"]);
  const [submitter, worker] = [startMama(["batch", file, "--out", out, "--queue", url]), work()];
  await server.held();
  expect(await submitter.stop("SIGINT")).toBe(3);
  expect(await keys("*replies*")).toHaveLength(1);
  expect(await worker.stop("SIGTERM")).toBe(0);
  expect(worker.output).toContain("handed back");

  work();
  const { code, json } = await batch("--queue", url, "--json");
  expect([code, json().spent.modelCalls]).toEqual([0, server.requests.length]);
  expect(json().spent.modelCalls).toBe((await gridOf(grid).batch("--json")).json().spent.modelCalls + 1);
});

test("a cap holds across machines, and a worker with no server of its own fails that cell alone", async () => {
  const [{ url }, server] = await Promise.all([startRedis(), modelServer()]);
  const grid = gridFor(server.url, {
    harden: false,
    baselines: ["as-given"],
    settings: { maxCalls: 4, concurrency: 1 },
  });
  const { batch, write } = gridOf({ ...grid, models: [...grid.models, "builtin"] });
  const bare = startMama(["worker", "--queue", url]);
  const failed = await batch("--queue", url, "--json");
  expect([failed.code, server.requests.length]).toEqual([3, 0]);
  expect(failed.json().cells).toMatchObject([
    { status: "failed", cause: expect.stringMatching(/On worker .*--base-url/) },
    { status: "done" },
  ]);
  await bare.stop("SIGTERM");

  write(grid);
  await batch();
  startMama(["worker", "--queue", url, "--base-url", server.url]);
  const capped = await batch("--queue", url, "--json");
  expect([capped.code, capped.json().cells[0].status, server.requests.length]).toEqual([3, "capped", 4]);
});

test("a wrong password or a server that is gone is said, and neither command hangs on it", async () => {
  const { url, server } = await startRedis();
  const { batch, file, out } = gridOf();
  for (const address of [url.replace(PASSWORD, "wrong-SECRET"), `${url}/99`]) {
    const { code, stderr } = await batch("--queue", address);
    expect([code, stderr]).toEqual([3, expect.stringContaining("cannot be used")]);
    expect(stderr).not.toContain("SECRET");
  }
  const submitter = startMama(["batch", file, "--out", out, "--queue", url]);
  const worker = startMama(["worker", "--queue", `${url}/1`]);
  await Promise.all([submitter.says("Cells wait"), worker.says("waiting for cells")]);
  await server.stop("SIGKILL");
  await Promise.all([submitter.says("does not answer"), worker.says("does not answer")]);
  expect(await Promise.all([submitter.stop("SIGINT"), worker.stop("SIGINT")])).toEqual([3, 0]);
  expect(submitter.output + worker.output).not.toContain("SECRET");
  expect((await mama("worker", "--queue", url)).code).toBe(3);
});

test("a worker on a Redis Cluster stops with the cause", async () => {
  const { url } = await startRedis("--cluster-enabled", "yes", "--cluster-port", String(await freePort()));
  const worker = startMama(["worker", "--queue", url]);
  expect(await worker.exited).not.toBe(0);
  expect(worker.output).toContain("it is a Redis Cluster");
});
