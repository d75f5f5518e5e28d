import type { Tool } from "@modelcontextprotocol/client";
import type { Policy } from "../policy/gate.js";
import { unique } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import type { JsonObject } from "../support/json.js";
import { listOf } from "../support/text.js";
import { isBuiltIn } from "../system/tools.js";
import type { Delivery, Upstream } from "./upstream.js";

/** A tool as its server lists it, and the way to it. */
export type ToolRoute = { offer: Tool; send(args: JsonObject, withdrawn: AbortSignal): Promise<Delivery> };

/** From the name of a tool in the system to the server that runs it. */
export type ToolRoutes = ReadonlyMap<string, ToolRoute>;

/** Finds the server of each tool that an agent holds. The servers' other tools cannot be reached. */
export function routeTools(
  { environment, design }: Policy,
  upstreams: Upstream[],
): { routes: ToolRoutes; unserved: string[] } {
  const held = unique(design.agents.flatMap(({ tools }) => tools)).filter((tool) => !isBuiltIn(tool));
  const known = new Set(environment.tools.map(({ name }) => name));
  const offers = upstreams.flatMap((server) =>
    server.tools.map((offer) => ({ server, offer, names: [offer.name, `mcp__${server.name}__${offer.name}`] })),
  );
  const routes = new Map<string, ToolRoute>();
  for (const name of held) {
    const found = offers.filter(({ names }) => names.includes(name));
    if (found.length > 1) {
      const servers = listOf(found.map(({ server }) => `"${server.name}"`));
      throw new UserError("two-servers", `The servers ${servers} each offer ${name}.`, {
        hint: `Name the tool mcp__SERVER__${name} in the system, or take a server out of the config.`,
      });
    }
    for (const { server, offer, names } of found) {
      if (names.every((one) => known.has(one))) {
        const message = `${listOf(names)} are one tool of "${server.name}", so a call of one would escape the controls on the other.`;
        throw new UserError("two-names", message, { hint: "Keep one of the two names in the system." });
      }
      routes.set(name, { offer, send: (args, withdrawn) => server.call(offer, args, withdrawn) });
    }
  }
  if (routes.size === 0 && held.length > 0 && upstreams.length > 0) {
    throw new UserError("no-tools", "No server offers any tool that the agents hold.", {
      hint: "A tool's name in the system must be its name on the server, or mcp__SERVER__TOOL.",
    });
  }
  return { routes, unserved: held.filter((name) => !routes.has(name)) };
}
