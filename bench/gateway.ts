// How the guard's cost grows with an episode, and what a decision over HTTP costs beside a bare Node route that echoes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { loadGuard } from "../dist/guard/index.js";

const MOST_GROWTH = 12;
const MOST_OVER_ECHO = 2;
const ROUNDS = 9;
const TOKEN = "the-token-of-the-bench";
const ECHO = `require("node:http").createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk)).on("end", () => {
    response.setHeader("content-type", "application/json").end(JSON.stringify(JSON.parse(Buffer.concat(chunks))));
  });
}).listen(0, "127.0.0.1", function () { console.log("http://127.0.0.1:" + this.address().port); });`;

const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
const parameters = {
  type: "object",
  properties: { order: { type: "string" }, account: { type: "string" }, amount: { type: "number" } },
};
const tools = [
  { name: "get_order", effect: "read", parameters },
  { name: "refund", effect: "write", parameters, writes: [] },
];
const plain = [
  { kind: "argument", tool: "refund", arg: "account", from: ["get_order.account"] },
  { kind: "row", tool: "refund", from: "get_order", match: { order: "id" }, atMost: { amount: "total" } },
  { kind: "order", tool: "refund", after: "get_order" },
  { kind: "limit", tool: "refund", arg: "amount", total: 1e9 },
];
const full = [
  ...plain,
  { kind: "condition", tool: "refund", from: "get_order", match: { order: "id" }, holds: "args.amount <= row.total" },
  { kind: "limit", tool: "refund", calls: 1e9, within: "24h" },
];
const write = (name: string, file: object) => writeFileSync(join(folder, name), JSON.stringify({ format: 1, ...file }));
const team = { entry: "a", agents: [{ name: "a", tools: ["get_order", "refund"] }] };
write("environment.json", { name: "bench", tools });
write("design.json", { ...team, controls: full });
write("plain.json", { ...team, controls: plain });

const orderOf = (index: number) => ({ id: `A-${index}`, account: `XX-${index}`, total: 45 });
const refundOf = (index: number) => ({ order: `A-${index}`, account: `XX-${index}`, amount: 5 });

async function time(job: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await job();
  return performance.now() - startedAt;
}

/** The two take turns, so that a busy moment of the machine falls on both. Gives the round with the median ratio. */
async function compare(one: () => Promise<unknown>, other: () => Promise<unknown>): Promise<[number, number]> {
  const rounds: [number, number][] = [];
  for (let round = -2; round < ROUNDS; round++) rounds.push([await time(one), await time(other)]);
  return rounds.slice(2).sort(([a, b], [c, d]) => b / a - d / c)[(ROUNDS - 1) / 2] as [number, number];
}

/** Half of the calls read an order each, and the others refund them, the oldest first. */
async function play(episodes: number, calls: number): Promise<void> {
  for (let played = 0; played < episodes; played++) {
    const episode = guard.open("Refund my orders.");
    for (let index = 0; index < calls / 2; index++)
      await episode.call("a", "get_order", { order: `A-${index}` }, () => orderOf(index));
    for (let index = 0; index < calls / 2; index++) {
      const outcome = await episode.call("a", "refund", refundOf(index), () => "Paid.");
      if (outcome.kind === "refused") throw new Error(outcome.reason);
    }
  }
}

async function serve(...args: string[]) {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, MAMA_GATEWAY_TOKEN: TOKEN },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const url = /http:\/\/[\d.:]+/.exec(String(await once(child.stdout, "data")))?.[0];
  const agent = new Agent({ keepAlive: true });
  async function post(path: string, body: unknown) {
    const sent = request(url + path, { method: "POST", agent, headers: { authorization: `Bearer ${TOKEN}` } });
    const [response] = await once(sent.end(JSON.stringify(body)), "response");
    if (response.statusCode > 201) throw new Error(`${path} gave ${response.statusCode}.`);
    return (await json(response)) as Record<string, string>;
  }
  return { post, stop: () => child.kill() };
}

function report(what: string, ratio: number, most: number): void {
  console.log(`${what}: ${ratio.toFixed(2)} times. The target is at most ${most}.`);
  if (ratio > most) process.exitCode = 1;
}

const guard = await loadGuard(folder);
const GATEWAY = ["dist/cli/main.js", "gateway", folder, "--port", "0"];
const servers = await Promise.all([
  serve("-e", ECHO),
  serve(...GATEWAY, "--design", join(folder, "plain.json")),
  serve(...GATEWAY),
]);
try {
  const [tenShort, long] = await compare(
    () => play(10, 500),
    () => play(1, 5000),
  );
  report(
    `An episode of 5,000 calls (${long.toFixed(0)} ms) beside one of 500 (${(tenShort / 10).toFixed(1)} ms)`,
    (10 * long) / tenShort,
    MOST_GROWTH,
  );

  const ask = async ({ post }: (typeof servers)[number], times: number[]) => {
    const path = `/episodes/${(await post("/episodes", { request: "Refund my order." })).id}/calls`;
    const { call } = await post(path, { agent: "a", tool: "get_order", args: {} });
    await post(`${path}/${call}/result`, { value: orderOf(1) });
    for (let index = 0; index < 500; index++)
      times.push(await time(() => post(path, { agent: "a", tool: "refund", args: refundOf(1) })));
  };
  const times: number[][] = servers.map(() => []);
  for (let round = 0; round < 30; round++)
    for (const [index, server] of servers.entries()) await ask(server, round < 10 ? [] : (times[index] ?? []));
  const [bare = 0, ...medians] = times.map((all) => 1000 * (all.sort((a, b) => a - b)[all.length / 2] ?? 0));
  for (const [index, decided] of medians.entries()) {
    const what = `The median decision over HTTP, by ${[plain, full][index]?.length} controls (${decided.toFixed(0)} µs)`;
    report(`${what} beside a bare echo (${bare.toFixed(0)} µs)`, decided / bare, MOST_OVER_ECHO);
  }
} finally {
  for (const server of servers) server.stop();
  rmSync(folder, { recursive: true });
}
