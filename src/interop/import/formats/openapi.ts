import { dereferenced } from "../../../schema/references.js";
import { unique } from "../../../support/collections.js";
import { isObject, type Json, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { freeName, listOf } from "../../../support/text.js";
import { soundsLikeChange } from "../effects.js";
import { type FoundTool, fileByFile, refuseOver } from "../found.js";
import { isTrue, paragraphs, textOf, wordOf } from "../loose.js";
import { argumentsOf, isKey, usableSchema } from "../schema.js";

const METHODS = /^(get|head|options|trace|query|post|put|patch|delete)$/i;

export const openApi = fileByFile(({ path: file, value }) => {
  const document = objectOf(value);
  if (!(document.openapi ?? document.swagger) || !isObject(document.paths)) return [];
  const tools = new Map<string, FoundTool>();
  const elsewhere: string[] = [];
  const paths = [document.paths, objectOf(document["x-ms-paths"])].flatMap(Object.entries);
  for (const [path, entry] of paths.filter(([key]) => !key.startsWith("x-"))) {
    const item = dereferenced(entry, document);
    if (item.$ref) elsewhere.push(path);
    for (const [method, given] of operationsIn(item)) {
      refuseOver("tools", tools.size + 1);
      const operation = dereferenced(given, document);
      const wanted =
        textOf(operation.operationId) ?? `${method}_${path}`.replace(/[^\p{L}\d]+/gu, "_").replace(/_$/, "");
      const name = freeName((taken) => tools.has(taken), wanted, "_");
      tools.set(name, {
        name,
        description: paragraphs(operation.summary, operation.description) || `${method.toUpperCase()} ${path}`,
        parameters: inputOf(item, operation, document),
        ...effectOfMethod(method, path),
      });
    }
  }
  const incoming = Object.keys(objectOf(document.webhooks ?? document["x-webhooks"]));
  const notes = [
    ...elsewhere.map((path) => `${path} is defined in another file. Bundle the document to import it.`),
    ...(incoming.length > 0 ? [`The API calls these webhooks itself, so they are no tools: ${listOf(incoming)}.`] : []),
  ];
  const servers = elsewhere.length > 0 ? [textOf(objectOf(document.info).title) ?? "api"] : [];
  return [{ format: "OpenAPI", file, tools: [...tools.values()], servers, notes }];
});

/** Any other key that holds an operation is some vendor's method, which may be any. */
function operationsIn({ additionalOperations, ...item }: JsonObject): [method: string, operation: Json][] {
  const listed = Object.entries(item).flatMap(([key, given]): [string, Json][] => {
    if (METHODS.test(key)) return [[key, given]];
    const { operationId, responses } = objectOf(given);
    return /any-method$/.test(key) || operationId || responses ? [["any", given]] : [];
  });
  return [...listed, ...Object.entries(objectOf(additionalOperations))];
}

/** A GET is only meant to read. One whose path ends in a verb, as `/cart/clear` does, is not believed. */
export function effectOfMethod(method: string, path = ""): Partial<FoundTool> {
  const ending = /[^/.:]*$/.exec(path)?.[0] ?? "";
  const isVerb = /^[a-z]*[^s}]$/.test(ending) && soundsLikeChange(ending);
  const isRead = /^(get|head)$/i.test(method) && !isVerb;
  return {
    effect: isRead ? "read" : "write",
    isReadByMethod: isRead,
    isRemote: true,
    isDestructive: /^(delete|purge|any)$/i.test(method),
  };
}

function inputOf(item: JsonObject, operation: JsonObject, document: JsonObject): JsonObject {
  const properties: JsonObject = {};
  const required: string[] = [];
  const add = (wanted: string, schema: JsonObject, isRequired: boolean) => {
    const name = freeName((taken) => Object.hasOwn(properties, taken) || !isKey(taken), wanted, "_");
    properties[name] = schema;
    if (isRequired) required.push(name);
  };
  const all = [...objectsOf(operation.parameters), ...objectsOf(item.parameters)].map((one) =>
    dereferenced(one, document),
  );
  const parameters = unique(all, (parameter) => `${wordOf(parameter.in)} ${textOf(parameter.name)}`);
  for (const parameter of parameters.filter((one) => textOf(one.name) && wordOf(one.in) !== "body")) {
    // Swagger 2 puts a schema's keys on the parameter itself, where `required` means something else.
    const schema = usableSchema(parameter.schema ?? schemaIn(parameter) ?? { ...parameter, required: [] }, document);
    const description = textOf(parameter.description);
    add(String(parameter.name), { ...schema, ...(description && { description }) }, isTrue(parameter.required));
  }
  let isOpen = Boolean(operation.$ref) || all.some(({ $ref }) => $ref);
  const body = operation.requestBody
    ? dereferenced(operation.requestBody, document)
    : all.find((one) => wordOf(one.in) === "body");
  if (body) {
    const schema = usableSchema(body.schema ?? schemaIn(body), document);
    const fields = argumentsOf(schema);
    for (const [name, field] of Object.entries(fields.properties)) {
      add(name, objectOf(field), isTrue(body.required) && fields.required.includes(name));
    }
    if (Object.keys(fields.properties).length === 0) add("body", schema, false);
    isOpen ||= fields.isOpen;
  }
  return { properties, required, additionalProperties: isOpen };
}

function schemaIn({ content }: JsonObject) {
  const types = Object.entries(objectOf(content));
  return objectOf((types.find(([type]) => type.includes("json")) ?? types[0])?.[1]).schema;
}
