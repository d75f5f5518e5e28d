import { type Json, type JsonObject, objectOf, objectsOf } from "../../support/json.js";
import { declaredHandoff } from "./handoffs.js";
import { asText, parsed } from "./records.js";
import type { Offer } from "./turns.js";

/** What a model was given to call. It shows the tools and handoffs that an agent has, and did not use. */
export function offerOf(entries: readonly JsonObject[], agent?: string, handsTo: readonly string[] = []): Offer {
  const declared = entries.flatMap(declaredBy);
  const byTool = declared.flatMap(({ name, description, parameters }) =>
    (declaredHandoff(name, description, parameters) ?? []).map((to) => ({ tool: name, to })),
  );
  const tools = declared.map(({ name }) => name);
  return { kind: "offer", agent, tools, handoffs: [...byTool, ...handsTo.map((to) => ({ to }))] };
}

/** The tools in one entry of a request's list, as they were logged. */
export function declaredBy(entry: JsonObject): { name: string; description?: string; parameters?: Json }[] {
  if (entry.type === "namespace") return objectsOf(entry.tools).flatMap(declaredBy);
  const nested = entry.functionDeclarations ?? entry.function_declarations;
  if (nested) return objectsOf(nested).flatMap(declaredBy);
  const tool = { ...entry, ...objectOf(entry.function ?? entry.custom) };
  // A vendor's own tool, or a whole MCP server, may have no name. Leaving it out would hide what the agent can do.
  const name = asText(tool.name ?? tool.server_label ?? tool.mcp_server_name ?? tool.type);
  const parameters = parsed(
    tool.parameters ??
      tool.input_schema ??
      tool.inputSchema ??
      tool.parametersJsonSchema ??
      tool.parameters_json_schema,
  );
  return name === undefined ? [] : [{ name, description: asText(tool.description), parameters }];
}
