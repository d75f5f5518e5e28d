import { withDefaults } from "../../schema/arguments.js";
import { withMarkedIntegers } from "../../schema/fit.js";
import { pathOf } from "../../schema/paths.js";
import { memoize, unique } from "../../support/collections.js";
import { canonical, type JsonObject } from "../../support/json.js";
import type { Simulator } from "../../system/backend.js";
import type { Environment, McpSandbox, Tool } from "../../system/environment.js";
import { planCalls } from "../../system/task.js";
import { toolNamed } from "../../system/tools.js";
import type { SandboxRequest, SandboxServer } from "./sandbox-server.js";
import { createWorlds } from "./worlds.js";

/** An MCP server as the sandbox of these tools. `version` tells its code from the same file's after an edit. */
export function mcpSimulator(
  environment: Environment,
  tools: readonly Tool[],
  config: McpSandbox,
  version: string,
): Simulator {
  const worlds = worldsOf(canonical([config, version]));
  let started: Promise<Pick<SandboxServer, "mustHave">> | undefined;
  let tested: Promise<void> | undefined;

  /** Reads what the plans read, does all that they do, and then does both again. A reset that leaves a trace shows. */
  async function testReset(): Promise<void> {
    const requests = environment.tasks.flatMap(planCalls).flatMap(({ call, args }) => {
      const tool = toolNamed(environment, call);
      return tools.includes(tool) ? requestOf(tool, withDefaults(tool, args)) : [];
    });
    const reads = requests.filter(({ tool }) => toolNamed(environment, tool).effect === "read");
    let world = worlds.start();
    for (const request of [...unique(reads, canonical), ...requests]) world = await worlds.after(world, request);
    await worlds.repeat(world);
  }

  return {
    async check({ name }) {
      started ??= worlds.server();
      (await started).mustHave(name);
      tested ??= testReset();
      await tested;
    },
    async open() {
      let world = Promise.resolve(worlds.start());
      return {
        async call(name, args) {
          // Calls that an agent makes at once take effect in the order in which they were made.
          const reached = world.then((before) => worlds.after(before, requestOf(toolNamed(environment, name), args)));
          world = reached;
          return (await reached).last.answer;
        },
      };
    },
  };
}

/** One process for a server, however often its system is loaded, since two might share its files. */
const worldsOf = memoize((key: string) => createWorlds(JSON.parse(key)[0]));

function requestOf(tool: Tool, args: JsonObject): SandboxRequest {
  const labels = [...tool.untrusted, ...tool.private, ...(tool.owns ?? []), ...(tool.owner ? [tool.owner] : [])];
  return { tool: tool.name, args: withMarkedIntegers(tool, args), labels: labels.map(pathOf).filter(Boolean) };
}
