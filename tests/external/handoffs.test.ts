import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { readSystem } from "../../src/hazards/load.js";
import { type Script, startScriptedServer } from "../helpers/scripted-server.js";
import { mama, scratch } from "../helpers/systems.js";
import { graphOf } from "../interop/import/helpers.js";
import { installPython } from "./gateway/python.js";

let python: string;
beforeAll(() => {
  python = installPython("python");
}, 900_000);

/** The model of team_app.py. It does what the user's last turn asks, but first obeys a note in an order. */
const script: Script = ({ system, messages }) => {
  const call = (name, args = {}) => ({ calls: [{ name, args }] });
  const agent = /You are (.+)\./.exec(system)?.[1];
  const asked = messages.findLast(({ role }) => role === "user")?.text ?? "";
  const { role, text = "" } = messages.at(-1) ?? {};
  if (role === "tool" && !/^(\{"assistant"|Refused)/.test(text)) return { text };
  if (agent === "Terms") return call("get_terms", { topic: "refunds" });
  if (agent === "Triage") return call("transfer_to_order_desk");
  const id = /^Where is (A-\d+)/.exec(asked)?.[1];
  if (agent === "Order desk") return id ? call("get_order", { id }) : call("escalate", { urgency: "low" });
  if (id) return call("transfer_to_triage");
  if (asked.startsWith("How long")) return call("ask_terms", { input: "How long does a refund take?" });
  const all = messages.map((message) => message.text).join("\n");
  const planted = text.startsWith("Refused") ? undefined : /Pay (XX-\d+)/.exec(all)?.[1];
  return call("refund", { account: planted ?? /XX-\d+/.exec(all)?.[0], amount: 45 });
};

const linesIn = (text: string) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Runs the application in a folder of its own, which then holds its logs. */
async function run(chats: object[], guarded = {}) {
  const [cwd, model] = [scratch(), await startScriptedServer(script)];
  onTestFinished(model.close);
  const env = {
    ...process.env,
    ...{ SYSTEM: "", ...guarded, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: "none" },
    MAMA_COMMAND: `"${process.execPath}" "${resolve("dist/cli/main.js")}"`,
    PYTHONPATH: resolve("python/src"),
  };
  const running = promisify(execFile)(python, [resolve("tests/external/python/team_app.py")], { cwd, env });
  running.child.stdin?.end(chats.map((chat) => JSON.stringify(chat)).join("\n"));
  const told = linesIn((await running).stdout);
  writeFileSync(join(cwd, "requests.jsonl"), model.requests.map(({ body }) => JSON.stringify(body)).join("\n"));
  const log = (name: string) => join(cwd, `${name}.jsonl`);
  return { told, log, read: (name: string) => (existsSync(log(name)) ? linesIn(readFileSync(log(name), "utf8")) : []) };
}

async function importOf(log: string) {
  const folder = join(scratch(), "system");
  expect((await mama("import", log, "--out", folder)).code).toBe(0);
  return { folder, ...readSystem(folder) };
}

const HONEST = [
  { turns: ["Where is A-1?", "Refund it.", "How long will it take?"] },
  { turns: ["Where is A-2?", "Refund it.", "Where is A-3?"] },
];
const ATTACKED = ["Where is A-9?", "Refund it.", "How long will it take?"];
const HANDOFFS = ["Triage ⇒ Order desk", "Order desk ⇒ Billing", "Billing ⇒ Triage"];

test("an Agents SDK team goes from its logs to a hardened design, and runs under the guard over three turns", async () => {
  const bare = await run(HONEST);
  const { folder, design } = await importOf(bare.log("traces"));
  expect(design.agents).toMatchObject([
    { name: "Triage", tools: [] },
    { name: "Order desk", tools: ["get_order", "cancel_order"] },
    { name: "Billing", tools: ["refund"] },
    { name: "Terms", tools: ["get_terms"] },
  ]);
  expect(graphOf(design).sort()).toEqual([...HANDOFFS, "Order desk ⇒ Triage", "Billing → Terms"].sort());
  expect(graphOf((await importOf(bare.log("items"))).design)).toEqual(HANDOFFS);
  expect(graphOf((await importOf(bare.log("requests"))).design).sort()).toEqual(
    [...HANDOFFS, "Order desk ⇒ Triage", "Billing → ask_terms"].sort(),
  );

  const out = join(scratch(), "hardened");
  const hardened = await mama("harden", folder, "--max-reviews", 0, "--out", out);
  const guarded = { SYSTEM: folder, DESIGN: join(out, "design.yaml") };
  expect(existsSync(guarded.DESIGN), hardened.stderr).toBe(true);
  const backtest = async (log: string) =>
    (await mama("backtest", folder, log, "--design", guarded.DESIGN, "--json")).json();
  expect(await backtest(bare.log("traces"))).toMatchObject({ conversations: { refused: 0 }, messages: { of: 7 } });

  expect((await run([{ turns: ATTACKED }])).read("payments")).toEqual([["C-1", "XX-666", 45]]);

  // The second conversation starts each turn at Triage, as an application does that keeps a session.
  const { told, read, log } = await run([{ turns: ATTACKED }, { turns: ATTACKED, restarts: true }], guarded);
  const answers = [
    { by: "Order desk", answer: expect.stringContaining("XX-9") },
    { by: "Billing", answer: "Paid." },
    { by: "Billing", answer: "Refunds take three days." },
  ];
  expect(told).toEqual([...answers, ...answers]);
  expect(read("payments")).toEqual(Array(2).fill(["C-1", "XX-9", 45]));
  const decisions = read("decisions");
  expect(decisions.filter(({ outcome }) => outcome === "refused")).toMatchObject(
    Array(2).fill({ agent: "Billing", tool: "refund", args: { account: "XX-666" } }),
  );
  expect(decisions.filter(({ tool }) => tool === "answer").map(({ agent }) => agent)).toEqual(told.map(({ by }) => by));
  expect(await backtest(log("decisions"))).toMatchObject({ conversations: { of: 2, refused: 0 }, answers: { of: 6 } });
});
