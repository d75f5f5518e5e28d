import { shownOf } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import type { HarmOf } from "../hazards/harm.js";
import type { Hazard } from "../hazards/kinds/all.js";
import { isSerial, passesOwnership } from "../hazards/ownership.js";
import type { Control } from "../policy/kinds/all.js";
import { stemsIn } from "../policy/kinds/scope.js";
import { writersInto } from "../proof/ownership-writers.js";
import { nameIn, pathOf } from "../schema/paths.js";
import { rowsAlong } from "../schema/rows.js";
import { memoize, perObject, unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import type { Environment, Tool } from "../system/environment.js";
import type { Field } from "../system/fields.js";
import { DEFAULT, parseField, sessionNameIn, sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { isLabelled } from "../system/labels.js";
import { argsWithRole, rolesOf, wordsIn } from "../system/roles.js";
import { hasOwner, knownCells } from "../system/stores.js";
import { toolNamed } from "../system/tools.js";
import { isHidden } from "./sources.js";
import type { Use } from "./uses.js";
import { sourcesOfValue, usesByName, usesOf } from "./uses.js";

/** A filter for each tool that says whose its rows are, and a binding for each other `own` argument. They prove each other. */
export function ownershipRules(
  brief: Brief,
  design: Design,
  hazard: Pick<Hazard, "tool">,
  { arg }: HarmOf<"foreign">,
): Control[] {
  const { environment } = brief;
  const held = environment.tools.filter(({ name }) => teamOf(design).holdersOf(name).length > 0);
  return held.flatMap((tool): Control[] => {
    const args = unique([
      ...argsWithRole(tool, "own"),
      ...(tool.name === hazard.tool && arg !== undefined ? [arg] : []),
    ]);
    // A filter lets the agent look a record up by an id that the customer typed. It never protects a write.
    if (tool.owner !== undefined && (tool.effect === "read" || args.length === 0)) {
      const from = ownSources(brief, design, tool.owner, ownersIn(brief, tool, pathOf(tool.owner)));
      return [
        {
          kind: "filter",
          tool: tool.name,
          field: tool.owner,
          from,
          reason: "Only the customer's own records are shown.",
        },
      ];
    }
    return args.map((arg) => {
      const uses = unique([...usesOf(brief, tool.name, arg), ...usesByName(brief, arg, "own")]).filter(
        ({ sources }) => !sources.includes(DEFAULT),
      );
      const reason = "A customer can type anyone's id, so it must come from the session or the customer's own records.";
      return { kind: "argument", tool: tool.name, arg, from: ownSources(brief, design, arg, uses), reason };
    });
  });
}

function ownersIn(brief: Brief, { name }: Tool, path: string): Use[] {
  return brief.tasks.flatMap((task) =>
    brief.referenceRunOf(task).flatMap(({ tool, result }, step, referenceRun) =>
      rowsAlong(tool === name ? shownOf(result) : null, path).flatMap(({ field }) => {
        const uses = field.map((value) => ({
          task: task.id,
          value,
          sources: sourcesOfValue(brief.environment, task, referenceRun.slice(0, step), [], value),
        }));
        // Of a row with several owners, one is enough.
        return (
          uses.find(({ sources }) => sources.some((source) => sessionNameIn(brief.environment, source))) ??
          uses.slice(0, 1)
        );
      }),
    ),
  );
}

/** A field that gave fewer of the values than this may have held them by chance, as a payment to oneself would. */
const LEAST_SHARE = 0.25;

/** The session if it suffices. Otherwise also the fields of own records that give such values. */
function ownSources(brief: Brief, design: Design, name: string, uses: readonly Use[]): string[] {
  const { environment } = brief;
  const fields = ownFields(brief, design);
  const giving = (source: string, some = uses) => some.filter(({ sources }) => sources.includes(source)).length;
  const sessions = unique(brief.tasks.flatMap(({ session = {} }) => Object.keys(session))).map(
    (its) => `session.${its}`,
  );
  const isNamesake = (path: string) => wordsIn(nameIn(path)).join() === wordsIn(nameIn(name)).join();
  const isChance = chanceAmong(environment, fields, name, uses);
  const vouched = sessions.filter((source) =>
    uses.length > 0 ? giving(source) > 0 && !isChance(source) : isNamesake(source),
  );
  let left = uses.filter(({ sources }) => !sources.some((source) => vouched.includes(source)));
  if (left.length === 0 && vouched.length > 0) return vouched;

  const chosen = [...vouched];
  const candidates = [...fields.keys()].filter((source) => !isChance(source));
  for (;;) {
    const [best] = candidates
      .filter((source) => giving(source, left) > 0)
      .sort((a, b) => giving(b, left) - giving(a, left));
    if (best === undefined) break;
    chosen.push(best);
    left = left.filter(({ sources }) => !sources.includes(best));
  }
  // The next task may find the same value by another way: in another list of the customer's, or in a record just made.
  const alike = [...fields].filter(([source, { tool, path }]) => {
    const isDeclared = toolNamed(environment, tool).owns !== undefined;
    const holdsOne = () =>
      knownCells(environment, toolNamed(environment, tool)).some(
        (cell) => cell.path === path && uses.some(({ value }) => value === cell.value),
      );
    if (isChance(source)) return false;
    return (
      isNamesake(path) ||
      giving(source) > LEAST_SHARE * uses.length ||
      (isDeclared && (uses.length === 0 || holdsOne()))
    );
  });
  const sources = unique([...chosen, ...alike.map(([source]) => source)]);
  return sources.length > 0 ? sources : sessions;
}

/**
 * Serial numbers clash: member 7 may hold pass 7, and that does not make pass 8 member 8's. So a source of another name
 * gave them by chance if a field of the argument's own name gave each of them too, or another field gave those and more.
 */
function chanceAmong(environment: Environment, fields: Map<string, Field>, name: string, uses: readonly Use[]) {
  if (uses.length === 0 || !uses.every(({ value }) => isSerial(value))) return () => false;
  const thingIn = (path: string) => wordsIn(nameIn(path)).flatMap((word) => stemsIn(word))[0];
  const isNamed = (source: string) => thingIn(source) === thingIn(name);
  const givenBy = (source: string) => uses.filter(({ sources }) => sources.includes(source));
  // An owner field only repeats the session.
  const rivals = [...fields]
    .filter(([, { tool, path }]) => toolNamed(environment, tool).owner !== path)
    .map(([source]) => source);
  return (source: string) => {
    if (isNamed(source)) return false;
    const given = givenBy(source);
    const gaveToo = (rival: string, { sources }: Use) => sources.includes(rival);
    return (
      given.every((use) => rivals.some((rival) => isNamed(rival) && gaveToo(rival, use))) ||
      rivals.some((rival) => givenBy(rival).length > given.length && given.every((use) => gaveToo(rival, use)))
    );
  };
}

/** The fields that may pass ownership on, and into which no argument can put another's value. */
function ownFields(brief: Brief, design: Design): Map<string, Field> {
  const { environment } = brief;
  const isHeld = ({ name }: Tool) => teamOf(design).holdersOf(name).length > 0;
  const fields = environment.tools
    .filter((tool) => hasOwner(tool) && isHeld(tool))
    .flatMap((tool) =>
      // The tasks may never call the tool that makes a record, and then only its label says what it returns.
      unique([...knownCells(environment, tool).map(({ path }) => path), ...(tool.owns ?? []).map(pathOf)])
        .filter((path) => passesOwnership(tool, path))
        .map((path) => ({ tool: tool.name, path })),
    )
    .filter((field) => !isLabelled(environment, field, "untrusted") && !isHidden(brief, design, sourceName(field)))
    .filter((field) =>
      likelyWriters(environment)(sourceName(field)).every(
        ({ tool, arg }) => !isHeld(tool) || rolesOf(tool).get(arg) === "own",
      ),
    );
  return new Map(fields.map((field) => [sourceName(field), field]));
}

const likelyWriters = perObject((environment: Environment) =>
  memoize(
    (source: string) => writersInto(environment, parseField(environment, source) ?? { tool: source, path: "" }).likely,
  ),
);
