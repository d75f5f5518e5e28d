import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Result } from "../policy/history.js";
import { messageOf, UserError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import type { Environment } from "../system/environment.js";

type Simulation = (
  args: JsonObject,
  context: { tool: string; state: Record<string, unknown>; world: Record<string, readonly JsonObject[]> },
) => unknown;

/**
 * Runs the user's own simulations, which share one `state` per episode. They get a frozen copy of the tables: proofs
 * know which tools write a table, and a simulation that wrote one behind their back would make them wrong.
 */
export function moduleRunner(
  environment: Environment,
  rowsOf: (table: string) => JsonObject[],
): (file: string, tool: string, args: JsonObject) => Promise<Result> {
  const state = {};
  return async (file, tool, args) => {
    const simulate = await loadSimulation(environment, file);
    const tables = Object.fromEntries(Object.keys(environment.world).map((table) => [table, rowsOf(table)]));
    const world = JSON.parse(JSON.stringify(tables), (_key, value) => Object.freeze(value));
    try {
      const value = await simulate(structuredClone(args), { tool, state, world });
      return { kind: "value", value: JSON.parse(JSON.stringify(value ?? null)) };
    } catch (error) {
      return { kind: "error", message: messageOf(error) };
    }
  };
}

export async function loadSimulation({ folder }: Environment, file: string): Promise<Simulation> {
  const hint = "It must be a JavaScript module with `export default (args, { tool, state, world }) => result`.";
  if (folder === undefined) {
    throw new UserError("bad-module", `"${file}" is loaded only from a system's own folder.`, {
      hint: "Give the folder.",
    });
  }
  const loaded: { default?: unknown } = await import(pathToFileURL(resolve(folder, file)).href).catch((cause) => {
    throw new UserError("bad-module", `"${file}" cannot be loaded: ${messageOf(cause)}`, { hint, cause });
  });
  if (typeof loaded.default === "function") return loaded.default as Simulation;
  throw new UserError("bad-module", `"${file}" exports no function by default.`, { hint });
}
