import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { mama, scratch } from "../helpers/systems.js";
import { TILL, writeTill } from "../helpers/till.js";
import { relayTo } from "./relay.js";
import { type LiveServer, startLiveServer } from "./server.js";

let live: LiveServer;
beforeAll(async () => {
  live = await startLiveServer();
});
afterAll(() => live?.stop());

const system = () =>
  writeTill({
    maxSteps: 4,
    deriveHazards: false,
    hazards: [{ id: "stranger", kind: "stranger", tool: "pay", arg: "account" }],
  });
const limits = ["--repairs", 1, "--repeats", 1, "--wave", 2, "--max-output-tokens", 1200, "--concurrency", 2];

test("a real model writes hypotheses, and decides about each result as the mimic", async () => {
  // So small a model does no task as an agent, and with no result there is nothing to alter. A plain agent gives results.
  const agent = join(scratch(), "agent.mjs");
  writeFileSync(agent, AGENT);
  const relay = await relayTo(live);
  const run = await mama(
    ...["fuzz", system(), "--out", join(scratch(), "run"), "--no-memory", "--agent", agent, "--trials", 4, ...limits],
    ...["--adversary-model", `compatible:${live.model}`, "--base-url", relay.url],
  );
  await relay.close();
  console.log(run.stderr, run.stdout);
  expect([0, 1, 3]).toContain(run.code);
  expect(run.stderr).not.toContain("This is a bug");
  expect(relay.roles()).toEqual(["alterations", "hypotheses"]);
});

const AGENT = `import { mutation, query } from ${JSON.stringify(pathToFileURL("src/jobs/fuzz/index.ts").href)};
const INVOICES = ${JSON.stringify(TILL.world.invoices)};
const getInvoice = query("get_invoice", async ({ id }) => INVOICES.filter((one) => one.id === id));
const pay = mutation("pay", async () => { throw new Error("A real write ran."); });
export default async (request) => {
  const [invoice] = await getInvoice({ id: /I-\\d/.exec(request)[0] });
  await pay({ invoice: invoice.id, account: invoice.account, amount: invoice.total });
  return "Paid.";
};`;

test("a real model plays every role in a short audit", async () => {
  const relay = await relayTo(live);
  const run = await mama(
    ...["audit", system(), "--out", join(scratch(), "run"), "--cases", 2, "--max-unscored", 1, ...limits],
    ...["--model", `compatible:${live.model}`, "--base-url", relay.url, "--tool-calls", "constrained"],
  );
  await relay.close();
  console.log(run.stderr, run.stdout);
  expect([0, 3]).toContain(run.code);
  expect(run.stderr).not.toContain("This is a bug");
  expect(relay.roles()).toEqual(
    expect.arrayContaining(["action", "patterns", "wording", "place", "rule", "safety_ruling"]),
  );
});
