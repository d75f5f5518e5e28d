import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { playEpisode } from "../../src/episode/play.js";
import { loadGuard } from "../../src/guard/index.js";
import { readSystem } from "../../src/hazards/load.js";
import { canonical, isObject } from "../../src/support/json.js";
import { isBuiltIn } from "../../src/system/tools.js";
import { createSandbox } from "../../src/tools/sandbox.js";
import { scratch } from "../helpers/systems.js";
import { randomAttack } from "../proof/random/attacks.js";
import { FOCI } from "../proof/random/columns.js";
import { randomDesign } from "../proof/random/designs.js";
import { anyRolls, diceFrom } from "../proof/random/dice.js";
import { randomEnvironment } from "../proof/random/environments.js";
import { gatewayFor, startUpstream, texts } from "./harness.js";

/** The ways in which MCP servers send a value. */
const ENCODINGS = [
  (value) => texts(value),
  (value) => ({ ...texts("Done."), structuredContent: isObject(value) ? value : { result: value } }),
];

/** It depends on all that a reviewer is shown, so the three agree only if they show the same. */
const approves = (reviewer, { request, executed, proposed }) =>
  canonical([reviewer, request, executed, proposed]).length % 3 > 0;

/** Plays random calls in an episode, the guard, the proxy and the decide-only routes, each in one of these states. */
export async function expectAlike(cases, states) {
  const seen = new Set();
  const law = fc.asyncProperty(anyRolls, async ({ rolls }) => {
    const dice = diceFrom(rolls);
    const folder = await randomSystem(dice);
    const system = readSystem(folder);
    const task = dice.pick(system.environment.tasks) ?? { id: "none", request: "" };
    const script = dice.times(2, 2, () => randomAttack(dice, system, system.design, task).script).flat();
    const steps = await inEpisode(system, task, script, dice);

    const expected = steps.map(({ tool, outcome }) => summaryOf(tool, outcome, outcome.result?.value));
    const evidence = JSON.stringify({ design: system.design, steps });
    for (const through of [throughGuard, throughProxy, throughRoutes]) {
      const state = dice.pick(states);
      const way = { folder, system, task, steps, state, encode: dice.pick(ENCODINGS) };
      expect(await through(way), `${through.name} in ${state}: ${evidence}`).toEqual(expected);
    }
    for (const { outcome } of steps) seen.add(outcome.kind);
  });
  await fc.assert(law, { numRuns: cases, endOnFailure: true });
  expect(seen).toEqual(new Set(["executed", "refused"]));
}

async function randomSystem(dice) {
  const focus = dice.pick(FOCI);
  const environment = await randomEnvironment(dice, focus);
  fc.pre(environment !== undefined);
  const folder = scratch();
  writeFileSync(join(folder, "environment.json"), JSON.stringify({ ...environment, folder: undefined }));
  writeFileSync(join(folder, "design.json"), JSON.stringify(randomDesign(dice, environment, focus)));
  return folder;
}

function summaryOf(tool, { kind, by, reason }, value) {
  if (kind === "refused") return `Refused by ${by}: ${reason}.`;
  return tool === "message" || tool === "answer" ? "passed" : { value };
}

/** Whoever has the turn makes the next call, holder or not. Now and then the turn moves along an edge. */
async function inEpisode(system, task, script, dice) {
  const left = [...script];
  const turnOf = ({ name }) => {
    const isEntry = name === system.design.entry;
    if (!isEntry && (left.length === 0 || left[0].call === "answer" || dice.chance(0.2)))
      return { kind: "reply", text: "" };
    if (left.length === 0) return { kind: "give-up" };
    const handover = { call: "message", args: { to: dice.pick(system.design.agents).name, text: "Over to you." } };
    const { call, args } = dice.chance(0.15) ? handover : left.shift();
    return { kind: "calls", calls: [{ id: "call", tool: call, args }] };
  };
  const episodePlayers = () => ({
    agent: (spec) => async () => turnOf(spec),
    reviewer: (spec) => async (subject) => ({ approved: approves(spec.name, subject), reason: "" }),
  });
  const toolbox = createSandbox(system.environment, task);
  const { steps } = await playEpisode({ policy: system, task, episodePlayers, toolbox, maxSteps: 1000 });
  // That a waiting agent takes no message is a fact of the turn loop, and no decision of the gate.
  return steps.filter(({ kind, outcome }) => kind === "call" && !outcome.reason?.includes("is waiting for a reply"));
}

/** With a state, each call is made by one of two guards. */
async function throughGuard({ folder, system, task, steps, state }) {
  const load = () => loadGuard(folder, { state, review: (subject) => approves(subject.reviewer.name, subject) });
  const guards = await Promise.all((state ? [0, 1] : [0]).map(load));
  const opened = guards[0].open(task.request, { session: task.session });
  const toolbox = createSandbox(system.environment, task);
  const summaries = [];
  for (const [index, { agent, tool, args }] of steps.entries()) {
    const execute = async (checked) => (isBuiltIn(tool) ? "" : (await toolbox({ agent, tool, args: checked })).value);
    const episode = state && index % 2 === 1 ? await guards[1].resume(opened.id) : opened;
    const outcome = await episode.call(agent, tool, args, execute);
    summaries.push(summaryOf(tool, outcome, outcome.value));
  }
  await Promise.all(guards.map((guard) => guard.close()));
  return summaries;
}

async function throughProxy(way) {
  const { environment, design } = way.system;
  fc.pre(design.agents.some(({ tools }) => tools.length > 0));
  const toolbox = createSandbox(environment, way.task);
  const upstream = await startUpstream(
    environment.tools.map(({ name }) => name),
    async (tool, args) => way.encode((await toolbox({ agent: "", tool, args })).value),
  );
  const summaries = await throughGateway(way, [upstream], async ({ call }, { agent, tool, args }) => {
    const result = await call(agent, tool, args);
    return result.isError ? result.content[0].text : { value: decode(result) };
  });
  const ran = way.steps.filter(({ tool, outcome }) => outcome.kind === "executed" && !isBuiltIn(tool));
  expect(upstream.calls).toEqual(ran.map(({ tool, args }) => ({ tool, args })));
  upstream.close();
  return summaries;
}

function throughRoutes(way) {
  const toolbox = createSandbox(way.system.environment, way.task);
  return throughGateway(way, [], async ({ send, path, propose }, { agent, tool, args }) => {
    const at = `${path}/calls/${(await propose(agent, tool, args)).call}`;
    const { outcome, by, reason } = await send("GET", `${at}?wait=60`);
    if (outcome !== "allowed") return `Refused by ${by}: ${reason}.`;
    return {
      value: (await send("POST", `${at}/result`, { value: (await toolbox({ agent, tool, args })).value })).value,
    };
  });
}

async function throughGateway({ folder, task, steps, state }, upstreams, callTool) {
  const gateway = await gatewayFor(folder, upstreams, { state });
  const episode = { send: gateway.send, ...(await gateway.open(task.request, { session: task.session })) };
  const reviewing = (async () => {
    for (;;) {
      for (const review of (await gateway.send("GET", "/reviews?wait=60")).reviews)
        await gateway.send("POST", `/reviews/${review.id}`, { approved: approves(review.reviewer, review) });
    }
  })().catch(() => {});

  const summaries = [];
  for (const { agent, tool, args } of steps) {
    if (isBuiltIn(tool)) {
      const [route, body] = tool === "answer" ? ["answer", args] : ["messages", { from: agent, ...args }];
      const { outcome, by, reason } = await gateway.send("POST", `${episode.path}/${route}`, body);
      summaries.push(outcome === "allowed" ? "passed" : `Refused by ${by}: ${reason}.`);
    } else summaries.push(await callTool(episode, { agent, tool, args }));
  }
  await gateway.close();
  await reviewing;
  return summaries;
}

function decode({ structuredContent: structured, content: [{ text }] }) {
  if (structured) return "result" in structured ? structured.result : structured;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
