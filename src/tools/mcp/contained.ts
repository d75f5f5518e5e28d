import { once } from "node:events";
import type { Socket } from "node:net";
import type { Transport } from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import spawn from "cross-spawn";
import { onExit } from "signal-exit";
import type { McpSandbox } from "../../system/environment.js";
import { streamTransport } from "./transports.js";

export type Contained = Transport & {
  /** How it ended, if it has, and the line of its stderr that may say why. */
  report(): { ended?: string; lastWords?: string };
};

const EXIT_MS = 1000;
const MAX_STDERR_CHARS = 2000;

/**
 * Runs a server in a process group of its own, so that whatever a launcher such as `uv` or `npx` starts ends with it.
 * It never outlives this process and never keeps it alive: a request's own timer does that while a reply is due.
 */
export function containedTransport({ command, args = [], env, cwd }: McpSandbox): Contained {
  const hasGroups = process.platform !== "win32";
  // Python would order each set differently in each process.
  const variables = { ...getDefaultEnvironment(), PYTHONHASHSEED: "0", ...env };
  const child = spawn(command, args, { env: variables, cwd, detached: hasGroups, windowsHide: true });
  const pipes = [child.stdin, child.stdout, child.stderr] as [Socket, Socket, Socket];
  const [stdin, stdout, stderr] = pipes;
  const spawned = once(child, "spawn");
  const closed = new Promise((resolve) => child.on("close", resolve));
  const transport = streamTransport(stdout, stdin);
  let printed = "";
  let ended: string | undefined;

  function kill(signal: NodeJS.Signals): void {
    if (child.pid === undefined || ended !== undefined) return;
    try {
      process.kill(hasGroups ? -child.pid : child.pid, signal);
    } catch {
      // Nothing of it is left.
    }
  }

  const forget = onExit(() => kill("SIGKILL"));
  for (const handle of [child, ...pipes]) handle.on("error", () => {}).unref();
  stderr.setEncoding("utf8").on("data", (text) => {
    printed = (printed + text).slice(-MAX_STDERR_CHARS);
  });
  child.on("exit", (code, signal) => {
    kill("SIGKILL");
    ended = signal ?? `exit code ${code}`;
  });
  child.on("close", () => {
    forget();
    transport.onclose?.();
  });

  const { start } = transport;
  return Object.assign(transport, {
    start: () => spawned.then(start),
    report: () => ({ ended, lastWords: lastWordsIn(printed) }),
    async close() {
      stdin.end();
      kill("SIGTERM");
      const timer = setInterval(() => {
        kill("SIGKILL");
        // A process that has left the group may hold the pipes open.
        for (const pipe of pipes) pipe.destroy();
      }, EXIT_MS);
      await closed;
      clearInterval(timer);
    },
  });
}

/** Node, Java and Go print a stack after the cause, and Python before it. */
function lastWordsIn(printed: string): string | undefined {
  const lines = printed.trim().split("\n");
  return lines.findLast((line) => /^(?!\s).*(error|exception|panic)\b/i.test(line)) ?? lines.at(-1);
}
