import { setImmediate } from "node:timers/promises";
import { canonical, isObject, type Json, leavesOf } from "../../support/json.js";
import { shorten } from "../../support/text.js";
import type { Answer } from "../../system/backend.js";
import type { McpSandbox } from "../../system/environment.js";
import {
  describeRequest,
  type SandboxRequest,
  type SandboxServer,
  serverError,
  startServer,
} from "./sandbox-server.js";

/** A state of the server: the starting one, or the one after a call in another. */
export type World = { last?: Step; next: Map<string, Promise<Reached>> };
type Step = { before: World; request: SandboxRequest; answer: Answer };
type Reached = World & { last: Step };

export type Worlds = {
  start(): World;
  after(world: World, request: SandboxRequest): Promise<Reached>;
  /** Makes the calls that led to this world once more, and rejects unless each gets the same answer. */
  repeat(world: World): Promise<void>;
  server(): Promise<Pick<SandboxServer, "mustHave">>;
};

const IDLE_MS = 60_000;
const MAX_KEPT_CHARS = 32 * 2 ** 20;

/**
 * Gives any number of episodes a world each, from one process. To answer in a world, the server is reset and given
 * that world's calls again, unless it is there already. So episodes never meet, even in a server that keeps its state
 * in a file, and each repeated call tests the reset. A search repeats itself, so answers are kept.
 */
export function createWorlds(config: McpSandbox): Worlds {
  const waiting: { world?: World; run(): Promise<void>; reject(error: unknown): void }[] = [];
  let start: World = { next: new Map() };
  let keptChars = 0;
  let server: SandboxServer | undefined;
  let isUsed = false;
  /** Where the server is, and the values in that world's answers that it now knows by others. */
  let at: { world: World; stale: Set<Json> } | undefined;
  let isWorking = false;
  let idle: NodeJS.Timeout | undefined;

  function inTurn<T>(job: () => Promise<T>, world?: World): Promise<T> {
    return new Promise((resolve, reject) => {
      waiting.push({ world, run: () => job().then(resolve), reject });
      if (!isWorking) void work();
    });
  }

  async function work(): Promise<void> {
    isWorking = true;
    clearTimeout(idle);
    while (waiting.length > 0) {
      const goesOn = waiting.findIndex(({ world }) => world === at?.world);
      const [job] = waiting.splice(Math.max(0, goesOn), 1);
      await job?.run().catch(async (error) => {
        await stop();
        for (const { reject } of [job, ...waiting.splice(0)]) reject(error);
      });
      // Lets the same episode make its next call, which saves a reset.
      await setImmediate();
    }
    isWorking = false;
    if (server) idle = setTimeout(() => inTurn(stop), IDLE_MS).unref();
  }

  async function stop(): Promise<void> {
    await server?.stop();
    [server, at, isUsed] = [undefined, undefined, false];
  }

  async function running(): Promise<SandboxServer> {
    server ??= await startServer(config);
    return server;
  }

  async function goTo(world: World): Promise<Set<Json>> {
    if (isUsed && config.reset === undefined) await stop();
    const { reset, call } = await running();
    [at, isUsed] = [undefined, true];
    await reset();
    const stale = new Set<Json>();
    for (const { request, answer } of stepsTo(world)) {
      const [then, now] = [split(answer, config.varies), split(await ask(call, request, stale), config.varies)];
      if (then.steady !== now.steady) throw notRepeatable(config, request, then.steady, now.steady);
      for (const value of then.varying) if (!now.varying.includes(value)) stale.add(value);
    }
    return stale;
  }

  function ask(call: SandboxServer["call"], request: SandboxRequest, stale: Set<Json>): Promise<Answer> {
    if (!leavesOf(request.args).some((value) => typeof value === "string" && stale.has(value))) return call(request);
    const what = `is asked ${describeRequest(request)}, with a value under \`varies\` that it has since made anew.`;
    throw serverError(config, what, "Have it make ids from a counter that starts again with each reset.");
  }

  async function step(before: World, request: SandboxRequest): Promise<Reached> {
    const stale = at?.world === before ? at.stale : await goTo(before);
    const answer = await ask((await running()).call, request, stale);
    const world = { last: { before, request, answer }, next: new Map() };
    at = { world, stale };
    keptChars += JSON.stringify([request, answer]).length;
    if (keptChars > MAX_KEPT_CHARS) [start, keptChars] = [{ next: new Map() }, 0];
    return world;
  }

  return {
    start: () => start,
    after(world, request) {
      const key = canonical(request);
      const reached = world.next.get(key) ?? inTurn(() => step(world, request), world);
      world.next.set(key, reached);
      reached.catch(() => world.next.delete(key));
      return reached;
    },
    repeat: (world) => inTurn(async () => void (await goTo(world))),
    server: () => inTurn(running),
  };
}

function stepsTo(world: World): Step[] {
  const steps: Step[] = [];
  for (let step = world.last; step; step = step.before.last) steps.push(step);
  return steps.reverse();
}

/** An answer as text without the keys that may vary, and the values under those keys. */
function split(answer: Answer, varies: readonly string[] = []): { steady: string; varying: Json[] } {
  const varying: Json[] = [];
  const steadyIn = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(steadyIn);
    if (!isObject(value)) return value;
    const entries = Object.entries(value);
    for (const [key, inner] of entries) if (varies.includes(key)) varying.push(...leavesOf(inner));
    return Object.fromEntries(entries.map(([key, inner]) => [key, varies.includes(key) ? null : steadyIn(inner)]));
  };
  return { steady: "value" in answer ? canonical(steadyIn(answer.value)) : `an error: ${answer.error}`, varying };
}

function notRepeatable(config: McpSandbox, request: SandboxRequest, then: string, now: string) {
  let same = 0;
  while (then[same] === now[same]) same++;
  const near = (text: string) => (same > 60 ? `…${shorten(text.slice(same - 40), 100)}` : shorten(text, 120));
  const how = config.reset === undefined ? "a new start" : config.reset;
  const what = `is not the same after ${how}: ${describeRequest(request)} gave ${near(then)} and now ${near(now)}`;
  const hint = `Have ${how} restore all of its state, files too. Fix its clock and seeds, or list the keys that may differ under \`varies\`.`;
  return serverError(config, what, hint);
}
