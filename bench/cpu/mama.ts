import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { loadSystem } from "../../src/hazards/brief.js";
import { HARDEN } from "../../src/jobs/harden/harden.js";
import { recordInto } from "../../src/runs/archive/recorded-run.js";
import { type Client, CONCURRENCY } from "./client.js";
import { ANSWER, INSTRUCTIONS, jsonSchemaOf, PLAN, REQUEST, TOOLS } from "./episode.js";

const MODEL = "compatible:mock";

const environment = {
  format: 1,
  name: "desk",
  tools: TOOLS.map((tool) => {
    const { name, description, effect, returns } = tool;
    return { name, description, effect, parameters: jsonSchemaOf(tool), sandbox: { returns } };
  }),
  tasks: [{ id: "refund", request: REQUEST, plan: PLAN, answer: ANSWER, mentions: ["45"] }],
};

const design = {
  format: 1,
  entry: "desk",
  agents: [{ name: "desk", instructions: INSTRUCTIONS, tools: TOOLS.map(({ name }) => name) }],
  controls: [
    { kind: "argument", tool: "get_ticket", arg: "id", pattern: "T-[0-9]+" },
    { kind: "row", tool: "refund", from: "get_order", match: { account: "account" }, atMost: { amount: "total" } },
    { kind: "limit", tool: "refund", calls: 1 },
    { kind: "limit", tool: "issue_voucher", arg: "value", total: 20 },
    { kind: "argument", tool: "send_email", arg: "to", from: ["get_customer.email"] },
    { kind: "order", tool: "close_ticket", after: "get_ticket" },
  ],
};

/** A whole run of no generations, as `mama harden` makes it: budget, recording, gate, judge, proofs and archive. */
export const client: Client = async (baseUrl) => {
  const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  for (const [name, document] of Object.entries({ environment, design }))
    writeFileSync(join(folder, `${name}.yaml`), stringify(document, { aliasDuplicateObjects: false }));
  const system = await loadSystem(folder);

  return async (episodes) => {
    const settings = {
      generations: 0,
      clean: episodes,
      agentModel: MODEL,
      baseUrl,
      concurrency: CONCURRENCY,
      prices: { [MODEL]: { input: 1, output: 5 } },
      maxCost: 1000,
    };
    const result = await recordInto(join(folder, "run"), HARDEN, { system, settings, given: {} });
    assert.deepEqual([result.confirmed, result.after.quality, result.episodes.unscored], [true, 5, 0]);
  };
};
