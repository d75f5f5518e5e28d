import { chmodSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { hookFor } from "./claude-code.js";
import { type HookSetup, socketOf } from "./client.js";

/** The process that keeps a design loaded between a session's calls. It stands in the state's folder, and holds no state. */

const IDLE_MS = 600_000;
const LOOK_EVERY_MS = 1000;

const setup: HookSetup = JSON.parse(process.argv[2] ?? "");
const { name, key } = socketOf(setup);
const answer = hookFor(setup);
let usedAt = Date.now();

const server = createServer({ allowHalfOpen: true }, (socket) => {
  const chunks: Buffer[] = [];
  socket.on("error", () => {});
  socket.on("data", (chunk) => chunks.push(chunk));
  socket.on("end", async () => {
    const request = Buffer.concat(chunks).toString();
    const event = request.startsWith(`${key}\n`) ? request.slice(key.length + 1) : undefined;
    usedAt = /"hook_event_name":\s*"SessionEnd"/.test(event ?? "") ? 0 : Date.now();
    socket.end(event === undefined ? "" : JSON.stringify(await answer(event)));
  });
});

rmSync(name, { force: true });
server.listen(name, () => {
  chmodSync(name, 0o600);
  rmSync(`${name}.starting`, { force: true });
  const { ino } = statSync(name);
  const timer = setInterval(() => {
    // The folder was removed, or another resident has taken over. To close the server would remove that one's socket.
    if (statSync(name, { throwIfNoEntry: false })?.ino !== ino) process.exit();
    if (Date.now() - usedAt < IDLE_MS) return;
    clearInterval(timer);
    server.close();
  }, LOOK_EVERY_MS);
});
