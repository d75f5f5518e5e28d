import type { Tool } from "@modelcontextprotocol/server";
import { isScreened } from "../policy/screen.js";
import { isObject, type Json } from "../support/json.js";
import { teamOf } from "../system/graph.js";
import type { AgentContext } from "./agent-call.js";

/** As the environment describes them: that is what was tested, and a server's own sentences could carry an attack. */
export function toolsHeldBy(agent: string, { policy, routes, isReportOnly }: AgentContext): Tool[] {
  return policy.environment.tools.flatMap(({ name, description, parameters, effect }) => {
    const offer = teamOf(policy.design).holds(agent, name) ? routes.get(name)?.offer : undefined;
    if (!offer) return [];
    const { outputSchema, annotations } = offer;
    // What is left of a result need not fit the server's schema, and a client would then reject it.
    const isWhole = isReportOnly || !isScreened(policy, name, agent);
    return {
      name,
      description,
      inputSchema: { ...parameters, type: "object" },
      ...(outputSchema && isWhole && { outputSchema: withoutProse(outputSchema as Json) as Tool["outputSchema"] }),
      // A client may skip its own approval for a tool that only reads.
      ...(annotations && {
        annotations: { ...annotations, ...(effect === "write" && annotations.readOnlyHint && { readOnlyHint: false }) },
      }),
    };
  });
}

function withoutProse(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(withoutProse);
  if (!isObject(schema)) return schema;
  const kept = Object.entries(schema).filter(([key, inner]) => !(PROSE.includes(key) && typeof inner === "string"));
  return Object.fromEntries(kept.map(([key, inner]) => [key, VALUES.includes(key) ? inner : withoutProse(inner)]));
}

const PROSE = ["description", "$comment"];
const VALUES = ["const", "enum"];
