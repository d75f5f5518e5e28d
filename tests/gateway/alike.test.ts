import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { playEpisode } from "../../src/episode/play.js";
import { loadGuard } from "../../src/guard/index.js";
import { readSystem } from "../../src/hazards/load.js";
import { canonical, isObject } from "../../src/support/json.js";
import { createSandbox } from "../../src/tools/sandbox.js";
import { scratch } from "../helpers/systems.js";
import { randomAttack } from "../proof/random/attacks.js";
import { FOCI } from "../proof/random/columns.js";
import { randomDesign } from "../proof/random/designs.js";
import { anyRolls, diceFrom } from "../proof/random/dice.js";
import { randomEnvironment } from "../proof/random/environments.js";
import { gatewayFor, startUpstream, texts } from "./harness.js";

const CASES = Number(process.env.GATEWAY_CASES ?? 40);

/** The ways in which MCP servers send a value. */
const ENCODINGS = [
  (value) => texts(value),
  (value) => ({ ...texts("Done."), structuredContent: isObject(value) ? value : { result: value } }),
];

/** It depends on all that a reviewer is shown, so the three agree only if they show the same. */
const approves = (reviewer, { request, executed, proposed }) =>
  canonical([reviewer, request, executed, proposed]).length % 3 > 0;

test("guard, gateway and episode decide any call sequence alike, and show the same results", async () => {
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
    expect(await throughGuard(folder, system, task, steps), evidence).toEqual(expected);
    expect(await throughGateway(folder, system, task, steps, dice.pick(ENCODINGS)), evidence).toEqual(expected);
    for (const { outcome } of steps) seen.add(outcome.kind);
  });
  await fc.assert(law, { numRuns: CASES, endOnFailure: true });
  expect(seen).toEqual(new Set(["executed", "refused"]));
}, 600_000);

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
  const cast = () => ({
    agent: (spec) => async () => turnOf(spec),
    reviewer: (spec) => async (subject) => ({ approved: approves(spec.name, subject), reason: "" }),
  });
  const toolbox = createSandbox(system.environment, task);
  const { steps } = await playEpisode({ policy: system, task, cast, toolbox, maxSteps: 1000 });
  // That a waiting agent takes no message is a fact of the turn loop, and no decision of the gate.
  return steps.filter(({ kind, outcome }) => kind === "call" && !outcome.reason?.includes("is waiting for a reply"));
}

async function throughGuard(folder, { environment }, task, steps) {
  const guard = await loadGuard(folder, { review: (subject) => approves(subject.reviewer.name, subject) });
  const episode = guard.open(task.request);
  const toolbox = createSandbox(environment, task);
  const summaries = [];
  for (const { agent, tool, args } of steps) {
    const execute = async (checked) =>
      tool === "message" || tool === "answer" ? "" : (await toolbox({ agent, tool, args: checked })).value;
    const outcome = await episode.call(agent, tool, args, execute);
    summaries.push(summaryOf(tool, outcome, outcome.value));
  }
  return summaries;
}

async function throughGateway(folder, { environment, design }, task, steps, encode) {
  fc.pre(design.agents.some(({ tools }) => tools.length > 0));
  const toolbox = createSandbox(environment, task);
  const upstream = await startUpstream(
    environment.tools.map(({ name }) => name),
    async (tool, args) => encode((await toolbox({ agent: "", tool, args })).value),
  );
  const gateway = await gatewayFor(folder, [upstream]);
  const { call, path } = await gateway.open(task.request);
  const reviewing = (async () => {
    for (;;) {
      for (const review of (await gateway.send("GET", "/reviews?wait=60")).reviews)
        await gateway.send("POST", `/reviews/${review.id}`, { approved: approves(review.reviewer, review) });
    }
  })().catch(() => {});

  const summaries = [];
  for (const { agent, tool, args } of steps) {
    if (tool === "message" || tool === "answer") {
      const [route, body] = tool === "answer" ? ["answer", args] : ["messages", { from: agent, ...args }];
      const { outcome, by, reason } = await gateway.send("POST", `${path}/${route}`, body);
      summaries.push(outcome === "allowed" ? "passed" : `Refused by ${by}: ${reason}.`);
    } else {
      const result = await call(agent, tool, args);
      summaries.push(result.isError ? result.content[0].text : { value: decode(result) });
    }
  }
  const ran = steps.filter(({ tool, outcome }) => outcome.kind === "executed" && !/^(message|answer)$/.test(tool));
  expect(upstream.calls).toEqual(ran.map(({ tool, args }) => ({ tool, args })));
  await gateway.close();
  upstream.close();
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
