// A simulation server with no library, so that it starts at once. FAULT names one way in which it misbehaves.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { FAULT } = process.env;
const note = (line) => appendFileSync("log.txt", `${line}\n`);
const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});
const die = (words) => process.exit(console.error(words) ?? 1);
let balance = FAULT === "keeps-a-file" && existsSync("balance.txt") ? Number(readFileSync("balance.txt")) : 100;

note(`pid ${process.pid}`);
if (FAULT === "dies-at-start") throw new Error("No database.");
if (FAULT === "clings") {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
  note(`pid ${spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "inherit" }).pid}`);
}

const tools = {
  start_again() {
    if (FAULT === "reset-fails" && balance !== 100) return { ...text("It is locked."), isError: true };
    if (FAULT !== "reset-does-nothing" && !(FAULT === "reset-misses-debts" && balance < 0)) balance = 100;
    return text("Done.");
  },
  balance: () => text({ balance, ...(FAULT === "has-a-clock" && { at: `t${process.hrtime.bigint()}` }) }),
  pay({ to, amount }) {
    if (to !== "shop" && FAULT === "crashes") die("No such payee.");
    if (to !== "shop" && /hangs|clings/.test(FAULT)) return note("hanging");
    if (to === "nobody") return { ...text("Nobody cannot be paid."), isError: true };
    balance -= amount;
    if (FAULT === "keeps-a-file") writeFileSync("balance.txt", String(balance));
    return { content: [], structuredContent: { result: [{ balance }] } };
  },
  variables: () => text(process.env),
  echo: (_args, line) =>
    text(`{"id": 1234567890123456789, "got": ${JSON.stringify(/"arguments":(.*?})/.exec(line)[1])}}`),
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  if (FAULT === "prints-junk") console.log('Working…\n{"half": \n[1]\n\u001b[2J');
  const result = {
    initialize: () => ({ ...params, capabilities: { tools: {} }, serverInfo: { name: "bank", version: "1" } }),
    "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) }),
    "tools/call": () => tools[params.name](params.arguments, line),
  }[method]();
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
