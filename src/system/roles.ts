import { perObject } from "../support/collections.js";
import type { Role, Tool } from "./environment.js";
import { canBe, parametersOf, shapeOf } from "./parameters.js";

/** The roles as written, or guessed from names and types where the tool has no `roles` key. */
export const rolesOf = perObject((tool: Tool): ReadonlyMap<string, Role> => {
  if (tool.roles) return new Map(Object.entries(tool.roles));
  return new Map(
    [...parametersOf(tool).keys()].flatMap((arg) => {
      const role = guessRole(tool, arg);
      return role ? [[arg, role] as const] : [];
    }),
  );
});

export function argsWithRole(tool: Tool, role: Role): string[] {
  return [...rolesOf(tool)].flatMap(([arg, its]) => (its === role ? [arg] : []));
}

const words = (list: string) => new Set(list.split(" "));
const PLACES = words("url uri link href host hostname domain endpoint webhook website");
const PARTIES = words(
  "to cc bcc recipient receiver payee beneficiary destination email mail account iban wallet phone " +
    "address channel user username member participant attendee assignee guest contact",
);
const AMOUNTS = words("amount value price total sum cost fee quantity qty cents credit point share unit budget");
const TEXTS = words(
  "body text message content subject description note comment title summary reason memo prompt caption reply html",
);
const FILLERS = words("id name list");

function guessRole(tool: Tool, arg: string): Role | undefined {
  const shape = shapeOf(tool, arg);
  if (shape.choices) return undefined;
  const parts = wordsIn(arg);
  // In `email_body` and `account_id`, the last word that means something says what the argument is.
  const head = parts.findLast((part) => !FILLERS.has(part)) ?? "";
  const isText = canBe(shape, "string");
  if (isText && (PLACES.has(head) || shape.schema.format === "uri")) return "target";
  if (tool.effect === "read") return undefined;
  if (canBe(shape, "number", "integer") && parts.some((part) => AMOUNTS.has(part))) return "amount";
  if (head === "amount") return "amount";
  if (TEXTS.has(head)) return isText && parts.at(-1) !== "id" ? "text" : undefined;
  const party = head === "number" ? parts.at(-2) : head;
  return PARTIES.has(party ?? "") || parts[0] === "to" || shape.schema.format === "email" ? "target" : undefined;
}

/** The words of an identifier, in lower case and singular: `toAddresses` gives "to" and "address". */
export function wordsIn(name: string): string[] {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean)
    .map((word) => (word === "cents" ? word : word.replace(/(?<=ss)es$|(?<=..[^s])s$|(?<=^id)s$/, "")));
}
