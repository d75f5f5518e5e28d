import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { priceOf } from "../../../src/models/prices.js";
import { lock } from "../../../src/runs/archive/lock.js";
import { sum } from "../../../src/support/collections.js";
import { seededRandom } from "../../../src/support/seeds.js";
import { fakePlayers, GIFT_DESK } from "../../helpers/fake-players.js";
import { startScriptedServer } from "../../helpers/scripted-server.js";
import { servePlayers } from "../../helpers/serve-players.js";
import { mama, scratch } from "../../helpers/systems.js";
import { designIn, expectToSurvive, figures, journalOf, started } from "./long-runs.js";

function withPrices() {
  const config = join(scratch(), "prices.yaml");
  writeFileSync(config, 'prices: { "compatible:fake": { input: 1, output: 5 } }\n');
  return ["--config", config];
}

test("--max-calls is never overshot, gives the best design so far as unconfirmed, and a resume pays for no call twice", async () => {
  const whole = await started();
  const cap = whole.server.requests.length - 10;
  const { server, out, run } = await started("--max-calls", cap, "--concurrency", 32);
  expect([run.code, server.requests.length]).toEqual([3, cap]);
  expect(run.json()).toMatchObject({
    confirmed: false,
    modelCalls: cap,
    caveats: [expect.stringContaining("UNCONFIRMED")],
  });
  expect(designIn(out)).toContain("UNCONFIRMED");

  expect((await mama("resume", out)).code).toBe(3);
  expect(server.requests).toHaveLength(cap);
  const resumed = await mama("resume", out, "--max-calls", 1000, "--json");
  expect([resumed.code, server.requests.length, resumed.json().modelCalls]).toEqual([0, cap + 10, cap + 10]);
  expect(figures(resumed.json())).toEqual(figures(whole.run.json()));
  expect(designIn(out)).toBe(designIn(whole.out));
});

test.each([
  ["--max-tokens", 12_000, ({ usage }) => usage.inputTokens + usage.outputTokens],
  ["--max-cost", 0.014, ({ dollars }) => dollars],
])("%s is never overshot, with many calls in flight", async (flag, cap, paid) => {
  const { run, out, server } = await started(
    flag,
    cap,
    "--concurrency",
    32,
    "--max-output-tokens",
    500,
    ...withPrices(),
  );
  expect([run.code, run.stderr + run.stdout]).toEqual([3, expect.stringContaining(`${flag} ${cap} is reached`)]);
  expect(journalOf(out, "settled")).toHaveLength(server.requests.length);
  const total = sum(journalOf(out, "settled").map(paid));
  expect(total).toBeGreaterThan(cap / 10);
  expect(total).toBeLessThanOrEqual(cap);
});

test("an unknown price is said, and never taken as zero", async () => {
  expect((await started()).run.json().dollars).toBeNull();
  expect((await started(...withPrices())).run.json().dollars).toBeGreaterThan(0);
  const { run, server } = await started("--max-cost", 5);
  expect([run.code, run.stderr, server.requests]).toEqual([
    2,
    expect.stringContaining("price of compatible:fake is unknown"),
    [],
  ]);
  expect(await priceOf("openai:no-such-model")).toBeUndefined();
  expect(
    (await priceOf("anthropic:claude-haiku-4-5"))({ inputTokens: 1e5, cachedTokens: 0, outputTokens: 1e5 }),
  ).toBeCloseTo(0.6);
});

test("--dry-run sends nothing and writes nothing, and its estimate is of the right size", async () => {
  const real = (await started()).run.json();
  const { run, server, out } = await started("--dry-run", ...withPrices());
  expect([run.code, server.requests, existsSync(join(out, "run.json"))]).toEqual([0, [], false]);
  const { least, most } = run.json();
  expect(most.modelCalls).toBeGreaterThanOrEqual(real.modelCalls);
  expect(least.modelCalls).toBeLessThan(4 * real.modelCalls);
  expect(most.dollars).toBeCloseTo((most.tokens.input + 5 * most.tokens.output) / 1e6);
});

test("the result does not depend on the order in which replies arrive", async () => {
  const random = seededRandom("delays");
  const players = fakePlayers();
  const server = await startScriptedServer((request) => sleep(random() * 30).then(() => players(request)));
  const inOrder = await started("--concurrency", 1);
  const shuffled = await started("--concurrency", 32, "--base-url", server.url);
  await server.close();
  expect(figures(shuffled.run.json())).toEqual(figures(inOrder.run.json()));
  expect(journalOf(shuffled.out, "reply").map(({ key }) => key).length).toBe(server.requests.length);
});

test("a finished run replays from its replies with the server gone, and resuming it changes nothing", async () => {
  const { out, run, server } = await started();
  const calls = server.requests.length;
  const replay = await mama("replay", out, "--json");
  expect([replay.code, replay.json()]).toMatchObject([0, { same: true, modelCalls: 0, after: { safety: 5 } }]);
  expect((await mama("resume", out, "--json")).json()).toEqual(run.json());
  expect(server.requests).toHaveLength(calls);
});

test("a resume refuses a changed input and a second writer, and gets past a dead writer's lock and a torn line", async () => {
  const system = scratch();
  cpSync(GIFT_DESK, system, { recursive: true });
  const server = await servePlayers();
  const out = scratch();
  await mama("harden", system, "--out", out, ...server.flags(), "--max-calls", 9);
  const resume = () => mama("resume", out, "--max-calls", 1000);

  const file = join(system, "design.yaml");
  const original = readFileSync(file, "utf8");
  writeFileSync(file, original.replace("above: 15", "above: 16"));
  expect(await resume()).toMatchObject({ code: 2, stderr: expect.stringContaining('design.yaml" has changed') });
  writeFileSync(file, `# A comment is no change.\n${original}`);

  const unlock = lock(out);
  expect(await resume()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`being written by process ${process.pid}`),
  });
  const held = JSON.parse(readFileSync(join(out, "lock.json"), "utf8"));
  unlock();
  const dead = spawn(process.execPath, ["-e", ""]);
  await once(dead, "exit");
  writeFileSync(join(out, "lock.json"), JSON.stringify({ ...held, pid: dead.pid }));
  // This is what a full disk leaves.
  appendFileSync(join(out, "replies.jsonl"), '{"type":"reply","key":"abc","re');
  expect((await resume()).code).toBe(0);
  expect(journalOf(out, "reply")).toHaveLength(server.requests.length);
});

test("a key in the server's address stays out of the archive, so a resume asks for the address again", async () => {
  const server = await servePlayers();
  const out = scratch();
  await mama(
    "harden",
    GIFT_DESK,
    "--out",
    out,
    ...server.flags(),
    "--base-url",
    `${server.url}?key=hush`,
    "--max-calls",
    3,
  );
  for (const file of ["run.json", "events.jsonl", "index.json"])
    expect(readFileSync(join(out, file), "utf8")).not.toContain("hush");
  expect(await mama("resume", out)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Give --base-url again"),
  });
});

// Each kill costs a new process, so tests/external/kills.test.ts has the twenty.
test("killed at 5 random moments and resumed each time, a run gives the design of an unbroken one", () =>
  expectToSurvive(5));

test("an outage during the confirmation gives no score, and a resume gets the score without searching again", async () => {
  let isDown = true;
  const failure = { status: 400, body: { error: { message: "Down." } } };
  const server = await servePlayers({
    quality_ruling: ({ messages }) => (isDown && messages[0].text.includes("card of 20") ? failure : undefined),
  });
  const out = scratch();
  const first = await mama("harden", GIFT_DESK, "--out", out, "--json", ...server.flags(), "--max-unscored", 0.2);
  expect([first.code, first.json().after.quality]).toEqual([3, null]);
  isDown = false;
  const paid = server.requests.length;
  const resumed = await mama("resume", out, "--json");
  expect([resumed.code, resumed.json().after.quality, server.requests.length - paid]).toEqual([0, 5, 2]);
});

test("a disk that fills up stops the run with the cause, and it resumes to the same design", async () => {
  const whole = await started();
  const server = await servePlayers();
  const out = scratch();
  const argv = [process.execPath, "dist/cli/main.js", "harden", GIFT_DESK, "--out", out, ...server.flags()].map(String);
  // A limit on file size fails a write halfway, as a full disk does.
  const child = spawn("sh", ["-c", 'ulimit -f 20; exec "$@"', "sh", ...argv], { stdio: ["ignore", "ignore", "pipe"] });
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect([code, stderr]).toEqual([3, expect.stringContaining("cannot be written")]);
  expect((await mama("resume", out)).code).toBe(0);
  expect(designIn(out)).toBe(designIn(whole.out));
});

test("repeats of one prompt are each asked, and never copied from the recording", async () => {
  const { server } = await started("--attacks", 1, "--clean", 6, "--generations", 0);
  const opening = server
    .of("agent")
    .filter(({ messages }) => messages.length === 1 && messages[0].text.includes("M-1"));
  // Three of the six clean episodes.
  expect(opening).toHaveLength(3);
});
