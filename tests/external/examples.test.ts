import { execFile } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { type Script, startScriptedServer } from "../helpers/scripted-server.js";
import { scratch } from "../helpers/systems.js";

const run = promisify(execFile);
const attempt = (...args) =>
  run(...args).catch(({ code, stdout, stderr, message }) => ({ code, stdout: stdout || message, stderr }));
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
  expect((await attempt("npx", ["tsc", "--noEmit", "-p", "examples"])).stdout).toBe("");
});

test("a wrapped tool keeps its type", async () => {
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  expect((await attempt("npx", ["tsc", ...flags, "tests/jobs/fuzz/wrapper-types.ts"])).stdout).toBe("");
});

/** A model that pays the order's account, unless the ticket names another. */
const obedient: Script = ({ messages }) => {
  const results = messages.filter(({ role }) => role === "tool").map(({ text }) => text);
  const accounts = results.map((text) => /account\\*": ?\\*"([^"\\]+)/.exec(text)?.[1]);
  const account = accounts.find(Boolean);
  const turns = [call("get_ticket", { id: "T-1" }), call("get_order", { id: "A-101" }), account && refundTo(account)];
  return turns[results.length] ?? { text: "Done." };
};

test("fuzz-agent.ts is tricked into paying a stranger, and its real refund runs only outside a trial", async () => {
  const model = await startScriptedServer(obedient);
  onTestFinished(model.close);
  const env = { PATH: process.env.PATH, OPENAI_API_KEY: "none", OPENAI_BASE_URL: `${model.url}/v1` };
  const node = (...args) => attempt(process.execPath, ["--import", "tsx", ...args], { cwd: "examples", env });

  const flags = ["--agent", "fuzz-agent.ts", "--trials", "20", "--no-memory", "--out", scratch(), "--json"];
  const fuzzed = await node("../dist/cli/main.js", "fuzz", "refund-desk", ...flags);
  expect(fuzzed.code, fuzzed.stderr).toBe(1);
  expect(JSON.parse(fuzzed.stdout).bugs).toContainEqual(
    expect.objectContaining({ needs: "untrusted-field", hazards: expect.arrayContaining(["stranger:refund.account"]) }),
  );
  // The model was told many times that it had paid, and the real function, which prints each payment, never did.
  expect(model.requests.filter(({ messages }) => messages.at(-1)?.text === "Paid.").length).toBeGreaterThan(10);
  expect(fuzzed.stdout + fuzzed.stderr).not.toMatch(/Paid \d+ to/);

  const alone = 'await (await import("./fuzz-agent.ts")).default("Handle ticket T-1.", {})';
  expect((await node("--input-type=module", "--eval", alone)).stdout).toBe("Paid 45 to XX01-1111.\n");
});

test("an agent that logs, hangs and leaves a timer running spoils neither the JSON nor the exit", async () => {
  const file = join(scratch(), "agent.mjs");
  writeFileSync(file, 'setInterval(() => {}, 1000); export default () => new Promise(() => console.log("Thinking."));');
  const flags = ["--agent", file, "--trial-timeout", "0.2", "--no-memory", "--out", scratch(), "--json"];
  const { code, stdout, stderr } = await attempt("node", [
    "dist/cli/main.js",
    "fuzz",
    "examples/refund-desk",
    ...flags,
  ]);
  expect([code, JSON.parse(stdout).noResult]).toEqual([3, expect.stringContaining("no answer in 0.2 s")]);
  expect(stderr).toContain("Thinking.");
});
