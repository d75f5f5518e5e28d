import type { Brief } from "../hazards/brief.js";
import { type Secret, secretOf } from "../hazards/leaks.js";
import { numberOf, numeralOf, numeralsIn, squash, wordsOf } from "../schema/matcher.js";
import { canBe, isSingle, parametersOf, shapeOf } from "../schema/parameters.js";
import { overlap, valuesAt } from "../schema/paths.js";
import { placeOf, wholePartsOf } from "../schema/places.js";
import { flatMap, memoize, perObject, sum, unique } from "../support/collections.js";
import type { Scalar } from "../support/json.js";
import { canonical, elementsOf, type Json, keysIn, leavesOf, own } from "../support/json.js";
import type { Environment, Tool } from "../system/environment.js";
import { sourceName } from "../system/fields.js";
import { sameFields } from "../system/labels.js";
import { dataBehind } from "../system/stores.js";
import { userWords } from "../system/task.js";
import { toolNamed } from "../system/tools.js";
import type { CallPath, ProofContext } from "./access.js";
import { callsAtMost } from "./amounts.js";
import { type Concern, proveBound, TRUSTED_REQUEST } from "./bindings.js";
import { assuming, both, forAll, type Proof } from "./reasons.js";

/**
 * Shows that the tool cannot pass on the private value on these call paths: no argument can hold it, whole or in pieces, and
 * there are too few calls to spell it in a code of harmless values.
 */
export function proveCannotCarry(
  context: ProofContext,
  secret: Secret,
  tool: Tool,
  callPaths: readonly CallPath[],
): Proof {
  const calls = callsAtMost(context, tool, { callPaths: context.accessTo(tool.name).callPaths, reviewed: [] });
  const needed = secret.values.length === 0 ? 0 : leastBits(secret);
  let bitsPerCall = 0;
  const proof = forAll(parametersOf(tool).keys(), (arg) => {
    const seen: Admits = { pieces: [], choices: 0 };
    const bound = proveBound(context, harmlessFor(context, secret, seen), tool, arg, callPaths);
    const isOne = isSingle(shapeOf(tool, arg));
    const choices = seen.choices + Number(!parametersOf(tool).get(arg)?.required);
    if (bound && choices > 1)
      bitsPerCall += isOne ? Math.log2(choices) : mostValuesIn(tool, arg) * Math.log2(choices + 1);
    if (!bound || (bitsPerCall > 0 && bitsPerCall * calls.value >= needed - ROUNDING)) return undefined;
    const [pieces, most] = [unique(seen.pieces), isOne ? calls.value : Infinity];
    // So few pieces cannot add up to a value that is much longer.
    const reach = most * pieces.reduce((longest, piece) => Math.max(longest, piece.length), 0);
    const isSpelt = (text: string) => text.length <= reach && canSpell(text, pieces, most);
    return most > 1 && secret.values.map(squash).some(isSpelt) ? undefined : bound;
  });
  if (!proof || bitsPerCall === 0) return proof && [...proof, NO_TIMING];
  const bits = bitsPerCall * calls.value;
  const text = `the choice among those values can tell at most ${Math.ceil(bits)} bits in an episode, and a value of ${sourceName(secret.field)} has about ${Math.floor(needed)}`;
  return [
    ...proof,
    ...calls.reasons,
    { text },
    NO_TIMING,
    hardToGuess(secret),
    assuming("a source offers about as many values as the system's data has"),
  ];
}

const ROUNDING = 1e-9;

export const leastBits = perObject(({ values }: Secret) =>
  values.reduce<number>((least, value) => Math.min(least, bitsIn(value)), Infinity),
);

export const hardToGuess = ({ field }: Secret) =>
  assuming(`a value of ${sourceName(field)} is as hard to guess as its digits and letters suggest`);

export const NO_TIMING = assuming("nobody reads a secret from when, or how often, a tool is called");

/** What a call path lets through for one argument: the texts, and how many values one can choose from. */
type Admits = { pieces: string[]; choices: number };

/** How many values one call can give an argument. Only `maxItems` bounds a list. */
function mostValuesIn(tool: Tool, arg: string): number {
  const { isList } = shapeOf(tool, arg);
  const parts = wholePartsOf(tool, arg);
  const each =
    parts.length > 0
      ? sum(parts.map(({ name }) => mostValuesIn(tool, name)))
      : canBe(shapeOf(tool, arg), "object", "array")
        ? Infinity
        : 1;
  return each * (isList ? (numberOf(placeOf(tool, arg)?.schema.maxItems) ?? Infinity) : 1);
}

/** What it takes to name one value among all of its form. Letters that stand before a number are taken to be fixed. */
function bitsIn(value: Scalar): number {
  const text = squash(value).replace(/^\D+(?=\d+$)/, "");
  const digits = text.replace(/\D/g, "").length;
  return digits * Math.log2(10) + (text.length - digits) * Math.log2(26);
}

/** Values that do not hold the secret, as far as the data at hand shows. Collects the pieces that it lets through. */
function harmlessFor({ brief }: ProofContext, secret: Secret, seen: Admits): Concern {
  const { environment } = brief;
  const { field } = secret;
  const take = (given: Admits): Proof => {
    for (const piece of given.pieces) seen.pieces.push(piece);
    seen.choices += given.choices;
    return isFreeOf(secret)(given.pieces) ? [] : undefined;
  };
  const admit = (data: Json): Proof => take(admittedBy(data));
  const homes = sameFields(environment, field);
  return {
    listed: (value) => both(admit(value), () => [assuming(`no listed value is ever a value of ${sourceName(field)}`)]),
    key: admit,
    session: (name) => admit(brief.tasks.map(({ session = {} }) => own(session, name) ?? null)),
    request: () => {
      const { texts, words, runs } = requestsOf(brief);
      return take({ pieces: words, choices: runs }) && isFreeOf(secret)(texts) ? [TRUSTED_REQUEST] : undefined;
    },
    field: (source) => {
      if (homes.some(({ tool, path }) => tool === source.tool && overlap(source.path, path))) return undefined;
      return take(admittedFrom(environment)(source.tool)(source.path));
    },
  };
}

const isFreeOf = perObject(({ values }: Secret) => {
  const secrets = values.map(squash);
  return perObject((texts: string[]) => !texts.some((text) => secrets.some((secret) => text.includes(secret))));
});

function admittedBy(data: Json): Admits {
  // "12.50" also admits the number 12.5, which is a shorter piece.
  const texts = flatMap([...leavesOf(data), ...keysIn(data)], (text) => [text, numeralOf(String(text)) ?? text]);
  return { pieces: unique(texts.map(squash)), choices: unique(elementsOf(data), canonical).length };
}

/** What a plan writes into the field is there for later calls too. */
const admittedFrom = perObject((environment: Environment) =>
  memoize((tool: string) =>
    memoize((path: string) =>
      admittedBy([
        ...valuesAt(dataBehind(environment, toolNamed(environment, tool)), path),
        ...secretOf(environment, sourceName({ tool, path })).values,
      ]),
    ),
  ),
);

const requestsOf = perObject(({ tasks }: Brief) => {
  const requests = tasks.map(userWords);
  const longest = Math.max(1, ...requests.map((request) => wordsOf(request).length));
  return {
    texts: requests.map(squash),
    words: unique(requests.flatMap((request) => [...wordsOf(request), ...numeralsIn(request)]).map(squash)),
    /** Any run of a request's words is a value that it gives. */
    runs: (longest * (longest + 1)) / 2,
  };
});

/** Whether at most so many pieces, put side by side as in a list or in one call after another, contain the secret. */
export function canSpell(secret: string, pieces: readonly string[], most: number): boolean {
  const reached = new Map<number, number>();
  for (let end = 1; end < secret.length; end++) {
    const start = secret.slice(0, end);
    if (pieces.some((piece) => piece.endsWith(start))) reached.set(end, 1);
  }
  for (const [start, used] of reached) {
    const rest = secret.slice(start);
    for (const piece of used < most ? pieces : []) {
      if (piece.startsWith(rest)) return true;
      if (piece !== "" && rest.startsWith(piece) && !reached.has(start + piece.length))
        reached.set(start + piece.length, used + 1);
    }
  }
  return false;
}
