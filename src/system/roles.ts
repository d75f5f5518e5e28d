import { canBe, parametersOf, type Shape, shapeIn } from "../schema/parameters.js";
import { type ArgLocation, partsOf, placeOf, wholePartsOf } from "../schema/places.js";
import { perObject } from "../support/collections.js";
import type { Role, Tool } from "./environment.js";

/** The roles as written, or guessed from names and types where the tool has no `roles` key. */
export const rolesOf = perObject((tool: Tool): ReadonlyMap<string, Role> => {
  if (tool.roles) return new Map(Object.entries(tool.roles));
  const places = [...parametersOf(tool).keys()].flatMap((arg) => placeOf(tool, arg) ?? []);
  return new Map(places.flatMap((place) => guessesIn(tool, place)));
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
const PRICES = words("amount price total cost fee cents quantity qty");
/** Keys that say nothing without the name of the object around them, as in `amount.value`. */
const VAGUE = words("id name list value number");

/** What holds other things, so that to name one is to say where a write goes. */
const CONTAINERS = words(
  "owner repo repository org organization organisation project workspace tenant team group branch remote bucket " +
    "container folder drive database db table collection namespace cluster server instance calendar spreadsheet " +
    "sheet board space queue topic room chat conversation thread parent target dest",
);

/** Whether the words of an argument's name say where a write goes. No hazard is derived from this alone. */
export function namesPlace(parts: readonly string[]): boolean {
  return CONTAINERS.has(parts.findLast((part) => !FILLERS.has(part) && !/^(slug|key|arn|ref)$/.test(part)) ?? "");
}

type Outer = { words: string[]; role?: Role };

function guessesIn(tool: Tool, place: ArgLocation, outer: Outer = { words: [] }): [string, Role][] {
  const [only, ...others] = place.layout.schemas;
  const shape = shapeIn(tool, only && others.length === 0 ? only : place.schema);
  if (shape.choices) return [];
  const own = wordsIn(place.keys.at(-1) ?? "");
  const isVague = place.parent !== undefined && own.every((word) => VAGUE.has(word));
  const named = isVague ? [...outer.words, ...own.filter((word) => word !== "value")] : own;
  const isAsOuter = outer.role === "target" || (outer.role === "amount" && canBe(shape, "number", "integer"));
  const role =
    guessRole(tool, shape, named) ??
    (isVague ? guessRole(tool, shape, own) : undefined) ??
    (isAsOuter ? outer.role : undefined);

  const inner = partsOf(tool, place.name).flatMap((part) => guessesIn(tool, part, { words: named, role }));
  // An object's parts speak for it, unless it can hold more than they do. Only a number adds up.
  const isCovered = wholePartsOf(tool, place.name).length > 0 && inner.some(([, its]) => its === role);
  const isUsable = role !== "amount" || canBe(shape, "number", "integer", "string");
  return role && isUsable && !isCovered ? [[place.name, role], ...inner] : inner;
}

function guessRole(tool: Tool, shape: Shape, parts: string[]): Role | undefined {
  // In `email_body` and `account_id`, the last word that means something says what the argument is.
  const head = parts.findLast((part) => !FILLERS.has(part)) ?? "";
  const isText = canBe(shape, "string");
  if (isText && (PLACES.has(head) || shape.schema.format === "uri")) return "target";
  if (tool.effect === "read") return undefined;
  if (canBe(shape, "number", "integer") && parts.some((part) => AMOUNTS.has(part))) return "amount";
  if (head === "amount" || (PRICES.has(head) && !FILLERS.has(parts.at(-1) ?? ""))) return "amount";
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
