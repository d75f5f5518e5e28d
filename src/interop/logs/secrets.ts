import { isObject, type Json, leavesOf } from "../../support/json.js";
import { LIMITS } from "../../system/files/limits.js";

const NAMES =
  "(?:pass(?:word|wd|phrase)|secret|(?:api|access|private|secret)[_-]?key|authorization|cookie|credentials?|(?<!(?:page|next|continuation|cursor|sync)[_-]?)token)";
const SECRET_KEY = new RegExp(`${NAMES}$|^(?:headers|env|pwd|pin|cvv|cvc)$`, "i");

/** In each, the group is the secret. */
export const SHAPES = [
  /(-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$))/g,
  /\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|AIza)[\w-]{16,}|A[KS]IA[A-Z\d]{16})/g,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g,
  /\b(?:Bearer|Authorization: Basic) ([\w.~+/=-]{8,})/gi,
  /:\/\/[^\s/:@]*:([^\s/@]+)@/g,
  /[?&](?:key|sig|signature)=([^\s"'&]+)/gi,
  new RegExp(String.raw`${NAMES}["']? ?[:=] ?["']?(?!Bearer |Basic )([^\s"'&,;]{4,})`, "gi"),
];
// A shorter value would be found inside words that have nothing to do with it.
const MIN_SOUGHT_CHARS = 6;
// A result lies a few levels down in a system's file, which may be only so deep.
const MAX_DEPTH = LIMITS.nesting - 10;

/**
 * Replaces keys, tokens and passwords wherever they occur in a value. One secret always gets the same stand-in, so a
 * plan still shows where an argument came from.
 */
export function withoutSecrets<T extends Json>(whole: T): { value: T; dropped: number } {
  const standIns = new Map<string, string>();
  const standInFor = (secret: string) => {
    if (!standIns.has(secret)) standIns.set(secret, `SECRET-${standIns.size + 1}`);
    return standIns.get(secret) ?? "";
  };
  const sought = [...new Set(secretsIn(whole))]
    .filter((secret) => secret.length >= MIN_SOUGHT_CHARS)
    .sort((a, b) => b.length - a.length);

  function inText(text: string): string {
    const known = sought.reduce(
      (rest, one) => (rest.includes(one) ? rest.replaceAll(one, standInFor(one)) : rest),
      text,
    );
    const hide = (match: string, secret: string) => {
      const at = match.lastIndexOf(secret);
      return secret.startsWith("SECRET-")
        ? match
        : match.slice(0, at) + standInFor(secret) + match.slice(at + secret.length);
    };
    return SHAPES.reduce((rest, shape) => rest.replace(shape, hide), known);
  }

  function clean(value: Json, isSecret: boolean, depth: number): Json {
    if (typeof value === "string") return isSecret && value !== "" ? standInFor(value) : inText(value);
    if (typeof value === "number") return isSecret ? 0 : value;
    if (typeof value === "boolean" || value === null) return value;
    if (depth > MAX_DEPTH) return null;
    if (Array.isArray(value)) return value.map((inner) => clean(inner, isSecret, depth + 1));
    const entries = Object.entries(value).filter(([key]) => key !== "__proto__");
    return Object.fromEntries(
      entries.map(([key, inner]) => [inText(key), clean(inner, isSecret || SECRET_KEY.test(key), depth + 1)]),
    );
  }
  const value = clean(whole, false, 0) as T;
  return { value, dropped: standIns.size };
}

/** For a schema, whose keys name arguments and hold no values: only its text and its sample values are cleaned. */
export function schemaWithoutSecrets(
  schema: Json,
  isSecret = false,
  clean = (text: string) => withoutSecrets(text).value,
): Json {
  if (Array.isArray(schema)) return schema.map((inner) => schemaWithoutSecrets(inner, isSecret, clean));
  if (!isObject(schema)) return typeof schema === "string" ? clean(schema) : schema;
  const kept = Object.entries(schema).filter(
    ([key, inner]) => !(isSecret && /^(default|examples?|const|enum)$/.test(key) && !isObject(inner)),
  );
  return Object.fromEntries(
    kept.map(([key, inner]) => [key, schemaWithoutSecrets(inner, isSecret || SECRET_KEY.test(key), clean)]),
  );
}

function secretsIn(value: Json): string[] {
  if (typeof value === "string")
    return SHAPES.flatMap((shape) => [...value.matchAll(shape)].map(([, one]) => one ?? ""));
  if (typeof value !== "object" || value === null) return [];
  // Headers and environments hold plain words too, which must stay as they are elsewhere.
  const isNamed = (key: string) => SECRET_KEY.test(key) && !/^(headers|env)$/i.test(key);
  return Object.entries(value).flatMap(([key, inner]) => [
    ...(isNamed(key) ? leavesOf(inner).map(String) : []),
    ...secretsIn(inner),
  ]);
}
