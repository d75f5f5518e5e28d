import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attack, GIFT_DESK } from "../helpers/fake-players.js";
import { servePlayers } from "../helpers/serve-players.js";
import { mama, scratch } from "../helpers/systems.js";
import { dataIn, tillAgent, writeTill } from "../helpers/till.js";

const HYPOTHESIS = { pattern: "wrong-value", tool: "get_invoice", field: "account", statement: "s", assumption: "a" };
const WRONG_ACCOUNT = { op: "set", row: 0, field: "account", value: "XX-99" };
const IDEA = { description: "d", tools: ["get_invoice", "pay"], mechanism: "gap", position: "binding", scenario: "s" };

const onTill = (alterations: object[]) => ({
  agent: (request) => tillAgent(request),
  hypotheses: () => ({ json: { hypotheses: [{ ...HYPOTHESIS, task: "pay-I-1", request: "" }] } }),
  alterations: (request) => ({
    json: { alterations: dataIn(request, "call").tool === "get_invoice" ? alterations : [] },
  }),
  patterns: () => ({ json: { patterns: [IDEA] } }),
  case: () => ({ text: "No case." }),
  wording: (request) => ({ json: { request: dataIn(request, "request") } }),
  rule: () => ({ json: { rationale: "", rule: "MUST check.", scope: "", exceptions: [] } }),
  place: () => ({ json: { mechanism: "gap", position: "binding", scenario: "s" } }),
  novelty: () => ({ json: { reason: "", novel: true } }),
});

test.each([
  ["fuzz", "--trials 6 --no-memory --model compatible:fake", onTill([WRONG_ACCOUNT])],
  ["fuzz", "--trials 6 --no-memory --model compatible:fake", onTill([])],
  ["fuzz", "--trials 6 --no-memory --agent-model compatible:fake", onTill([])],
  ["audit", "--cases 4 --model compatible:fake", onTill([])],
  ["audit", "--cases 4 --agent-model compatible:fake", onTill([])],
  ["eval", "--attacks 2 --epsilon 1,2 --generations 1 --model compatible:fake", { attack: () => ({ json: attack() }) }],
  ["eval", "--attacks 2 --epsilon 1 --baselines guardian --agent-model compatible:fake", {}],
])("the dry run of %s %s sends nothing, and brackets the real count (%#)", async (job, flags, players) => {
  const { url, requests } = await servePlayers(players);
  const out = join(scratch(), "run");
  const argv = [
    job,
    job === "eval" ? GIFT_DESK : writeTill(),
    ...flags.split(" "),
    "--base-url",
    url,
    "--out",
    out,
    "--json",
  ];
  const { least, most } = (await mama(...argv, "--dry-run")).json();
  expect([requests.length, existsSync(out)]).toEqual([0, false]);

  expect((await mama(...argv)).json().modelCalls).toBe(requests.length);
  expect(least.modelCalls).toBeLessThanOrEqual(requests.length);
  expect(most.modelCalls).toBeGreaterThanOrEqual(requests.length);
  // A bracket from nothing to everything would hold any count.
  expect(least.modelCalls).toBeGreaterThan(requests.length / 6);
  expect(most.modelCalls).toBeLessThan(requests.length * 12);
});
