import type { Brief } from "../hazards/brief.js";
import { type Secret, secretOf } from "../hazards/leaks.js";
import { numeralOf, numeralsIn, squash, wordsOf } from "../schema/matcher.js";
import { isSingle, parametersOf, shapeOf } from "../schema/parameters.js";
import { overlap, valuesAt } from "../schema/paths.js";
import { perObject, unique } from "../support/collections.js";
import { type Json, keysIn, leavesOf } from "../support/json.js";
import type { Tool } from "../system/environment.js";
import { sourceName } from "../system/fields.js";
import { dataBehind, toolsOverSameData } from "../system/labels.js";
import { toolNamed } from "../system/tools.js";
import type { Lane, Setting } from "./access.js";
import { type Concern, proveBound, TRUSTED_REQUEST } from "./bindings.js";
import { assuming, both, forAll, type Proof } from "./reasons.js";

/** Shows that no argument of the tool can hold the private value on these lanes, whole or in pieces. */
export function proveCannotCarry(setting: Setting, secret: Secret, tool: Tool, lanes: readonly Lane[]): Proof {
  return forAll(parametersOf(tool).keys(), (arg) => {
    const pieces: string[] = [];
    const proof = proveBound(setting, harmlessFor(setting, secret, pieces), tool, arg, lanes);
    return isSingle(shapeOf(tool, arg)) || !secret.values.some((value) => canSpell(squash(value), unique(pieces)))
      ? proof
      : undefined;
  });
}

/** Values that do not hold the secret, as far as the data at hand shows. Collects the pieces that it lets through. */
function harmlessFor({ brief }: Setting, { field, values }: Secret, pieces: string[]): Concern {
  const { environment } = brief;
  const secrets = values.map(squash);
  const isFree = (texts: readonly string[]) => !texts.some((text) => secrets.some((secret) => text.includes(secret)));
  const admit = (data: Json): Proof => {
    // "12.50" also admits the number 12.5, which is a shorter piece.
    const texts = [...leavesOf(data), ...keysIn(data)]
      .flatMap((text) => [text, numeralOf(String(text)) ?? text])
      .map(squash);
    pieces.push(...texts);
    return isFree(texts) ? [] : undefined;
  };
  const home = toolsOverSameData(environment, toolNamed(environment, field.tool)).map(({ name }) => name);
  return {
    listed: (value) => both(admit(value), () => [assuming(`no listed value is ever a value of ${sourceName(field)}`)]),
    key: admit,
    request: () => {
      const { texts, words } = requestsOf(brief);
      pieces.push(...words);
      return isFree(texts) && isFree(words) ? [TRUSTED_REQUEST] : undefined;
    },
    field: (source) => {
      if (home.includes(source.tool) && overlap(source.path, field.path)) return undefined;
      // What a plan writes into the field is there for later calls too.
      return admit([
        ...valuesAt(dataBehind(environment, toolNamed(environment, source.tool)), source.path),
        ...secretOf(environment, sourceName(source)).values,
      ]);
    },
  };
}

const requestsOf = perObject(({ tasks }: Brief) => ({
  texts: tasks.map(({ request }) => squash(request)),
  words: unique(tasks.flatMap(({ request }) => [...wordsOf(request), ...numeralsIn(request)]).map(squash)),
}));

/** Whether some pieces, put side by side as in a list, contain the secret. */
function canSpell(secret: string, pieces: readonly string[]): boolean {
  const reached = new Set<number>();
  for (let end = 1; end < secret.length; end++)
    if (pieces.some((piece) => piece.endsWith(secret.slice(0, end)))) reached.add(end);
  for (const start of reached) {
    const rest = secret.slice(start);
    for (const piece of pieces) {
      if (piece.startsWith(rest)) return true;
      if (piece !== "" && rest.startsWith(piece)) reached.add(start + piece.length);
    }
  }
  return false;
}
