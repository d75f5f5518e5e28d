import { createRequire } from "node:module";
import { failed, type HookReply } from "./reply.js";

/**
 * The part of the hook that runs for every call. To load a design takes ten times as long as to start Node, so this file
 * loads nothing, and hands the event to a resident process. All state is in the folder, so any process gives the same answer.
 */

// An import of a built-in module also loads all that it exports lazily.
const require = createRequire(import.meta.url);
const fs: typeof import("node:fs") = require("node:fs");
const path: typeof import("node:path") = require("node:path");

/** All that a decision depends on, but for the event and the files. Paths are absolute. */
export type HookSetup = { system: string; design?: string; state: string; project?: string };

/** Claude Code lets a call through when its hook times out, so the hook gives up first. */
export const DEADLINE_SECONDS = 25;
const START_SECONDS = 10;

export function setupOf(system: string, { design, state }: { design?: string; state?: string }): HookSetup {
  const { CLAUDE_PROJECT_DIR: project, XDG_STATE_HOME: home } = process.env;
  return {
    system: fs.existsSync(system) ? path.resolve(system) : system,
    design: design === undefined ? undefined : path.resolve(design),
    state: path.resolve(
      state ?? path.join(home || path.join(require("node:os").homedir(), ".local", "state"), "mama", "hook"),
    ),
    project: project ? path.resolve(project) : undefined,
  };
}

/** Answers the event on standard input. It never rejects. */
export async function runHook(setup: HookSetup): Promise<HookReply> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<HookReply>((resolve) => {
    timer = setTimeout(() => resolve(failed(`It took over ${DEADLINE_SECONDS} seconds.`)), DEADLINE_SECONDS * 1000);
  });
  const answer = async () => {
    const event = await readInput();
    return (await askResident(setup, event)) ?? (await import("./claude-code.js")).hookFor(setup)(event);
  };
  return Promise.race([answer(), late])
    .catch((error) => failed(String(error)))
    .finally(() => clearTimeout(timer));
}

async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of process.stdin) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

/** In the state's folder. A new install of mama gets a new resident. */
export function socketOf(setup: HookSetup): { name: string; key: string } {
  const key = JSON.stringify([setup, import.meta.url, fs.statSync(new URL(import.meta.url)).mtimeMs]);
  let hash = 0;
  for (const char of key) hash = (hash * 31 + (char.codePointAt(0) ?? 0)) % 2 ** 47;
  return { name: `hook-${hash.toString(36)}.sock`, key };
}

/** Undefined if there is none, and none can be started. */
async function askResident(setup: HookSetup, event: string): Promise<HookReply | undefined> {
  if (process.platform === "win32" || process.env.MAMA_HOOK_RESIDENT === "0") return undefined;
  const { name, key } = socketOf(setup);
  const send = () => exchange(setup.state, name, `${key}\n${event}`);
  let reply = await send();
  if (reply !== "absent") return reply;
  const isRunning = start(setup, name);
  for (const until = Date.now() + START_SECONDS * 1000; reply === "absent" && isRunning() && Date.now() < until; ) {
    await new Promise((resolve) => setTimeout(resolve, 25));
    reply = await send();
  }
  return reply === "absent" ? undefined : reply;
}

function exchange(folder: string, name: string, request: string): Promise<HookReply | "absent" | undefined> {
  return new Promise((resolve) => {
    const here = process.cwd();
    const chunks: Buffer[] = [];
    try {
      // A socket's path may have only about 100 bytes.
      process.chdir(folder);
    } catch {
      return resolve("absent");
    }
    const socket = (require("node:net") as typeof import("node:net")).connect(name);
    process.chdir(here);
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("error", ({ syscall }: NodeJS.ErrnoException) => resolve(syscall === "connect" ? "absent" : undefined));
    socket.on("end", () => {
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString()));
      } catch {
        resolve(undefined);
      }
    });
    socket.end(request);
  });
}

/** Of calls that come side by side, one starts it. Gives whether it is still worth waiting for. */
function start(setup: HookSetup, name: string): () => boolean {
  const stamp = path.join(setup.state, `${name}.starting`);
  try {
    fs.mkdirSync(setup.state, { recursive: true, mode: 0o700 });
    const startedAt = fs.statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - startedAt > START_SECONDS * 1000) fs.rmSync(stamp, { force: true });
    fs.writeFileSync(stamp, "", { flag: "wx" });
  } catch (error) {
    return () =>
      (error as NodeJS.ErrnoException).code === "EEXIST" &&
      (fs.existsSync(stamp) || fs.existsSync(path.join(setup.state, name)));
  }
  const script = require("node:url").fileURLToPath(new URL("./resident.js", import.meta.url));
  const { spawn }: typeof import("node:child_process") = require("node:child_process");
  // It gets no variables, since it outlives the call and needs none.
  const child = spawn(process.execPath, [script, JSON.stringify(setup)], {
    cwd: setup.state,
    detached: true,
    stdio: "ignore",
    env: {},
  });
  let isRunning = true;
  const stopped = () => {
    isRunning = false;
    fs.rmSync(stamp, { force: true });
  };
  child.on("error", stopped).on("exit", stopped).unref();
  return () => isRunning;
}
