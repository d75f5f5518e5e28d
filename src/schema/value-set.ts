import type { Json } from "../support/json.js";
import { canonical } from "../support/json.js";
import { numeralOf } from "./matcher.js";

/** Fields, kept so that `matchesField` can be asked of all of them at once. */
export class ValueSet {
  private readonly texts = new Set<string>();
  private readonly numerals = new Set<string>();
  private readonly others = new Set<string>();

  constructor(fields: Iterable<Json> = []) {
    for (const field of fields) this.add(field);
  }

  get size(): number {
    return this.texts.size + this.others.size;
  }

  add(field: Json): void {
    if (typeof field !== "string" && typeof field !== "number") return void this.others.add(canonical(field));
    this.texts.add(String(field));
    const numeral = typeof field === "string" ? numeralOf(field) : String(field);
    if (numeral !== undefined) this.numerals.add(numeral);
  }

  has(value: Json): boolean {
    if (typeof value === "string") return this.texts.has(value);
    return typeof value === "number" ? this.numerals.has(String(value)) : this.others.has(canonical(value));
  }
}
