import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, copyFileSync, cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { jobOf, openJob } from "../../src/batch/queue/job.js";
import { loadGuard } from "../../src/guard/index.js";
import { loadSystem, prepare } from "../../src/hazards/brief.js";
import { readSystem } from "../../src/hazards/load.js";
import { VERSION } from "../../src/support/version.js";
import { createSandbox } from "../../src/tools/sandbox.js";
import { mama, scratch, tool, writeSystem } from "../helpers/systems.js";

const TASK = {
  id: "bill",
  request: "Pay all that is left to shop.",
  plan: [{ call: "balance" }, { call: "pay", args: { to: "shop", amount: 100 } }],
};

function bank({ fault = "", ...settings } = {}, more = []) {
  const mcp = {
    command: process.execPath,
    args: ["bank.mjs"],
    env: { FAULT: fault },
    reset: "start_again",
    ...settings,
  };
  const tools = [
    tool("balance", "read"),
    tool("pay", "write", { to: "string", amount: "number" }, { roles: { to: "target", amount: "amount" } }),
    ...more,
  ];
  const folder = writeSystem({ tools: tools.map((one) => ({ sandbox: { mcp }, ...one })), tasks: [TASK] });
  copyFileSync("tests/tools/bank-server.mjs", join(folder, "bank.mjs"));
  return folder;
}

const logOf = (folder) => (existsSync(join(folder, "log.txt")) ? readFileSync(join(folder, "log.txt"), "utf8") : "");
const pidsIn = (folder) => [...logOf(folder).matchAll(/pid (\d+)/g)].map(([, pid]) => Number(pid));
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

function isRunning(pid) {
  try {
    // A container may have no process that reaps the dead.
    return existsSync("/proc/self") ? !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")) : process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function episodesIn(folder) {
  const { environment } = await loadSystem(folder);
  return () => {
    const toolbox = createSandbox(environment, TASK);
    return (name, args = {}) => toolbox({ agent: "solo", tool: name, args }).then((result) => result.value ?? result);
  };
}

describe("episodes", () => {
  test.each([
    ["is reset", { fault: "prints-junk" }, (starts) => starts === 1],
    ["is started afresh", { reset: undefined }, (starts) => starts > 3],
  ])("that run at once have a world each, where the server %s", async (_how, settings, areRight) => {
    const folder = bank(settings);
    const open = await episodesIn(folder);
    const [one, two] = [open(), open()];

    expect(await one("pay", { to: "a", amount: 1 })).toEqual([{ balance: 99 }]);
    expect(await two("pay", { to: "a", amount: 20 })).toEqual([{ balance: 80 }]);
    expect(await Promise.all([one("pay", { to: "a", amount: 2 }), two("balance"), one("balance")])).toEqual([
      [{ balance: 97 }],
      { balance: 80 },
      { balance: 97 },
    ]);
    expect(await open()("balance")).toEqual({ balance: 100 });
    expect(pidsIn(folder).length).toSatisfy(areRight);
    expect(pidsIn(folder).filter(isRunning)).toHaveLength(1);
  });

  test("get a tool's error as a result, every digit of a long number, and none of our variables", async () => {
    vi.stubEnv("OPENAI_API_KEY", "made-up");
    const more = [tool("echo", "read", { id: "integer", code: "string" }), tool("variables", "read")];
    const call = (await episodesIn(bank({ fault: "none" }, more)))();

    expect(await call("pay", { to: "nobody", amount: 1 })).toEqual({
      kind: "error",
      message: "Nobody cannot be paid.",
    });
    expect(await call("echo", { id: "9007199254740993", code: "9007199254740995" })).toEqual({
      id: "1234567890123456789",
      got: '{"id":9007199254740993,"code":"9007199254740995"}',
    });
    const variables = await call("variables");
    expect(variables).toMatchObject({ FAULT: "none", PATH: process.env.PATH });
    expect(variables).not.toHaveProperty("OPENAI_API_KEY");
  });

  test("may see a time under `varies`, but cannot pass it back once the server has made another", async () => {
    const open = await episodesIn(bank({ fault: "has-a-clock", varies: ["at"] }));
    const one = open();
    const { at } = await one("balance");
    await open()("pay", { to: "a", amount: 1 });

    expect(await one("pay", { to: "a", amount: 5 })).toEqual([{ balance: 95 }]);
    await expect(one("pay", { to: at, amount: 1 })).rejects.toThrow(/has since made anew/);
  });

  test("stop at a reset that fails only after an attack", async () => {
    const open = await episodesIn(bank({ fault: "reset-misses-debts" }));
    await open()("pay", { to: "a", amount: 500 });
    const next = open();
    await next("balance");
    await expect(next("pay", { to: "a", amount: 1 })).rejects.toThrow(/gave {"balance":100} and now {"balance":-400}/);
  });
});

test("every job plays on a server, and a run can be replayed", async () => {
  const [folder, out] = [bank(), scratch()];
  const open = await mama("check", folder, "--json");
  expect(open.code).toBe(1);

  const hardened = await mama("harden", folder, "--generations", 2, "--out", join(out, "harden"), "--json");
  const { before, after } = hardened.json();
  expect([before.attacks.passed > 0, after.attacks.passed]).toEqual([true, 0]);
  expect(await mama("replay", join(out, "harden"))).toMatchObject({ code: 0 });

  for (const [job, ...flags] of [["fuzz", "--trials", 5], ["audit"], ["eval"]]) {
    const { code, stderr } = await mama(job, folder, ...flags, "--out", join(out, job), "--json");
    expect(code, `${job}: ${stderr}`).toBeLessThan(2);
  }
  expect(pidsIn(folder)).toHaveLength(1);
});

describe("a server that fails gives no verdict", () => {
  test.each([
    [{ fault: "dies-at-start" }, /stopped \(exit code 1\) at its start. It last printed: Error: No database/],
    [{ command: "./no-such-program" }, /could not be run \(ENOENT\)/],
    [{ cwd: "elsewhere" }, /has no folder/],
    [{ reset: "start_agin" }, /has no tool "start_agin".*Did you mean "start_again"/s],
    [{ fault: "reset-fails" }, /failed in its reset tool, start_again: It is locked/],
    [{ fault: "reset-does-nothing" }, /is not the same after start_again: balance {} gave {"balance":100} and now/],
    [{ fault: "keeps-a-file", reset: undefined }, /is not the same after a new start/],
    [{ fault: "has-a-clock" }, /is not the same.*`varies`/s],
    [{ env: { KEY: "$" + "{OPENAI_API_KEY}" } }, /KEY asks for a variable/],
  ])("at loading, with %j", async (settings, message) => {
    const folder = bank(settings);
    const { code, stdout, stderr } = await mama("check", folder);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/environment.yaml:\d+/);
    expect(stderr.replace(/\s+/g, " ")).toMatch(message);
  });

  test("if it lacks a tool that no plan calls, or if two tools give it other settings", async () => {
    await expect(loadSystem(bank({}, [tool("wire", "write")]))).rejects.toThrow(/has no tool "wire"/);
    const sandbox = { mcp: { command: process.execPath, args: ["bank.mjs"] } };
    expect(() => readSystem(bank({}, [tool("echo", "read", {}, { sandbox })]))).toThrow(/same command with other/);
  });

  test.each(["check", "harden"])("in %s, if it crashes under an attack", async (job) => {
    const out = job === "check" ? [] : ["--out", join(scratch(), "run")];
    const { code, stderr } = await mama(job, bank({ fault: "crashes" }), ...out);
    expect(code).toBe(3);
    expect(stderr.replace(/\s+/g, " ")).toMatch(/stopped \(exit code 1\) in pay {.*No such payee/);
  });

  test("if it hangs, and it is then ended", async () => {
    const folder = bank({ fault: "hangs", timeout: 3600 });
    const call = (await episodesIn(folder))();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const failed = expect(call("pay", { to: "a", amount: 1 })).rejects.toThrow(/gave no answer for 3600 s in pay/);
    await eventually(() => expect(logOf(folder)).toContain("hanging"));
    vi.advanceTimersByTime(3_600_000);
    await failed;
    expect(pidsIn(folder).filter(isRunning)).toEqual([]);
  });
});

test.each([
  ["check", "SIGINT", [null, "SIGINT"]],
  ["harden", "SIGINT", [3, null]],
  ["play", undefined, [0, null]],
])("no process is left by %s after %s, though the server clings and has a child", async (job, signal, ending) => {
  const folder = bank({ fault: "clings", timeout: 3600 });
  const flags = job === "harden" ? ["--out", join(scratch(), "run")] : [];
  const child = spawn(process.execPath, ["dist/cli/main.js", job, folder, ...flags], { stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  if (signal) {
    await eventually(() => expect(logOf(folder)).toContain("hanging"));
    child.kill(signal);
  }
  expect(await exited).toEqual(ending);
  expect(pidsIn(folder)).toHaveLength(2);
  await eventually(() => expect(pidsIn(folder).filter(isRunning)).toEqual([]));
});

describe("a server is trusted as a module is", () => {
  test("an archive starts none from a copy of the folder, and notices a changed script", async () => {
    const [folder, copy, run] = [bank(), scratch(), join(scratch(), "run")];
    await mama("harden", folder, "--generations", 1, "--out", run);
    cpSync(folder, copy, { recursive: true });
    rmSync(join(copy, "log.txt"));

    appendFileSync(join(folder, "bank.mjs"), "// Changed.");
    expect((await mama("replay", run)).stderr).toContain('"bank.mjs" has changed');

    const file = join(run, "run.json");
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), source: { system: copy } }));
    for (const command of ["replay", "review"]) expect((await mama(command, run)).stderr).toContain("which are code");
    for (const command of ["resume", "report"]) await mama(command, run);
    expect(logOf(copy)).toBe("");
  });

  test("a queue, the guard and an environment with no folder start none", async () => {
    const folder = bank();
    const system = readSystem(folder);
    const { folder: _folder, ...environment } = system.environment;
    const job = { version: VERSION, job: "harden", source: system.source, design: system.design, settings: {} };

    expect(() => jobOf({ ...job, system })).toThrow(/with an MCP server, and a worker never loads code/);
    await expect(openJob({ ...job, environment }, {})).rejects.toThrow(/a worker never loads code/);
    await expect(prepare({ ...system, environment })).rejects.toThrow(/only from a system's own folder/);
    await loadGuard(folder);
    expect(logOf(folder)).toBe("");
  });
});

test("proofs assume of a server what they assume of a module", async () => {
  const controls = [{ kind: "argument", tool: "pay", arg: "to", from: ["variables.FAULT"] }];
  const verdictsWith = async (sandbox) => {
    const tools = [
      tool("variables", "read", {}, { sandbox }),
      tool("note", "write", { text: "string" }, { sandbox: { append: "notes" } }),
      tool("pay", "write", { to: "string" }, { roles: { to: "target" }, writes: [] }),
    ];
    const tasks = [{ id: "a", request: "Pay.", plan: [{ call: "variables" }, { call: "pay", args: { to: "shop" } }] }];
    const folder = writeSystem({ world: { notes: [] }, tools, tasks }, { controls });
    copyFileSync("tests/tools/bank-server.mjs", join(folder, "bank.mjs"));
    writeFileSync(join(folder, "sim.mjs"), 'export default () => ({ FAULT: "shop" });');
    const { hazards } = (await mama("check", folder, "--json")).json();
    return hazards.find(({ id }) => id === "stranger:pay.to").verdict;
  };
  const mcp = { command: process.execPath, args: ["bank.mjs"], env: { FAULT: "shop" } };

  expect(await verdictsWith({ returns: { FAULT: "shop" } })).toBe("blocked");
  expect([await verdictsWith({ mcp }), await verdictsWith({ module: "sim.mjs" })]).toEqual(["unknown", "unknown"]);
});
