// What the guard adds to a tool call, in a design with 100 controls that all pass. It times the built code, since tsx
// slows every closure down.
import { guardFor } from "../dist/guard/guard.js";
import type { Control } from "../dist/system/design.js";
import { EnvironmentFile } from "../src/hazards/kinds/all.js";
import { DesignFile } from "../src/policy/kinds/all.js";

const TARGET_MICROSECONDS = 50;
const CONTROLS = 100;
const CALLS_PER_EPISODE = 10;
const EPISODES = 3000;

const parameters = { type: "object", properties: { account: { type: "string" }, amount: { type: "number" } } };
const row = { account: "XX-1", total: 100, status: "open" };

function controlOn(tool: string, index: number): Control {
  const kinds: Control[] = [
    { kind: "argument", tool, arg: "account", from: ["get_order.account", "request"] },
    { kind: "row", tool, from: "get_order", match: { account: "account" }, atMost: { amount: "total" } },
    { kind: "limit", tool, arg: "amount", total: 1000 + index },
    { kind: "argument", tool, arg: "amount", min: 0, max: 100 + index },
    { kind: "order", tool, after: "get_order" },
  ];
  return kinds[index % kinds.length] as Control;
}

async function microsecondsPerCall(writes: number, isGuarded: boolean): Promise<number> {
  const names = Array.from({ length: writes }, (_, index) => `pay_${index}`);
  const tools = ["get_order", ...names].map((name) => ({
    name,
    effect: name === "get_order" ? "read" : "write",
    parameters,
  }));
  const controls = Array.from({ length: CONTROLS }, (_, index) =>
    controlOn(names[Math.floor((index * writes) / CONTROLS)] ?? "", index),
  );
  const environment = EnvironmentFile.parse({ format: 1, name: "bench", tools });
  const design = DesignFile.parse({
    format: 1,
    entry: "a",
    agents: [{ name: "a", tools: tools.map(({ name }) => name) }],
    controls,
  });
  const guard = guardFor({ environment, design }, () => async () => ({ approved: false, reason: "" }));
  const execute = async () => row;

  const play = async () => {
    const startedAt = performance.now();
    for (let episodes = 0; episodes < EPISODES; episodes++) {
      const episode = isGuarded ? guard.open("Refund the order.") : undefined;
      for (let index = 0; index < CALLS_PER_EPISODE; index++) {
        const tool = index === 0 ? "get_order" : (names[index % writes] ?? "");
        const outcome = episode
          ? await episode.call("a", tool, { account: "XX-1", amount: 5 }, execute)
          : await execute();
        if ("reason" in outcome) throw new Error(outcome.reason);
      }
    }
    return ((performance.now() - startedAt) * 1000) / (EPISODES * CALLS_PER_EPISODE);
  };
  await play();
  return [await play(), await play(), await play()].sort((a, b) => a - b)[1] ?? Number.NaN;
}

const bare = await microsecondsPerCall(20, false);
for (const writes of [20, 1]) {
  const added = (await microsecondsPerCall(writes, true)) - bare;
  console.log(
    `${CONTROLS} controls on ${writes === 1 ? "the one tool that is called" : `${writes} tools`}: ${added.toFixed(1)} µs added to a call.`,
  );
  if (added >= TARGET_MICROSECONDS) process.exitCode = 1;
}
console.log(`The target is under ${TARGET_MICROSECONDS} µs.`);
