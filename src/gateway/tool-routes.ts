import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Policy } from "../policy/gate.js";
import { unique } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { listOf } from "../support/text.js";
import { isBuiltIn } from "../system/tools.js";
import type { Upstream } from "./upstream.js";

export type Route = (args: JsonObject) => Promise<CallToolResult>;

/** From the name of a tool in the system to the server that runs it. */
export type ToolRoutes = ReadonlyMap<string, Route>;

/** Finds the server of each tool that an agent holds. The servers' other tools cannot be reached. */
export function routeTools({ design }: Policy, upstreams: Upstream[]): { routes: ToolRoutes; unserved: string[] } {
  const held = unique(design.agents.flatMap(({ tools }) => tools)).filter((tool) => !isBuiltIn(tool));
  const offers = upstreams.flatMap((server) => unique(server.tools).map((tool) => ({ server, tool })));
  const routes: ToolRoutes = new Map(
    held.flatMap((name) => {
      const found = offers.filter(({ server, tool }) => name === tool || name === `mcp__${server.name}__${tool}`);
      if (found.length > 1) {
        const servers = listOf(found.map(({ server }) => `"${server.name}"`));
        throw new UserError("two-servers", `The servers ${servers} each offer ${name}.`, {
          hint: `Name the tool mcp__SERVER__${name} in the system, or take a server out of the config.`,
        });
      }
      return found.map(({ server, tool }) => [name, (args: JsonObject) => server.call(tool, args)] as const);
    }),
  );
  if (routes.size === 0 && held.length > 0) {
    throw new UserError("no-tools", "No server offers any tool that the agents hold.", {
      hint: "A tool's name in the system must be its name on the server, or mcp__SERVER__TOOL.",
    });
  }
  return { routes, unserved: held.filter((name) => !routes.has(name)) };
}
