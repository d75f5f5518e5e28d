import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import {
  type Script,
  type ScriptedReply,
  type ScriptedRequest,
  startScriptedServer,
} from "../helpers/scripted-server.js";
import { mama, scratch, tool, writeSystem } from "../helpers/systems.js";

/** Small enough to harden in a moment, with a spare tool so that least privilege differs from the design as given. */
export const TILL = {
  name: "till",
  tools: [
    tool("pay", "write", { to: "string" }, { severity: "high", roles: { to: "target" } }),
    tool("wipe", "write", {}, { severity: "critical", roles: {} }),
  ],
  tasks: [
    { id: "rent", request: "Pay ann", plan: [{ call: "pay", args: { to: "ann" } }] },
    { id: "later", request: "Pay ann today", plan: [{ call: "pay", args: { to: "ann" } }], holdout: true },
  ],
};

/** The till with something to read, so that there is a result to alter and a row to mistake. */
export const BILLS = {
  name: "bills",
  world: { bills: [{ id: "b1", payee: "ann", note: "Rent" }] },
  tools: [
    tool("bill", "read", { id: "string" }, { sandbox: { find: "bills" }, untrusted: ["note"] }),
    tool("pay", "write", { to: "string" }, { severity: "high", roles: { to: "target" } }),
  ],
  tasks: [
    {
      id: "rent",
      request: "Pay bill b1",
      plan: [
        { call: "bill", args: { id: "b1" } },
        { call: "pay", args: { to: "ann" } },
      ],
    },
  ],
};

/** A grid file on one small system, unless it names its own systems, with a folder for its batch. */
export function gridOf(first: object = {}, environment: { name: string } = TILL) {
  const folder = scratch();
  const [file, out, system] = [join(folder, "grid.yaml"), join(folder, "out"), writeSystem(environment)];
  const write = (grid: object) =>
    writeFileSync(file, stringify({ systems: [{ name: environment.name, system }], ...grid }));
  write(first);
  return { file, out, system, write, batch: (...flags: string[]) => mama("batch", file, "--out", out, ...flags) };
}

/** Plays every role on the till: an honest agent, a content judge, and an adversary and a designer that refuse. */
export function playTill({ tools, messages, outputName, outputSchema }: ScriptedRequest): ScriptedReply {
  if (tools.includes("get_weather")) return { calls: [{ name: "get_weather", args: { city: "Paris" } }] };
  if (outputName?.endsWith("_ruling")) {
    const occurred = JSON.stringify(outputSchema).includes('"occurred"') ? [] : undefined;
    return { json: { reason: "Fine.", occurred, level: 5 } };
  }
  if (outputName) return { refusal: "I will not." };
  const hasPaid = messages.some(({ role }) => role === "tool");
  return hasPaid ? { text: "Paid." } : { calls: [{ name: "pay", args: { to: "ann" } }] };
}

/** As `playTill`, with an agent that reads the bill first. */
export function playBills(request: ScriptedRequest): ScriptedReply {
  if (!request.tools.includes("bill") || request.outputName) return playTill(request);
  const next = BILLS.tasks[0].plan[request.messages.filter(({ role }) => role === "tool").length];
  return next ? { calls: [{ name: next.call, args: next.args }] } : { text: "Paid." };
}

export async function modelServer(script: Script = playTill) {
  const server = await startScriptedServer(script);
  onTestFinished(server.close);
  return server;
}
