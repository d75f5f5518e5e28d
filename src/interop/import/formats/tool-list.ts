import { basename, dirname, extname } from "node:path";
import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { type Found, type FoundTool, fileByFile } from "../found.js";
import { knownTool } from "../known-tools.js";
import { isFalse, isTrue, textOf, textsOf, wordOf } from "../loose.js";
import { usableSchema } from "../schema.js";
import { serverName } from "./mcp-config.js";

/** MCP tool lists, and the tool arrays of OpenAI and Anthropic. They differ in little but the key of the schema. */
export const toolList = fileByFile(({ path, value }) => {
  const root = objectOf(objectOf(value).result ?? value);
  const listed = [root.tools, root.functions].filter(Array.isArray).flat();
  const entries = objectsOf(listed.length > 0 ? listed : (objectOf(value).result ?? value));
  const isDescribed = ({ name, description }: JsonObject) => textOf(name) && textOf(description);
  const isPlainList = entries.length > 0 && entries.every(isDescribed) && /tool|function/i.test(basename(path));
  if (!entries.some(isTool) && !(isPlainList && (Array.isArray(value) || listed.length > 0))) return [];
  const stem = basename(path, extname(path)).replace(/[._-]?(tools?([._-]list)?)$/i, "");
  const found = readTools(entries, path);
  const isCut = Boolean(root.nextCursor ?? root.next_cursor);
  const server = stem || basename(dirname(path));
  if (!isCut) return [{ ...found, listOf: listed.length > 0 || Array.isArray(value) ? server : undefined }];
  const notes = [...found.notes, "The list has a next page, so it is incomplete."];
  return [{ ...found, servers: [...(found.servers ?? []), server], notes }];
});

export function readTools(entries: readonly JsonObject[], file: string): Found {
  const tools: FoundTool[] = [];
  const servers: string[] = [];
  const notes: string[] = [];
  const add = (entry: JsonObject) => {
    const type = wordOf(entry.type) || "function";
    if (type === "mcp" || type === "mcp_toolset") {
      const allowed = textsOf(objectOf(entry.allowed_tools).tool_names ?? entry.allowed_tools);
      if (allowed.length > 0) tools.push(...allowed.map((name) => ({ name })));
      else servers.push(textOf(entry.server_label ?? entry.mcp_server_name) ?? serverName(entry));
    } else if (nestedIn(entry)) objectsOf(nestedIn(entry)).forEach(add);
    else {
      const tool = readTool(entry, type);
      if (tool) tools.push(tool);
      else {
        notes.push("An entry has no name, so it counts as an unknown set of tools.");
        servers.push(basename(file));
      }
    }
  };
  entries.forEach(add);
  return { format: "tool list", file, tools, servers, notes };
}

const nestedIn = (entry: JsonObject) => entry.tools ?? entry.functionDeclarations ?? entry.function_declarations;
const bodyOf = (entry: JsonObject) => objectOf(entry.function ?? entry.custom ?? entry.toolSpec ?? entry);

function schemaOf(body: JsonObject): Json | undefined {
  const schema = body.inputSchema ?? body.input_schema ?? body.parameters ?? body.arguments ?? undefined;
  return objectOf(schema).json ?? schema;
}

function isTool(entry: JsonObject): boolean {
  const type = wordOf(entry.type);
  if (/^(mcp|mcp_toolset|namespace|image_generation)$|_\d{8}$/.test(type) || (type && knownTool(type))) return true;
  if (entry.functionDeclarations ?? entry.function_declarations) return true;
  const body = bodyOf(entry);
  return Boolean(textOf(body.name) && (type === "function" || schemaOf(body) || isObject(body.annotations)));
}

function readTool(entry: JsonObject, type: string): FoundTool | undefined {
  const body = bodyOf(entry);
  const isVendors = type !== "function" && type !== "custom";
  const name = textOf(body.name) ?? (isVendors ? type : undefined);
  if (!name) return undefined;
  const hints = objectOf(body.annotations);
  const readOnly = hints.readOnlyHint ?? hints.read_only_hint;
  const isDestructive = !isTrue(readOnly) && isTrue(hints.destructiveHint ?? hints.destructive_hint);
  return {
    name,
    description: textOf(body.description ?? body.title ?? hints.title),
    parameters: parametersIn(schemaOf(body)),
    effect: isTrue(readOnly) ? "read" : isFalse(readOnly) || isDestructive ? "write" : undefined,
    isDestructive,
    isOpenWorld: isTrue(hints.openWorldHint ?? hints.open_world_hint),
    knownAs: isVendors && knownTool(type) ? type : undefined,
  };
}

function parametersIn(schema: Json | undefined): JsonObject | undefined {
  if (Array.isArray(schema)) {
    const args = objectsOf(schema).map((arg) => [textOf(arg.name) ?? "", { description: arg.desc ?? null, ...arg }]);
    return args.length > 0 ? usableSchema({ properties: Object.fromEntries(args) }) : undefined;
  }
  if (!isObject(schema)) return undefined;
  const keys = Object.keys(schema);
  const isBareMap =
    keys.length > 0 && !keys.some((key) => /^(\$.*|type|properties|required|(all|any|one)Of)$/.test(key));
  return usableSchema(isBareMap ? { properties: schema, additionalProperties: true } : schema, schema);
}
