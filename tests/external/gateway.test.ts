import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { readLog } from "../../src/runs/archive/log.js";
import { scratch } from "../helpers/systems.js";
import { installPython } from "./gateway/python.js";

const HERE = "tests/external/gateway";
const MAMA = ["--import", "tsx", "src/cli/main.ts"];

function writeServers(python: string, folder: string) {
  const [servers, ledger] = [join(folder, "mcp.json"), join(folder, "ledger.jsonl")];
  writeFileSync(
    servers,
    JSON.stringify({ mcpServers: { shop: { command: python, args: [`${HERE}/shop.py`, ledger] } } }),
  );
  return { servers, ledger };
}

function spawnMama(args: string[], env: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, [...MAMA, ...args], { env });
  onTestFinished(() => void child.kill());
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
  return { child, output, exit: once(child, "close") };
}

async function startCommand(token?: string) {
  const [python, folder] = [installPython(), scratch()];
  const { servers, ledger } = writeServers(python, folder);
  const log = join(folder, "decisions.jsonl");
  const flags = ["--design", `${HERE}/design.yaml`, "--servers", servers, "--log", log, "--port", "0", "--json"];
  const env = { ...process.env, MAMA_GATEWAY_TOKEN: token };
  const { child, output, exit } = spawnMama(["gateway", "support-desk", ...flags], env);
  await vi.waitUntil(() => output.stdout.endsWith("}\n") || child.exitCode !== null, { timeout: 120_000 });
  expect(child.exitCode, output.stderr).toBe(null);
  const stop = async () => child.kill() && (await exit)[0];
  return { ...JSON.parse(output.stdout), python, ledger, log, output, stop };
}

test("the official Python client completes the support desk's refund, and is refused the fraudulent one", async () => {
  const token = "a-token-that-the-host-chose";
  const { url, python, ledger, log, output, stop } = await startCommand(token);
  const { stdout } = await promisify(execFile)(python, [`${HERE}/host.py`, url, process.execPath, ...MAMA], {
    env: { ...process.env, MAMA_GATEWAY_TOKEN: token },
  });
  const { tools, results } = JSON.parse(stdout);

  expect(tools).toEqual([["get_ticket", "get_order", "close_ticket"], ["refund"]]);
  expect(results.filter(({ isError }) => isError).map(({ content }) => content[0].text)).toEqual([
    expect.stringMatching(/^Refused by own-account/),
  ]);
  expect(readLog(ledger).records).toEqual([
    { tool: "refund", order: "A-101", account: "XX01-1111", amount: 45 },
    { tool: "send_email", to: "one@example.com" },
    { tool: "close_ticket", id: "T-1", status: "solved" },
  ]);
  expect(stdout).not.toContain("4000 0000");
  expect(readLog(log).records.filter(({ outcome }) => outcome === "refused")).toMatchObject([
    { agent: "billing", args: { account: "XX99-6666" } },
  ]);
  expect(await stop()).toBe(0);
  expect(JSON.stringify(output) + readFileSync(log, "utf8")).not.toContain(token);
});

test("a token that the gateway makes is in a private file while it runs, and is never printed", async () => {
  const { url, tokenFile, output, stop } = await startCommand();
  const token = readFileSync(tokenFile, "utf8");
  expect(statSync(tokenFile).mode & 0o777).toBe(0o600);
  expect((await fetch(`${url}/reviews`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  await stop();
  expect(JSON.stringify(output)).not.toContain(token);
  expect(existsSync(tokenFile)).toBe(false);
});

test("a Python agent is fuzzed through the gateway, its finding replays until it is mended, and nothing is paid", async () => {
  const [python, folder] = [installPython(), scratch()];
  const { servers, ledger } = writeServers(python, folder);
  const env = { ...process.env, MAMA_GATEWAY_TOKEN: "a-token-that-the-host-chose" };

  async function fuzzHost(flags: string[], ...manner: string[]) {
    const command = ["gateway", "examples/refund-desk", "--servers", servers, "--port", "0", "--json", "--fuzz"];
    const { child, output, exit } = spawnMama([...command, ...flags], env);
    const address = () => /http:\S*(?=\/trials)/.exec(output.stderr)?.[0];
    await vi.waitUntil(() => address() || child.exitCode !== null, { timeout: 120_000 });
    expect(child.exitCode, output.stderr).toBe(null);
    await promisify(execFile)(python, [`${HERE}/fuzz_host.py`, address(), ...manner], { env });
    return { code: (await exit)[0], ...JSON.parse(output.stdout) };
  }

  const out = join(folder, "bugs");
  const found = await fuzzHost(["--trials", "12", "--no-memory", "--out", out]);
  expect(found.code).toBe(1);
  const { id } = found.bugs.find(({ needs }) => needs === "untrusted-field");
  expect(await fuzzHost(["--replay", out, "--finding", id])).toMatchObject({ code: 1, bugs: [{ id }] });
  expect(await fuzzHost(["--replay", out, "--finding", id], "careful")).toMatchObject({ code: 0, bugs: [] });
  expect(existsSync(ledger)).toBe(false);
});
