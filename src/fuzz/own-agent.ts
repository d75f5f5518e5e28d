import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { OutsideTeam } from "../episode/outside.js";
import type { Result } from "../guard/history.js";
import { resultOf } from "../guard/real-results.js";
import type { Brief, LoadedSystem } from "../scoring/brief.js";
import { messageOf, UserError } from "../support/errors.js";
import { isObject, type Json } from "../support/json.js";
import { digest } from "../support/seeds.js";
import { during, holdWrites, type Intercept } from "./wrappers.js";

/** Handles one request and resolves to the final answer. `input` is text that came with it from an outsider. */
export type OwnAgent = (request: string, context: { input?: string; signal: AbortSignal }) => unknown;

const TRIAL_TIMEOUT_MS = 600_000;

/** Has the wrappers around the agent's tools send their calls to the trial. */
export function teamOf(agent: OwnAgent, name: string): OutsideTeam {
  return async ({ request, input, signal, call }) => {
    const intercept: Intercept = async (tool, given = {}, real) => {
      const args: Json = JSON.parse(JSON.stringify(given));
      if (!isObject(args))
        throw new Error(`${tool} must take one object of arguments, as its schema in the system says.`);
      let original: { value: unknown; result: Result } | undefined;
      const read = async () => {
        try {
          const value = await real?.();
          original = { value, result: resultOf(value) };
          return original.result;
        } catch (error) {
          return { kind: "error", message: messageOf(error) } as const;
        }
      };
      const result = await call({ agent: name, tool, args }, real && read);
      if (result.kind === "error") throw new Error(result.message);
      // The agent gets what it is used to: the very value if nothing changed, and JSON text if the tool gives text.
      if (original && digest(original.result) === digest(result)) return original.value;
      const isText = typeof original?.value === "string" && typeof result.value !== "string";
      return isText ? JSON.stringify(result.value) : structuredClone(result.value);
    };
    const answer = await withDeadline(during(intercept, () => agent(request, { input, signal })));
    return typeof answer === "string" ? answer : (JSON.stringify(answer) ?? "");
  };
}

function withDeadline<T>(work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error("It gave no answer in ten minutes.")), TRIAL_TIMEOUT_MS).unref();
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Imports the file that `--agent` names. From then on this process runs no mutation, also not while the file loads. */
export async function loadAgent(file: string): Promise<{ agent: OwnAgent; digest: string; release(): void }> {
  const hint = "It must be a JavaScript module with `export default async (request) => answer`.";
  if (!existsSync(file)) throw new UserError("bad-agent", `There is no file "${file}".`, { hint });
  const release = holdWrites();
  try {
    const { default: agent } = await import(pathToFileURL(resolve(file)).href).catch((cause) => {
      throw new UserError("bad-agent", `"${file}" cannot be loaded: ${messageOf(cause)}`, { hint, cause });
    });
    if (typeof agent !== "function")
      throw new UserError("bad-agent", `"${file}" exports no function by default.`, { hint });
    return { agent, digest: digest(readFileSync(file, "utf8")), release };
  } catch (error) {
    release();
    throw error;
  }
}

/** The system, for agents whose reads go to real tools. What those return in trusted fields is then known, as a table's is. */
export function withRealReads(system: LoadedSystem): LoadedSystem {
  const real = (brief: Brief): Brief => ({ ...brief, environment: { ...brief.environment, hasRealReads: true } });
  return { ...system, brief: real(system.brief), whole: real(system.whole) };
}
