import { isObject, type Json, type JsonObject, objectOf } from "../../support/json.js";
import { SHAPES, schemaWithoutSecrets } from "../logs/secrets.js";
import type { Found, FoundTool, InputFile, Kept } from "./found.js";
import { objectsWithin, textsOf } from "./loose.js";

const SECRET_NAME = /(api[-_]?key|secret|token|passw(or)?d|authorization|credentials?|[-_]key)$/i;

/**
 * No reader copies keys, headers, `env` or a server's arguments. This is for their copies in prompts, descriptions and
 * schemas, for whatever else there has the shape of a key, and for what is kept unread.
 */
export function secretRemover(files: readonly InputFile[]): (found: Found) => Found {
  const known = [...new Set(files.flatMap(secretsIn))];
  return (found) => {
    let hasChanged = false;
    const clean = (given: string) => {
      const cleaned = proseWithoutSecrets(known.reduce((rest, secret) => rest.replaceAll(secret, "SECRET"), given));
      hasChanged ||= cleaned !== given;
      return cleaned;
    };
    const tool = (given: FoundTool): FoundTool => ({
      ...given,
      description: given.description && clean(given.description),
      parameters: given.parameters && objectOf(schemaWithoutSecrets(given.parameters, false, clean)),
    });
    const tools = found.tools?.map(tool);
    const agents = found.agents?.map((agent) => ({
      ...agent,
      description: agent.description && clean(agent.description),
      instructions: agent.instructions && clean(agent.instructions),
      tools: agent.tools.map(tool),
      kept: keptWithoutSecrets(agent.kept, clean),
    }));
    const kept = keptWithoutSecrets(found.kept, clean);
    const notes = hasChanged ? ["Text that looks like a secret was replaced with SECRET."] : [];
    return { ...found, tools, agents, kept, notes: [...found.notes, ...notes] };
  };
}

/** Prompts are full of code and advice about keys, so the place where a secret could stand is not enough. */
function proseWithoutSecrets(text: string): string {
  const hide = (match: string, value: string) => {
    const at = match.lastIndexOf(value);
    const [before, secret] = [match.slice(0, at), value.replace(/[`).]+$/, "")];
    return isSecret(secret, before) ? `${before}SECRET${match.slice(at + secret.length)}` : match;
  };
  return SHAPES.reduce((rest, shape) => rest.replace(shape, hide), text);
}

const CODE = /^[:=$%*`]|[(<[{]|::|^[A-Za-z_]\w{0,23}(\??\.[A-Za-z_]\w{0,23})+!?$|^[A-Z]+\d*(_[A-Z]+\d*)+$/;
const PLACEHOLDER = /^(your|my|the|some|example|placeholder|pass(word)?$|secret|token$|string$|\d{1,3}$)|xxx|\.\.\./i;
const TYPE = /^(u?int|float|[iuf]|bytes|base|sha|[hre]s|oauth|utf-?|aes-?|bcrypt|argon)\d+[a-z]*$/i;

function isSecret(value: string, before: string): boolean {
  if (value.startsWith("-----BEGIN")) return true;
  if (CODE.test(value) || TYPE.test(value)) return false;
  const looksRandom =
    /\d/.test(value) || (value.length >= 20 && (value.match(/[A-Z]/g) ?? []).length * 3 > value.length);
  if (looksRandom) return !/^\d{1,3}$|xxx|^your/i.test(value);
  // A password may be a plain word, where it is written as a value.
  return /^:\/\/|^pass\w*(["']? ?[:=] ?["']|=)$/i.test(before) && !PLACEHOLDER.test(value);
}

/** What is left out or changed is listed under `lost`, so that an export can say so. */
function keptWithoutSecrets(kept: Kept | undefined, clean: (text: string) => string): Kept | undefined {
  const cleaned = Object.entries(kept ?? {}).map(([format, whole]) => {
    const lost = textsOf(whole.lost);
    const walk = (value: Json, path: string[]): Json => {
      if (Array.isArray(value)) return value.map((inner) => walk(inner, path));
      if (isObject(value)) return Object.fromEntries(entriesOf(value, path));
      const safe = typeof value === "string" ? clean(value) : value;
      if (safe !== value) lost.push(`a secret in ${path.slice(1).join(".") || path[0]}`);
      return safe;
    };
    const entriesOf = (object: JsonObject, path: string[]) =>
      Object.entries(object).flatMap(([key, inner]) => {
        const isMap = /^(env|\w*headers)$/i.test(key);
        const isKey = SECRET_NAME.test(key) && typeof inner === "string";
        if (isMap || isKey) lost.push([...path.slice(1), key].join("."));
        // With no key at all, a client would send the one in the environment to whichever server it names.
        return isMap ? [] : [[key, isKey ? "SECRET" : walk(inner, [...path, key])] as const];
      });
    const safe = objectOf(walk(whole, []));
    return [format, lost.length > 0 ? { ...safe, lost: [...new Set(lost)] } : safe];
  });
  return kept && Object.fromEntries(cleaned);
}

function secretsIn({ value }: InputFile): string[] {
  return objectsWithin(value)
    .flatMap((object) => Object.entries(object))
    .flatMap(([key, inner]) => (typeof inner === "string" && SECRET_NAME.test(key) ? [inner] : []))
    .map((secret) => secret.replace(/^(Bearer|Basic) /, ""))
    .filter((secret) => /^\S{8,}$/.test(secret) && /\d/.test(secret));
}
