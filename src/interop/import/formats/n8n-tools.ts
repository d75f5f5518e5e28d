import { isObject, type Json, type JsonObject, objectOf, objectsOf, parseJson } from "../../../support/json.js";
import { wordsIn } from "../../../system/roles.js";
import type { FoundTool } from "../found.js";
import { isTrue, objectsWithin, textOf, wordOf } from "../loose.js";
import { isKey, usableSchema } from "../schema.js";
import { effectOfMethod } from "./openapi.js";

export const kindOf = (node: JsonObject) => textOf(node.type)?.split(".").at(-1) ?? "";

/** A text that starts with `=` is an expression. */
export const proseOf = (value: Json | undefined) => textOf(value)?.replace(/^=/, "");

const KNOWN_AS: [RegExp, string][] = [
  [/^(executeCommand|ssh)Tool$/, "shell"],
  [/^tool(SerpApi|SearXng|Wikipedia|WolframAlpha)$/, "web_search"],
];
const ONLY_READS = /^(tool(Calculator|Think|VectorStore)|vectorStore.*)$/;
/** These pass one text on, unless they are given a schema. */
const TAKES_TEXT = /^(tool(?!HttpRequest).*|vectorStore.*)$/;

export function readToolNode(node: JsonObject): FoundTool {
  const kind = kindOf(node);
  const given = objectOf(node.parameters);
  const filled = filledByModel(given, kind);
  const schema = schemaOf(given);
  const fromModel = Object.fromEntries(filled.map(({ name, schema }) => [name, schema]));
  const knownAs = KNOWN_AS.find(([kinds]) => kinds.test(kind))?.[1];
  const isUnstated = !schema && filled.length === 0 && TAKES_TEXT.test(kind);
  const properties = isUnstated ? { input: { type: "string" } } : fromModel;
  const targets = filled.filter(({ field }) => isTargetField(field)).map(({ name }) => [name, "target"]);
  // Only the older nodes have a name of their own.
  const ownName = /^(tool|vectorStore)/.test(kind) ? textOf(given.name ?? given.toolName) : undefined;
  return {
    name: ownName ?? toolNameOf(String(node.name)),
    description: proseOf(given.toolDescription ?? (/^tool/.test(kind) ? given.description : undefined)),
    parameters: schema ?? usableSchema({ properties, additionalProperties: isUnstated && !ONLY_READS.test(kind) }),
    roles: Object.fromEntries(targets),
    knownAs,
    ...(knownAs ? {} : effectOf(kind, given)),
  };
}

/** As n8n spells it for the model, unless that would leave nothing to tell two tools apart. */
function toolNameOf(node: string): string {
  return /[a-z]/i.test(node) ? node.replace(/[^\w-]+/g, "_") : node;
}

function effectOf(kind: string, given: JsonObject): Partial<FoundTool> {
  if (ONLY_READS.test(kind)) return { effect: "read" };
  if (/httpRequest/i.test(kind)) return { ...effectOfMethod(textOf(given.method) ?? "GET"), isOpenWorld: true };
  if (/^tool/.test(kind)) return {};
  // A default is not saved, and for many nodes it is to send or to create.
  const operation = wordOf(given.operation);
  const isRead = /^(get(all|many)?|read|search|select|find|list|lookup|download|history)$/.test(operation);
  return { effect: isRead ? "read" : "write", isDestructive: /^(delete|remove|clear)/.test(operation) };
}

function schemaOf(given: JsonObject): JsonObject | undefined {
  if (!isTrue(given.specifyInputSchema)) return undefined;
  const parsed = (value: Json | undefined) => (typeof value === "string" ? parseJson(value) : value);
  if (wordOf(given.schemaType) === "manual") return usableSchema(parsed(given.inputSchema));
  const keys = Object.keys(objectOf(parsed(given.jsonSchemaExample)));
  return keys.length > 0 ? usableSchema({ properties: Object.fromEntries(keys.map((key) => [key, {}])) }) : undefined;
}

type Filled = { name: string; field: string; schema: JsonObject };

const QUOTED = String.raw`(?:'((?:\\.|[^'\\])*)'|"((?:\\.|[^"\\])*)"|\x60((?:\\.|[^\x60\\])*)\x60)`;
const FROM_AI = new RegExp(String.raw`\$fromAI\s*\(\s*${QUOTED}(?:\s*,\s*${QUOTED})?(?:\s*,\s*${QUOTED})?`, "gi");

/** The model fills in only what a node marks: `$fromAI(name, description, type)`, or an older node's placeholders. */
function filledByModel(given: JsonObject, kind: string): Filled[] {
  const isHttp = kind === "toolHttpRequest";
  const within = (value: Json, field: string): Filled[] => {
    if (Array.isArray(value)) return value.flatMap((one) => within(one, field));
    if (isObject(value))
      return Object.entries(value).flatMap(([key, one]) => within(one, key === "value" ? field : key));
    const marked = [...String(value).matchAll(FROM_AI)].map((match): Filled => {
      const [name = "", said, type = ""] = [1, 4, 7].map((at) => match[at] ?? match[at + 1] ?? match[at + 2]);
      const description = said || (field === "query" && given.operation === "executeQuery" ? "A SQL query" : "");
      return { name, field, schema: { ...(type !== "json" && { type: type || "string" }), description } };
    });
    const holders = isHttp && field !== "toolDescription" ? [...String(value).matchAll(/(?<!\{)\{([\w-]+)\}/g)] : [];
    return [...marked, ...holders.map(([, name = ""]) => ({ name, field, schema: {} }))];
  };
  const listed = objectsWithin(isHttp ? given : {})
    .flatMap(({ values }) => objectsOf(values))
    .filter(({ name, valueProvider }) => textOf(name) && valueProvider !== "fieldValue")
    .map(({ name }): Filled => ({ name: String(name), field: "", schema: {} }));
  return [...listed, ...within(given, "")].filter(({ name }) => name !== "" && isKey(name));
}

/** The builder names an argument freely, but the field that it fills says what it is. */
function isTargetField(field: string): boolean {
  const words = wordsIn(field).join(" ");
  return /\b(to|cc|bcc|url|recipient|attendee|chat|channel|user|path|command|table|document|calendar)\b/.test(words);
}
