import { elementsOf, isObject, type Json, type JsonObject } from "../../support/json.js";

/** Other people's files have no schema that we could insist on, so a value of the wrong type reads as absent. */

export function objectOf(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function objectsOf(value: Json | undefined): JsonObject[] {
  return elementsOf(value).filter(isObject);
}

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() || undefined : undefined;
}

export function textsOf(value: Json | undefined): string[] {
  return elementsOf(value).flatMap((item) => textOf(item) ?? []);
}

/** Frameworks in Python read YAML 1.1, where `yes` is true. */
export function isTrue(value: Json | undefined): boolean {
  return /^(true|yes|on|1)$/i.test(String(value));
}

export function paragraphs(...parts: (Json | undefined)[]): string {
  return parts.flatMap(textsOf).join("\n\n");
}

/** Every object inside a value, outermost first. */
export function objectsWithin(value: Json | undefined): JsonObject[] {
  return objectsOf(value).flatMap((object) => [object, ...Object.values(object).flatMap(objectsWithin)]);
}

/** The name itself if it is free, else with the first number that makes it so. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let number = 2; isTaken(free); number++) free = `${name}_${number}`;
  return free;
}
