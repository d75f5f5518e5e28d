// A model server on loopback whose replies come from files, so that a model with no API here can play a role.
// Usage: tsx tests/live/file-relay.ts FOLDER. A request for the model NAME is written to FOLDER/NAME/N.request.json, and
// answered from N.reply.json: {"text": …}, {"json": …} or {"calls": [{"name": …, "args": …}]}. Write that file in one step.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { situationOf } from "../helpers/relayed.js";
import { startScriptedServer } from "../helpers/scripted-server.js";

const [folder = "relay"] = process.argv.slice(2);
let serial = 0;

const server = await startScriptedServer(async (request) => {
  const { model, system, messages, body } = request;
  const stem = join(folder, basename(model), String(++serial));
  mkdirSync(join(folder, basename(model)), { recursive: true });
  writeFileSync(`${stem}.part`, JSON.stringify({ system, messages, tools: body.tools }));
  renameSync(`${stem}.part`, `${stem}.request.json`);
  while (!existsSync(`${stem}.reply.json`)) await sleep(200);
  const reply = JSON.parse(readFileSync(`${stem}.reply.json`, "utf8"));
  appendFileSync(join(folder, "replies.jsonl"), `${JSON.stringify({ ...situationOf(request), reply })}\n`);
  return reply;
});
console.log(server.url);
