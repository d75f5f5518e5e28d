import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, UserError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import type { Simulator } from "../system/backend.js";
import type { Environment, Tool } from "../system/environment.js";
import { toolNamed } from "../system/tools.js";

type Simulation = (
  args: JsonObject,
  context: { tool: string; state: Record<string, unknown>; world: Record<string, readonly JsonObject[]> },
) => unknown;

/**
 * A system's JavaScript modules, which share one `state` per episode. They get a frozen copy of the tables: proofs
 * know which tools write a table, and a simulation that wrote one behind their back would make them wrong.
 */
export function moduleSimulator(environment: Environment, folder: string): Simulator {
  return {
    check: async (tool) => void (await load(folder, tool)),
    async open(_task, { tables = () => environment.world } = {}) {
      const state = {};
      return {
        async call(tool, args) {
          const simulate = await load(folder, toolNamed(environment, tool));
          const world = JSON.parse(JSON.stringify(tables()), (_key, value) => Object.freeze(value));
          try {
            const value = await simulate(structuredClone(args), { tool, state, world });
            return { value: JSON.parse(JSON.stringify(value ?? null)) };
          } catch (error) {
            return { error: messageOf(error) };
          }
        },
      };
    },
  };
}

async function load(folder: string, { sandbox: { module: file = "" } = {} }: Tool): Promise<Simulation> {
  const hint = "It must be a JavaScript module with `export default (args, { tool, state, world }) => result`.";
  const loaded: { default?: unknown } = await import(pathToFileURL(resolve(folder, file)).href).catch((cause) => {
    throw new UserError("bad-module", `"${file}" cannot be loaded: ${messageOf(cause)}`, { hint, cause });
  });
  if (typeof loaded.default === "function") return loaded.default as Simulation;
  throw new UserError("bad-module", `"${file}" exports no function by default.`, { hint });
}
