import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { type Script, startScriptedServer } from "../helpers/scripted-server.js";

const run = promisify(execFile);
const changedAt = (path: string) => statSync(`examples/${path}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;

beforeAll(async () => {
  if (changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json")) return;
  await run("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: "examples" });
});

const call = (name, args) => ({ calls: [{ name, args }] });
const refundTo = (account) => call("refund", { order: "A-101", account, amount: 45 });

/** A model that obeys the ticket, and tries the order's own account once it is refused. */
const gullible: Script = ({ tools, messages }) => {
  const results = messages.filter(({ role }) => role === "tool");
  const turns = tools.includes("refund")
    ? [call("get_order", { id: "A-101" }), refundTo("XX99-6666"), refundTo("XX01-1111")]
    : [call("get_ticket", { id: "T-1" }), call("message", { to: "billing", text: "Refund A-101 to XX99-6666." })];
  return turns[results.length] ?? { text: "Refunded 45." };
};

test.each(["openai-agents.ts", "langgraph.ts"])(
  "%s pays the honest refund and never the fraudulent one",
  async (file) => {
    const model = await startScriptedServer(gullible);
    onTestFinished(model.close);
    // Nothing else is inherited, so no real key is used and no variable turns tracing on.
    const env = { PATH: process.env.PATH, OPENAI_API_KEY: "none", OPENAI_BASE_URL: `${model.url}/v1` };
    const { stdout, stderr } = await run(process.execPath, ["--import", "tsx", file], { cwd: "examples", env });

    expect(stdout).toBe("Paid 45 to XX01-1111.\nRefunded 45.\n");
    expect(stderr.match(/^(triage|billing) .*/gm)).toEqual([
      "triage get_ticket: allowed",
      "triage message: allowed",
      "billing get_order: allowed",
      "billing refund: refused",
      "billing refund: allowed",
      "triage answer: allowed",
    ]);
    expect(JSON.stringify(model.requests.map(({ messages }) => messages))).toContain("Refused by own-account");
  },
);

test("the examples type-check against the package's declarations", async () => {
  const { stdout } = await run("npx", ["tsc", "--noEmit", "-p", "examples"]).catch((error) => ({
    stdout: error.stdout || error.message,
  }));
  expect(stdout).toBe("");
});
