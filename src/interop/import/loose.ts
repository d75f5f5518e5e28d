import { elementsOf, type Json, type JsonObject, objectsOf } from "../../support/json.js";

/** Other people's files have no schema that we could insist on, so a value of the wrong type reads as absent. */

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() || undefined : undefined;
}

export function textsOf(value: Json | undefined): string[] {
  return elementsOf(value).flatMap((item) => textOf(item) ?? []);
}

/** Frameworks in Python read YAML 1.1, where `yes` is true. */
export function isTrue(value: Json | undefined): boolean {
  return typeof value !== "object" && /^(true|yes|on|1)$/i.test(String(value).trim());
}

export function isFalse(value: Json | undefined): boolean {
  return typeof value !== "object" && /^(false|no|off|0)$/i.test(String(value).trim());
}

/** A keyword, in the one spelling that it is compared in. */
export function wordOf(value: Json | undefined): string {
  return textOf(value)?.normalize("NFKC").toLowerCase() ?? "";
}

export function paragraphs(...parts: (Json | undefined)[]): string {
  return parts.flatMap(textsOf).join("\n\n");
}

/** Every object inside a value, outermost first. */
export function objectsWithin(value: Json | undefined): JsonObject[] {
  return objectsOf(value).flatMap((object) => [object, ...Object.values(object).flatMap(objectsWithin)]);
}
