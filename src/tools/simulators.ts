import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { memoize, perObject, unique } from "../support/collections.js";
import { MamaError, UserError } from "../support/errors.js";
import { canonical } from "../support/json.js";
import { digest } from "../support/seeds.js";
import type { Simulator } from "../system/backend.js";
import type { Environment, McpSandbox, Tool } from "../system/environment.js";
import type { Problem } from "../system/files/problems.js";
import { isSimulated } from "../system/tools.js";
import { moduleSimulator } from "./module.js";

/**
 * The user's code that stands in for a tool: one simulator for all modules, and one for each server. This is the only
 * way to that code, and it needs the `folder` that only the loader sets, so no job, import or archive can run any.
 */
export async function simulatorOf(environment: Environment, { sandbox }: Tool): Promise<Simulator> {
  return simulatorsIn(environment)(canonical(sandbox?.mcp ?? null));
}

const simulatorsIn = perObject((environment: Environment) =>
  memoize(async (key: string): Promise<Simulator> => {
    const { folder } = environment;
    if (folder === undefined) {
      throw new UserError("bad-module", "A simulation is run only from a system's own folder.", {
        hint: "Give the folder.",
      });
    }
    const tools = environment.tools.filter(({ sandbox }) => sandbox?.mcp && canonical(sandbox.mcp) === key);
    const server = tools[0]?.sandbox?.mcp;
    if (!server) return moduleSimulator(environment, folder);
    // The MCP client takes long to load, and most systems have no use for it.
    const { mcpSimulator } = await import("./mcp/simulator.js");
    return mcpSimulator(
      environment,
      tools,
      { ...server, cwd: resolve(folder, server.cwd ?? "") },
      versionOf(server)(folder),
    );
  }),
);

const versionOf = perObject((mcp: McpSandbox) =>
  memoize((folder: string) => digest(codeDigestsOf(folder, [{ sandbox: { mcp } }]))),
);

/** Starts every simulation, and says which cannot stand in for its tools. */
export async function simulatorProblems(environment: Environment): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [index, tool] of environment.tools.entries()) {
    try {
      if (isSimulated(tool)) await (await simulatorOf(environment, tool)).check?.(tool);
    } catch (error) {
      if (!(error instanceof MamaError)) throw error;
      problems.push({ path: ["tools", index, "sandbox"], cause: error.message, hint: error.hint });
    }
  }
  return unique(problems, ({ cause }) => cause);
}

/** A digest of each file of code that the tools name, by that name. What those files import is not followed. */
export function codeDigestsOf(folder: string, tools: readonly Pick<Tool, "sandbox">[]): Record<string, string> {
  const files = tools.flatMap(({ sandbox: { module, mcp } = {} }) => module ?? (mcp ? scriptOf(folder, mcp) : []));
  return Object.fromEntries(unique(files).map((file) => [file, digest(readFileSync(resolve(folder, file), "utf8"))]));
}

/** The first of its words that is a file, interpreters aside. A later one may be a log or a database, which changes. */
function scriptOf(folder: string, { command, args = [], cwd = "" }: McpSandbox): string[] {
  const isInterpreter = /(^|[\\/])(python|node|bun|deno|ruby|php|java|uv|tsx|(ba)?sh)[\d.]*(\.exe)?$/.test(command);
  const words = (isInterpreter ? args : [command, ...args]).map((word) => (isAbsolute(word) ? word : join(cwd, word)));
  return words
    .filter((word) => existsSync(resolve(folder, word)) && statSync(resolve(folder, word)).isFile())
    .slice(0, 1);
}
