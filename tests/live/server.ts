import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { availableParallelism } from "node:os";
import { basename } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

/** The model takes only what other work leaves of the CPU. */
const IN_BACKGROUND = ["-n", "19"];
const HOST = "127.0.0.1";
const SLOTS = 2;
const CONTEXT_TOKENS_PER_SLOT = 8192;
const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 5_000;
const POLL_MS = 100;
const KEPT_LOG_CHARS = 4_000;
// llama.cpp's threads wait for each other after every operation, so one that loses its core stalls them all.
const THREADS = Math.max(1, Math.min(8, Math.floor(availableParallelism() / 2)));

export interface LiveServer {
  /** The origin, without `/v1`. */
  url: string;
  /** The name the server gives its one model. */
  model: string;
  /** Resolves once the process has gone. Safe to call twice. */
  stop: () => Promise<void>;
}

/** Starts llama-server on loopback, installing it and its model first if need be. Rejects with the reason it could not. */
export async function startLiveServer(): Promise<LiveServer> {
  const { program, weights } = await runSetup();
  const model = basename(weights, ".gguf");
  const port = await findFreePort();
  const url = `http://${HOST}:${port}`;
  const options = {
    "--model": weights,
    "--alias": model,
    "--host": HOST,
    "--port": port,
    "--parallel": SLOTS,
    "--ctx-size": SLOTS * CONTEXT_TOKENS_PER_SLOT,
    "--threads": THREADS,
    "--cache-ram": 1024,
  };
  const args = [...Object.entries(options).flat().map(String), "--offline", "--no-webui"];
  const child = spawn("nice", [...IN_BACKGROUND, program, ...args], { stdio: ["ignore", "ignore", "pipe"] });
  await once(child, "spawn");

  let log = "";
  child.stderr.on("data", (chunk) => {
    log = `${log}${chunk}`.slice(-KEPT_LOG_CHARS);
  });
  const stop = supervise(child);
  if (await becomesHealthy(url, child)) return { url, model, stop };
  await stop();
  throw new Error(`llama-server did not start with ${weights}. Its log ends:\n${log}`);
}

async function runSetup(): Promise<{ program: string; weights: string }> {
  const script = fileURLToPath(new URL("setup.sh", import.meta.url));
  const setup = spawn("nice", [...IN_BACKGROUND, "bash", script], { stdio: ["ignore", "pipe", "inherit"] });
  const [output, [status]] = await Promise.all([text(setup.stdout), once(setup, "close")]);
  const [program, weights] = output.split("\n");
  if (status === 0 && program && weights) return { program, weights };
  throw new Error(`The live setup failed. Follow its message above, or run "bash ${script}" to see it again.`);
}

async function findFreePort(): Promise<number> {
  const listener = createServer().listen(0, HOST);
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

/** Returns the function that stops `child`, and stops it anyway should this process exit first. */
function supervise(child: ChildProcess): () => Promise<void> {
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const closed = once(child, "close");
  return async () => {
    child.kill("SIGTERM");
    const impatience = setTimeout(kill, STOP_TIMEOUT_MS);
    await closed;
    clearTimeout(impatience);
    process.off("exit", kill);
  };
}

async function becomesHealthy(url: string, child: ChildProcess): Promise<boolean> {
  const deadline = AbortSignal.timeout(START_TIMEOUT_MS);
  while (!deadline.aborted && child.exitCode === null && child.signalCode === null) {
    const response = await fetch(`${url}/health`, { signal: deadline }).catch(() => undefined);
    await response?.body?.cancel();
    if (response?.ok) return true;
    await sleep(POLL_MS);
  }
  return false;
}
