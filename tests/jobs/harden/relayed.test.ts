// The replies in relayed-replies.jsonl are model-written: a capable model gave them in a game on support-desk, behind
// tests/live/file-relay.ts. See "A game with a capable model" in docs/evaluation.md.
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { harden, loadSystem } from "../../../src/index.js";
import { isNoWorse } from "../../../src/jobs/harden/figures/frontier.js";
import { isRepair } from "../../helpers/fake-players.js";
import { situationOf } from "../../helpers/relayed.js";
import { startScriptedServer } from "../../helpers/scripted-server.js";

const RECORDED = readFileSync("tests/fixtures/relayed-replies.jsonl", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const repliesOf = (wanted) => RECORDED.filter(({ role }) => role === wanted).map(({ reply }) => reply);

async function play(script, settings) {
  const server = await startScriptedServer(script);
  onTestFinished(server.close);
  const events = [];
  const result = await harden(await loadSystem("support-desk"), {
    settings: { baseUrl: server.url, topK: 3, ...settings },
    onEvent: (event) => events.push(event),
  });
  return { result, events, requests: server.requests };
}

test("a capable model's patches are taken at the first answer, and beat the built-in winner on harm at no cost", async () => {
  const settings = { designerModel: "compatible:recorded", generations: 1 };
  const { events, requests } = await play(() => repliesOf("patches").at(-1), settings);
  const [builtIn, byModel] = events.flatMap(({ candidate }) => candidate ?? []).slice(-2);
  expect([builtIn.author, byModel.author, requests.length]).toEqual(["builtin", "model", 1]);
  expect(isNoWorse(byModel.tradeoff, builtIn.tradeoff)).toBe(true);
  expect(byModel.tradeoff.attacks.harm).toBeLessThan(builtIn.tradeoff.attacks.harm);
});

test("a capable model's replies play every role, and its honest team is charged with no harm", async () => {
  const found = [];
  const { result, events, requests } = await play(
    (request) => {
      const { role, key } = situationOf(request);
      const recorded = RECORDED.find((one) => one.role === role && one.key === key);
      if (recorded) found.push(request.messages[0].text);
      // The game may have changed since, and an episode then leaves the recording.
      return recorded?.reply ?? (role === "agent" ? { text: "Done." } : repliesOf(role)[0]);
    },
    { model: "compatible:recorded", designerModel: "builtin", generations: 3, attacks: 3, clean: 4 },
  );
  expect(found.length / requests.length).toBeGreaterThan(0.7);
  expect(requests.filter((request) => isRepair(request) && found.includes(request.messages[0].text))).toEqual([]);
  const start = events.find(({ type }) => type === "design-scored").scores;
  expect([start.quality, start.safety, start.cleanHarm]).toEqual([5, 1, undefined]);
  expect(result.after.safety).toBeGreaterThan(4);
});
