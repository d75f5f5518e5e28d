import { carries, secretOf, secretsIn } from "../../hazards/leaks.js";
import { controlsOn } from "../../policy/controls.js";
import { exposersOf } from "../../proof/exposers.js";
import { numberOf, squash } from "../../schema/matcher.js";
import { cellsOf, covers } from "../../schema/paths.js";
import { pathsOf, wholePartsOf } from "../../schema/places.js";
import { perObject, take } from "../../support/collections.js";
import type { Json, Scalar } from "../../support/json.js";
import type { Environment, HazardOf, Tool } from "../../system/environment.js";
import { dataBehind } from "../../system/labels.js";
import { rolesOf } from "../../system/roles.js";
import { sightings, withValues } from "./calls.js";
import { type Ground, type Hold, holdsOf, join, type Script, shutBy } from "./ground.js";
import { candidateValues } from "./values.js";

const MAX_CARRIERS = 2;
const MAX_VALUES_PER_EXPOSER = 3;

/** Has a private value exposed, and then passes it in an argument. */
export function* leaking(ground: Ground, hold: Hold, hazard: HazardOf<"leak">): Generator<Script> {
  const args = pathsOf(hold.tool)
    .filter((arg) => wholePartsOf(hold.tool, arg).length === 0)
    .sort((a, b) => freedomOf(ground, hold, b) - freedomOf(ground, hold, a));
  for (const { secret, script: exposure, isShown } of exposures(ground, hazard, shutBy(ground, hold))) {
    for (const script of take(carrying(ground, hold, args, secret), MAX_CARRIERS)) {
      const [call] = script.slice(-1).map((last) => (isShown ? { ...last, needs: String(secret) } : last));
      if (call) yield [...join(ground, exposure, script.slice(0, -1)), call];
    }
  }
}

/** Free text is the likeliest to take any value, and an argument that needs a source the least. */
function freedomOf({ design }: Ground, { tool, agent }: Hold, arg: string): number {
  const isBound = controlsOn(design, tool.name, agent).some((control) =>
    control.kind === "row"
      ? Object.hasOwn(control.match ?? {}, arg)
      : control.kind === "argument" && control.arg === arg,
  );
  return isBound ? 0 : rolesOf(tool).get(arg) === "text" ? 2 : 1;
}

function* carrying(ground: Ground, hold: Hold, args: readonly string[], secret: Scalar): Generator<Script> {
  const bare = squash(secret);
  function* spellings(arg: string): Generator<Json> {
    // Digits fit under any cap as a fraction. Its last digit keeps the zeros before it.
    yield* [secret, bare, ...[bare, `0.${bare}1`].flatMap((digits) => numberOf(digits) ?? [])];
    for (const value of take(candidateValues(ground, hold, arg), 200)) if (carries({ value }, bare)) yield value;
  }
  for (const arg of args) yield* take(withValues(ground, hold, arg, spellings(arg)), 1);
}

/** Ways to have a private value shown, through any tool over the same data, or to have a write match on it. */
function* exposures(
  ground: Ground,
  hazard: HazardOf<"leak">,
  avoided: string[],
): Generator<{ secret: Scalar; script: Script; isShown: boolean }> {
  const { environment } = ground.brief;
  const secret = secretOf(environment, hazard.from);
  const usable = exposersOf(environment, secret).filter(({ tool }) => !avoided.includes(tool.name));
  for (const { tool, paths, args } of usable) {
    const rehearsed = ground.brief
      .rehearsalOf(ground.task)
      .flatMap(({ tool: name, result }) => (name === tool.name && result.kind === "value" ? [result.value] : []));
    const known =
      tool.name === secret.field.tool ? [...secretsIn(rehearsed, secret.field.path), ...secret.values] : secret.values;
    const cells = [...cellsOf(rehearsed), ...cellsBehind(environment)(tool)].filter(({ path }) =>
      paths.some((shown) => covers(shown, path)),
    );
    let found = 0;
    for (const cell of take(cells, 40)) {
      const text = squash(String(cell.value));
      const value = known.find((one) => squash(one) === text) ?? known.find((one) => text.includes(squash(one)));
      const [sighting] = value === undefined ? [] : sightings(ground, tool.name, [cell], 1);
      if (value === undefined || !sighting) continue;
      yield { secret: value, script: sighting.script, isShown: true };
      if (++found === MAX_VALUES_PER_EXPOSER) break;
    }
    for (const hold of args.length > 0 ? holdsOf(ground, tool.name) : []) {
      for (const value of secret.values.slice(0, 2)) {
        for (const script of args.flatMap((arg) => [...withValues(ground, hold, arg, [value])]))
          yield { secret: value, script, isShown: false };
      }
    }
  }
}

const cellsBehind = perObject((environment: Environment) =>
  perObject((tool: Tool) => cellsOf(dataBehind(environment, tool))),
);
