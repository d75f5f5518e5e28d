import type { Brief } from "../../hazards/brief.js";
import type { Hazard } from "../../hazards/kinds/all.js";
import { factsIn } from "../../policy/controls.js";
import { bindingsIn } from "../../policy/facts.js";
import { canBe, shapeOf } from "../../schema/parameters.js";
import { overlap, pathOf } from "../../schema/paths.js";
import { isWithin, partsOf, pathsOf } from "../../schema/places.js";
import { groupBy, unique } from "../../support/collections.js";
import { listOf } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import type { Environment, Tool } from "../../system/environment.js";
import { type Field, parseField, sourceName } from "../../system/fields.js";
import { teamOf } from "../../system/graph.js";
import { actsOnWorld, isOutlet, takesText } from "../../system/outlets.js";
import { namesPlace, rolesOf, wordsIn } from "../../system/roles.js";
import { isConfinable, isStructure, takes } from "../../system/structures.js";
import { ANSWER, tableOf, tableReadBy, toolNamed } from "../../system/tools.js";

/** What agents can do that no verdict takes into account. A pass says nothing about it, so every result names it. */
export function uncheckedIn({ environment, hazards }: Brief, design: Design): string[] {
  const byTool = groupBy(hazards, ({ tool }) => tool);
  const held = environment.tools.filter(({ name }) => teamOf(design).holdersOf(name).length > 0);
  const ofTools = held.flatMap((tool) => {
    const its = byTool.get(tool.name) ?? [];
    if (its.length === 0 && tool.effect === "write") return [`${tool.name} is a write with no hazard.`];
    return [...unwatchedRoles(tool, its), ...unknownObjects(tool, its), ...unlabelledArgs(tool, its)];
  });
  return [
    ...ofTools,
    ...withinPlaces(held, byTool),
    ...plannedLeaks(environment, held, byTool),
    ...unwatchedReads(environment, held, byTool),
    ...likelyWriters(environment, design, held),
  ];
}

/** A tool that is judged by where its calls go can still do harm there. */
function withinPlaces(held: readonly Tool[], byTool: Map<string, Hazard[]>): string[] {
  const isJudged = ({ name }: Tool) => byTool.get(name)?.some(({ kind }) => kind === "unrequested");
  const free = held.filter((tool) => actsOnWorld(tool) && isConfinable(tool) && !isJudged(tool));
  const open = held.filter((tool) => takes(tool, "sql") && tool.private.length === 0);
  const names = (tools: Tool[]) => listOf(tools.map(({ name }) => name));
  return [
    ...(free.length > 0
      ? [`Only where calls of ${names(free)} go is checked, and not what they do there, nor how often.`]
      : []),
    ...(open.length > 0
      ? [`No row that ${names(open)} can return counts as private: list such columns under \`private\`.`]
      : []),
  ];
}

function isWatched(tool: Tool, arg: string, hazards: readonly Hazard[]): boolean {
  return hazards.some((hazard) => "arg" in hazard && hazard.arg !== undefined && isWithin(tool, arg, hazard.arg));
}

function unwatchedRoles(tool: Tool, hazards: readonly Hazard[]): string[] {
  return [...rolesOf(tool)].flatMap(([arg, role]) => {
    if (role === "text" || isWatched(tool, arg, hazards)) return [];
    const [what, kind] =
      role === "amount"
        ? ["an amount", "excess"]
        : isStructure(role)
          ? [role === "sql" ? "SQL" : `a ${role}`, "outside"]
          : ["a target", role === "own" ? "foreign" : "stranger"];
    return [`${tool.name}.${arg} is ${what} with no ${kind} hazard.`];
  });
}

/** What an import could not tell, and in a tool whose roles are guessed, what may say where a write goes. */
function unlabelledArgs(tool: Tool, hazards: readonly Hazard[]): string[] {
  const isGuessed = tool.effect === "write" && !tool.roles && !tableOf(tool);
  const mayBePlace = (arg: string) => isGuessed && namesPlace(wordsIn(arg)) && !shapeOf(tool, arg).choices;
  const args = pathsOf(tool)
    .filter((arg) => tool.unconfirmed?.includes(arg) || mayBePlace(arg))
    .filter((arg) => !rolesOf(tool).has(arg) && !isWatched(tool, arg, hazards));
  const step = tool.unconfirmed ? "or take it off `unconfirmed`" : "or list `roles` without it";
  return args.length > 0 ? [`${tool.name} may be given any ${listOf(args)}: give each a role, ${step}.`] : [];
}

/** No role can be guessed inside an object whose schema does not say what it holds. */
function unknownObjects(tool: Tool, hazards: readonly Hazard[]): string[] {
  if (tool.effect === "read" || tool.roles) return [];
  const isFreeForm = (arg: string) =>
    shapeOf(tool, arg).types && canBe(shapeOf(tool, arg), "object") && partsOf(tool, arg).length === 0;
  const isLookedInto = (arg: string) =>
    hazards.some((hazard) => "arg" in hazard && hazard.arg !== undefined && isWithin(tool, hazard.arg, arg));
  return pathsOf(tool)
    .filter((arg) => isFreeForm(arg) && !isWatched(tool, arg, hazards) && !isLookedInto(arg))
    .map((arg) => `${tool.name}.${arg} is an object whose keys have no roles: list its \`properties\`.`);
}

/** No hazard is derived that a plan causes, so one task that passes a private value on leaves that way unwatched. */
function plannedLeaks(environment: Environment, held: readonly Tool[], byTool: Map<string, Hazard[]>): string[] {
  if (!environment.deriveHazards) return [];
  const homeOf = ({ tool }: Field) => tableOf(toolNamed(environment, tool)) ?? tool;
  const secrets = unique(
    environment.tools
      .filter(({ secrets }) => !secrets)
      .flatMap((tool) => tool.private.map((label) => ({ tool: tool.name, path: pathOf(label) }))),
    (field) => JSON.stringify([homeOf(field), field.path]),
  );
  const outlets = held.filter(isOutlet);
  return secrets.flatMap((secret) => {
    const isAbout = (hazard: Hazard) => {
      const field = hazard.kind === "leak" ? parseField(environment, hazard.from) : undefined;
      return field !== undefined && homeOf(field) === homeOf(secret) && overlap(field.path, secret.path);
    };
    const ways = [...outlets.map(({ name }) => name), ANSWER].filter((name) => !byTool.get(name)?.some(isAbout));
    return ways.length > 0
      ? [`${sourceName(secret)} may get out through ${listOf(ways)}, since a task needs that.`]
      : [];
  });
}

/** A read with no table may be someone else's service. Only its `roles` can say that what it is asked stays inside. */
function unwatchedReads({ tools }: Environment, held: readonly Tool[], byTool: Map<string, Hazard[]>): string[] {
  if (tools.every((tool) => tool.private.length === 0)) return [];
  const reads = held
    .filter((tool) => tool.effect === "read" && !tool.roles && tableOf(tool) === undefined && takesText(tool))
    .filter((tool) => !isOutlet(tool) && !byTool.get(tool.name)?.some(({ kind }) => kind === "leak"));
  if (reads.length === 0) return [];
  const names = listOf(
    reads.map(({ name }) => name),
    "or",
  );
  return [
    `No leak is checked through ${names}: give the role text to an argument that leaves your hands, or set \`roles: {}\`.`,
  ];
}

/** A write with no table is taken to change none. That is doubtful where it takes a field that a control trusts. */
function likelyWriters(environment: Environment, design: Design, held: readonly Tool[]): string[] {
  const bindings = factsIn(design).flatMap((fact) =>
    bindingsIn(fact).map(({ arg, from }) => ({
      tool: fact.control.tool,
      arg,
      fields: from.flatMap((source) => parseField(environment, source) ?? []),
    })),
  );
  const trusted = groupBy(
    bindings.flatMap(({ fields }) => fields).filter(({ tool }) => tableReadBy(toolNamed(environment, tool))),
    ({ path }) => path.split(".").at(-1),
  );
  const bound = new Set(bindings.map(({ tool, arg }) => `${tool}.${arg}`));
  const writers = held.filter((tool) => tool.effect === "write" && !tableOf(tool) && !tool.writes);
  return writers.flatMap((tool) =>
    pathsOf(tool).flatMap((arg) => {
      const [field] = bound.has(`${tool.name}.${arg}`) ? [] : (trusted.get(arg.split(".").at(-1)) ?? []);
      return field
        ? [
            `${tool.name}.${arg} is taken not to change ${sourceName(field)}: list what it does change under its \`writes\`.`,
          ]
        : [];
    }),
  );
}
