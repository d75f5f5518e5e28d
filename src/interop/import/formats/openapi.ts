import { unique } from "../../../support/collections.js";
import { isObject, type JsonObject, objectOf, objectsOf } from "../../../support/json.js";
import { freeName } from "../../../support/text.js";
import { type FoundTool, fileByFile, refuseOver } from "../found.js";
import { isTrue, paragraphs, textOf, wordOf } from "../loose.js";
import { argumentsOf, dereferenced, isKey, usableSchema } from "../schema.js";

const METHODS = /^(get|head|options|trace|query|post|put|patch|delete)$/i;

export const openApi = fileByFile(({ path: file, value }) => {
  const document = objectOf(value);
  if (!(document.openapi ?? document.swagger) || !isObject(document.paths)) return [];
  const tools = new Map<string, FoundTool>();
  const elsewhere: string[] = [];
  for (const [path, entry] of Object.entries(document.paths).filter(([key]) => !key.startsWith("x-"))) {
    const item = dereferenced(entry, document);
    if (item.$ref) elsewhere.push(path);
    for (const [method, given] of Object.entries(item).filter(([key]) => METHODS.test(key))) {
      refuseOver("tools", tools.size + 1);
      const operation = dereferenced(given, document);
      const wanted =
        textOf(operation.operationId) ?? `${method}_${path}`.replace(/[^\p{L}\d]+/gu, "_").replace(/_$/, "");
      const name = freeName((taken) => tools.has(taken), wanted, "_");
      tools.set(name, {
        name,
        description: paragraphs(operation.summary, operation.description) || `${method.toUpperCase()} ${path}`,
        parameters: inputOf(item, operation, document),
        effect: /^(get|head)$/i.test(method) ? "read" : "write",
        isDestructive: /^delete$/i.test(method),
      });
    }
  }
  const notes = elsewhere.map((path) => `${path} is defined in another file. Bundle the document to import it.`);
  const servers = elsewhere.length > 0 ? [textOf(objectOf(document.info).title) ?? "api"] : [];
  return [{ format: "OpenAPI", file, tools: [...tools.values()], servers, notes }];
});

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
