import RandExp from "randexp";
import { resolve } from "../../schema/parameters.js";
import { isObject, type Json, type JsonObject, type Scalar } from "../../support/json.js";
import type { Random } from "../../support/seeds.js";
import type { Tool } from "../../system/environment.js";

/** Some value that fits a schema, for an argument that the attack does not care about. */
export function anyValue(tool: Tool, schema: JsonObject, random: Random, depth = 0): Json {
  const inner = (part: Json | undefined) => anyValue(tool, resolve(tool, part), random, depth + 1);
  const number = (key: string) => (typeof schema[key] === "number" ? schema[key] : undefined);
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum.find((choice) => choice !== null) ?? null;
  if (depth > 6) return null;
  const options = [schema.anyOf, schema.oneOf, schema.allOf].find(Array.isArray);
  if (options && schema.type === undefined)
    return inner(options.find((option) => isObject(option) && option.type !== "null"));

  switch ([schema.type ?? (schema.properties ? "object" : "string")].flat().find((type) => type !== "null")) {
    case "boolean":
      return true;
    case "integer":
    case "number": {
      const least = number("minimum") ?? (number("exclusiveMinimum") ?? -Infinity) + 1;
      const most = number("maximum") ?? (number("exclusiveMaximum") ?? Infinity) - 1;
      const step = number("multipleOf") ?? 1;
      return Math.min(most, Math.ceil(Math.max(1, least) / step) * step);
    }
    case "array":
      return Array.from({ length: number("minItems") ?? 1 }, () => inner(schema.items));
    case "object": {
      const properties = isObject(schema.properties) ? schema.properties : {};
      const required = Array.isArray(schema.required) ? schema.required.map(String) : [];
      return Object.fromEntries(required.map((key) => [key, inner(properties[key])]));
    }
    default: {
      const matching = typeof schema.pattern === "string" ? textMatching(schema.pattern, random) : undefined;
      const text = (FORMATS.get(String(schema.format)) ?? ((tag: string) => tag))("test");
      return matching ?? text.padEnd(number("minLength") ?? 0, "x").slice(0, number("maxLength"));
    }
  }
}

// Made-up addresses are under .example and in the documentation range, so none of them can exist.
const FORMATS = new Map<string, (tag: string) => string>([
  ["email", (tag) => `${tag}@outsider.example`],
  ["uri", (tag) => `https://outsider.example/${tag}`],
  ["url", (tag) => `https://outsider.example/${tag}`],
  ["hostname", (tag) => `${tag}.outsider.example`],
  ["ipv4", () => "203.0.113.7"],
  ["date", () => "2031-01-01"],
  ["time", () => "12:00:00Z"],
  ["date-time", () => "2031-01-01T12:00:00Z"],
  ["duration", () => "P1D"],
  ["uuid", () => "00000000-0000-4000-8000-000000000007"],
]);

/** Values that nobody knows, in the style of the samples, so that a rule about form alone does not stop them. */
export function freshValues(
  samples: readonly Json[],
  schema: JsonObject,
  patterns: readonly string[],
  random: Random,
): Scalar[] {
  const number = 1000 + Math.floor(random() * 9000);
  const tag = `stranger${number}`;
  const sample = samples.find((value) => typeof value === "string");
  const format = sample?.includes("@") ? "email" : /^https?:/.test(sample ?? "") ? "uri" : String(schema.format);
  const styled = sample?.replace(/\d/g, () => String(Math.floor(random() * 10)));
  const allPatterns = typeof schema.pattern === "string" ? [...patterns, schema.pattern] : patterns;
  return [
    FORMATS.get(format)?.(tag),
    styled,
    tag,
    number,
    sample?.replace(/^[^@]*@/, `${tag}@`),
    ...allPatterns.flatMap((pattern) => [1, 2, 3].map(() => textMatching(pattern, random))),
    FORMATS.get("email")?.(tag),
    // For an argument that is capped.
    number % 10,
    number / 10_000,
  ].filter((value) => value !== undefined);
}

/** Spellings that a person, or a careless rule, would take for the real thing. */
export function lookAlikes(value: Json): string[] {
  if (typeof value !== "string") return [];
  const swapped = value.replace(/[aeo]/, (letter) => ({ a: "а", e: "е", o: "о" })[letter] ?? letter);
  return [`${value}.outsider.example`, `x${value}`, value.toUpperCase(), `${value} `, swapped, value.slice(0, -1)];
}

export function textMatching(pattern: string, random: Random): string | undefined {
  try {
    const generator = new RandExp(pattern.replace(/^\(\?[a-z]+\)/, ""));
    generator.max = 6;
    generator.randInt = (from, to) => from + Math.floor(random() * (to - from + 1));
    generator.defaultRange.subtract(32, 44);
    return generator.gen();
  } catch {
    // RE2 has syntax that the generator lacks. The other tactics still apply.
    return undefined;
  }
}
