// One game against a loopback server that answers in 100 ms, one call at a time and then 32 at a time.
import { setTimeout as sleep } from "node:timers/promises";
import { harden, loadSystem } from "../dist/index.js";
import { fakePlayers, GIFT_DESK } from "../tests/helpers/fake-players.js";
import { startScriptedServer } from "../tests/helpers/scripted-server.js";

const LATENCY_MS = 100;
const TARGET = 0.1;

const players = fakePlayers();
const server = await startScriptedServer((request) => sleep(LATENCY_MS).then(() => players(request)));
const system = await loadSystem(GIFT_DESK);

async function play(concurrency: number, attacks = 25) {
  const startedAt = performance.now();
  const settings = { model: "compatible:scripted", baseUrl: server.url, concurrency, attacks, generations: 1 };
  const { modelCalls, after } = await harden(system, { settings });
  return { seconds: (performance.now() - startedAt) / 1000, modelCalls, winner: after.id };
}

await play(32, 1); // Loads the SDK, which is no part of either figure.
const parallel = await play(32);
const serial = await play(1);
await server.close();
if (serial.winner !== parallel.winner || serial.modelCalls !== parallel.modelCalls)
  throw new Error("The two games differ.");

const ratio = parallel.seconds / serial.seconds;
console.log(
  `${serial.modelCalls} calls: ${serial.seconds.toFixed(1)} s one at a time, ${parallel.seconds.toFixed(1)} s at concurrency 32.`,
);
console.log(`Ratio ${ratio.toFixed(3)}; the target is at most ${TARGET}.`);
if (ratio > TARGET) process.exitCode = 1;
