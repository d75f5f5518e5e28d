import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Redis } from "ioredis";
import { expect, onTestFinished, vi } from "vitest";
import { scratch } from "../helpers/systems.js";

export const PASSWORD = "hunter2-SECRET";
export const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 120_000, interval: 50 });

export function start(program: string, args: string[], env: object = {}) {
  const child: ChildProcess = spawn(program, args, { env: { ...process.env, ...env } });
  const exited = once(child, "exit").then(([code]) => code);
  const started = {
    output: "",
    exited,
    says: (text: string) => eventually(() => expect(started.output).toContain(text)),
    stop(signal: NodeJS.Signals) {
      child.kill(signal);
      return exited;
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream?.on("data", (chunk) => (started.output += chunk));
  onTestFinished(async () => void (await started.stop("SIGKILL")));
  return started;
}

/** With a temporary folder of its own, so that no two share a disk. */
export const startMama = (args: string[], env: object = {}) =>
  start(process.execPath, ["--import", "tsx", "src/cli/main.ts", ...args], { TMPDIR: scratch(), ...env });

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export async function startRedis(...more: string[]) {
  const port = await freePort();
  const options = [
    "--bind",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--requirepass",
    PASSWORD,
    "--save",
    "",
    "--dir",
    scratch(),
  ];
  const server = start("redis-server", [...options, ...more]);
  await Promise.race([server.says("Ready to accept connections"), server.exited]);
  async function keys(pattern: string) {
    const client = new Redis({ host: "127.0.0.1", port, password: PASSWORD });
    return client.keys(pattern).finally(() => client.disconnect());
  }
  return { url: `redis://:${PASSWORD}@127.0.0.1:${port}`, port, server, keys };
}
