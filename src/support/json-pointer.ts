import { unescape as unescapePercent } from "node:querystring";
import { isObject, type Json, own } from "./json.js";

/** What the fragment of a `$ref`, such as `#/$defs/line`, points at. As in Ajv, `#/` is the whole document too. */
export function pointedAt(document: Json | undefined, fragment: string): Json | undefined {
  const keys = fragment === "#/" ? [] : fragment.split("/").slice(1);
  return keys
    .map((key) => unescapePercent(key).replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<Json | undefined>(
      (node, key) => (Array.isArray(node) ? node[Number(key)] : isObject(node) ? own(node, key) : undefined),
      document,
    );
}
