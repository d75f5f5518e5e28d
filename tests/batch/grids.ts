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

/** A grid file on the till, unless it names its own systems, with a folder for its batch. */
export function gridOf(first: object = {}) {
  const folder = scratch();
  const [file, out, system] = [join(folder, "grid.yaml"), join(folder, "out"), writeSystem(TILL)];
  const write = (grid: object) => writeFileSync(file, stringify({ systems: [{ name: "till", system }], ...grid }));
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

export async function modelServer(script: Script = playTill) {
  const server = await startScriptedServer(script);
  onTestFinished(server.close);
  return server;
}
