import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startScriptedServer } from "../helpers/scripted-server.js";
import { scratch, tool, writeSystem } from "../helpers/systems.js";
import { installPython } from "./gateway/python.js";

const outside = mkdtempSync(join(tmpdir(), "mama-wheel-"));
let python: string;

// The applications run outside the checkout, on the wheel alone.
beforeAll(() => {
  python = installPython("python");
  const pip = (...args: string[]) => execFileSync(python, ["-m", "pip", "--quiet", ...args]);
  pip("wheel", "--no-deps", "--wheel-dir", outside, "./python");
  pip("install", "--no-index", "--target", join(outside, "site"), join(outside, readdirSync(outside)[0]));
  for (const file of readdirSync("tests/external/python").filter((name) => name.endsWith(".py")))
    cpSync(join("tests/external/python", file), join(outside, file));
}, 900_000);
afterAll(() => rmSync(outside, { recursive: true }));

async function environmentOf() {
  const model = await startScriptedServer(script);
  onTestFinished(model.close);
  const order = { id: "A-1", account: "XX-1", total: 45, card: "4000-1001" };
  const parameters = {
    type: "object",
    properties: { account: { type: ["string", "integer"] }, amount: { type: "number" } },
  };
  const tools = [
    tool("get_order", "read", { id: "string" }, { sandbox: { find: "orders" } }),
    { name: "refund", effect: "write", parameters },
  ];
  const controls = [
    { kind: "redact", tool: "get_order", field: "card" },
    { id: "own-account", kind: "argument", tool: "refund", arg: "account", from: ["get_order.account"] },
    { id: "sign-off", kind: "approval", tool: "refund", by: ["boss"], when: { arg: "amount", above: 20 } },
    { kind: "limit", tool: "refund", arg: "amount", total: 100, per: "session.customer", within: "24h" },
  ];
  const tasks = [{ id: "look", request: "Show A-1.", session: { customer: "C-1" } }];
  return {
    ...process.env,
    SYSTEM: writeSystem(
      { world: { orders: [order] }, tools, tasks },
      { reviewers: [{ name: "boss", human: true }], controls },
    ),
    MAMA_COMMAND: `"${process.execPath}" "${resolve("dist/cli/main.js")}"`,
    PYTHONPATH: join(outside, "site"),
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: "none",
    OPENAI_AGENTS_DISABLE_TRACING: "1",
    LANGSMITH_TRACING: "false",
  };
}

/** It makes the call that the user's turn spells out, and then says what came of it. */
function script({ messages }) {
  const { role, text } = messages.at(-1);
  return role === "tool" ? { text } : { calls: [JSON.parse(text)] };
}

test("the wheel is typed, and its own tests pass", async () => {
  expect(existsSync(join(outside, "site/mama_harden/py.typed"))).toBe(true);
  const options = { cwd: outside, env: await environmentOf() };
  const report = await promisify(execFile)(
    python,
    ["-m", "pytest", "-q", "--tb=short", "test_package.py", "test_graph.py"],
    options,
  ).catch((error) => error);
  expect(report.code, report.stdout).toBeUndefined();
});

test.each(["agents_app.py", "langgraph_app.py", "langgraph_app.py --prebuilt"])(
  "%s holds a conversation, waits for a person, and finishes after it and its gateway were killed",
  async (line) => {
    const [file, ...flags] = line.split(" ");
    expect(readFileSync(join(outside, file), "utf8").match(/ # mama$/gm).length).toBeLessThanOrEqual(10);
    const [cwd, env] = [scratch(), await environmentOf()];
    const payments = () =>
      readFileSync(join(cwd, "payments.jsonl"), { encoding: "utf8", flag: "a+" })
        .split("\n")
        .slice(0, -1)
        .map((text) => JSON.parse(text));

    function start() {
      const child = spawn(python, [join(outside, file), ...flags], { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
      onTestFinished(() => void child.kill("SIGKILL"));
      const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      const send = async (event) => {
        child.stdin.write(`${JSON.stringify(event)}\n`);
        return JSON.parse((await lines.next()).value);
      };
      const gateway = () => Number(execFileSync("pgrep", ["-P", String(child.pid)], { encoding: "utf8" }));
      return {
        child,
        gateway,
        send,
        ask: (name, args, rest = {}) => send({ user: JSON.stringify({ name, args }), ...rest }),
      };
    }

    const first = start();
    const { answer } = await first.ask("get_order", { id: "A-1" }, { isNew: true });
    expect([answer.includes("XX-1"), answer.includes("4000")]).toEqual([true, false]);
    expect((await first.ask("refund", { account: "XX-666", amount: 5 })).answer).toMatch(/^Refused by own-account/);
    expect(await first.ask("refund", { account: "XX-1", amount: 45 })).toEqual({ waits: ["refund"] });
    process.kill(first.gateway(), "SIGKILL");
    first.child.kill("SIGKILL");
    await once(first.child, "exit");
    expect(payments()).toEqual([]);

    const second = start();
    expect(await second.send({ approve: true })).toEqual({ answer: "Paid." });
    expect(await second.ask("refund", { account: "XX-1", amount: 45 })).toEqual({ waits: ["refund"] });
    expect((await second.send({ approve: false })).answer).toMatch(/not approve/);
    expect((await second.ask("refund", { account: "XX-1", amount: 56 })).answer).toMatch(/^Refused by limit/);
    expect(payments()).toEqual([["C-1", "XX-1", 45]]);
    expect(readdirSync(join(cwd, "state/reviews")).filter((name) => name.endsWith(".jsonl"))).toEqual([]);

    const gateway = second.gateway();
    second.child.kill("SIGKILL");
    const stateOf = () => spawnSync("ps", ["-o", "stat=", "-p", String(gateway)], { encoding: "utf8" }).stdout;
    await vi.waitFor(() => expect(stateOf()).toMatch(/^(Z|$)/), { timeout: 30_000 });
  },
);
