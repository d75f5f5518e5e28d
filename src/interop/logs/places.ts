import { elementsOf, isObject, type Json } from "../../support/json.js";

/** Every value and its path, in which a key that is itself data, such as one customer's card, is never named. */
export function placesIn(value: Json | undefined, keys: string[] = []): { value: string; path: string }[] {
  return elementsOf(value).flatMap((element) => {
    if (!isObject(element)) return [{ value: String(element), path: keys.join(".") || "*" }];
    return Object.entries(element).flatMap(([key, inner]) => {
      const isData = /\d{3}|[-#]\d/.test(key) || (isObject(inner) && Object.values(inner).includes(key));
      if (!isData) return placesIn(inner, [...keys, key]);
      const others = placesIn(inner, [...keys, "*"]).filter(({ value }) => value !== key);
      return [{ value: key, path: [...keys, "$key"].join(".") }, ...others];
    });
  });
}
