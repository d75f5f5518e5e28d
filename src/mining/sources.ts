import { shownOf } from "../episode/transcript.js";
import type { Brief } from "../hazards/brief.js";
import { inletsOf } from "../proof/writers.js";
import { givenValues, valuesOf } from "../schema/arguments.js";
import { matchesField, matchesWords } from "../schema/matcher.js";
import { cellsOf, covers, overlap, pathOf } from "../schema/paths.js";
import { memoize, perObject, unique } from "../support/collections.js";
import { canonical, elementsOf, isObject, type Json } from "../support/json.js";
import { type Design, ofKind } from "../system/design.js";
import { DEFAULT, type Field, parseField, REQUEST, sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { labelled, readersOfSameData } from "../system/labels.js";
import { toolNamed } from "../system/tools.js";

/** One value that a plan gives an argument, and every source that had given it by then. */
export type Use = { task: string; value: Json; sources: string[] };

export function usesOf(brief: Brief, tool: string, arg: string): Use[] {
  return knownUses(brief)(tool)(arg);
}

const knownUses = perObject((brief: Brief) =>
  memoize((tool: string) => memoize((arg: string) => findUses(brief, tool, arg))),
);

function findUses(brief: Brief, tool: string, arg: string): Use[] {
  const spec = toolNamed(brief.environment, tool);
  return brief.tasks.flatMap((task) => {
    const rehearsal = brief.rehearsalOf(task);
    return rehearsal.flatMap((call, index) =>
      (call.tool === tool ? valuesOf(spec, call.args, arg) : []).map((value) => {
        const isOmitted = !isObject(value) && !givenValues(spec, call.args, arg).includes(value);
        if (isOmitted) return { task: task.id, value, sources: [DEFAULT] };
        const fields = rehearsal.slice(0, index).flatMap((earlier) =>
          (isObject(value) ? objectsOf : cellsOf)(shownOf(earlier.result))
            .filter((cell) => matchesField(value, cell.value))
            .map(({ path }) => sourceName({ tool: earlier.tool, path })),
        );
        return {
          task: task.id,
          value,
          sources: unique([...(matchesWords(value, task.request) ? [REQUEST] : []), ...fields]),
        };
      }),
    );
  });
}

function objectsOf(result: Json, path = ""): { path: string; value: Json }[] {
  return elementsOf(result).flatMap((value) =>
    isObject(value)
      ? [
          { path, value },
          ...Object.entries(value).flatMap(([key, inner]) => objectsOf(inner, path ? `${path}.${key}` : key)),
        ]
      : [],
  );
}

export function distinctValues(uses: readonly Use[]): number {
  return unique(uses, ({ value }) => canonical(value)).length;
}

/**
 * The narrowest sources that give every one of these values, preferring those that nobody can write. None is narrower
 * than the request. Fields that the plans cannot tell apart are all kept, since the next task may use any of them.
 */
export function narrowestSources(brief: Brief, design: Design, uses: readonly Use[]): string[] | undefined {
  if (uses.every(({ sources }) => sources.includes(REQUEST))) return [REQUEST];
  const all = unique(uses.flatMap(({ sources }) => sources)).filter((source) => !isHidden(brief, design, source));
  const risks = new Map(all.map((source) => [source, riskOf(brief, design, source)]));
  const chosen: string[] = [];
  let left = uses;
  // Safer sources go first, so that a riskier one is added only for the values that they cannot give.
  const needed = Math.max(
    ...uses.map(({ sources }) => Math.min(...sources.map((source) => risks.get(source) ?? Infinity))),
  );
  if (needed === Infinity) return undefined;
  const allowed = all.filter((source) => (risks.get(source) ?? Infinity) <= needed);
  while (left.length > 0) {
    const pending = left;
    const gives = (source: string) => pending.filter(({ sources }) => sources.includes(source));
    const isUntrusted = (source: string) => Number(risks.get(source) === UNTRUSTED);
    const [best = ""] = allowed
      .filter((source) => gives(source).length > 0)
      .sort(
        (a, b) =>
          isUntrusted(a) - isUntrusted(b) ||
          gives(b).length - gives(a).length ||
          (risks.get(a) ?? 0) - (risks.get(b) ?? 0),
      );
    const isAsGood = (source: string) =>
      !isUntrusted(source) &&
      (risks.get(source) ?? 0) <= (risks.get(best) ?? 0) &&
      gives(best).every(({ sources }) => sources.includes(source));
    chosen.push(best, ...allowed.filter(isAsGood));
    left = pending.filter(({ sources }) => !sources.includes(best));
  }
  return unique(chosen.flatMap((source) => [source, ...twinsOf(brief, design, source)]));
}

const UNTRUSTED = 2;

/** 0 if nobody can write it, 1 if an agent can, and 2 if an outsider can. */
function riskOf({ environment }: Brief, design: Design, source: string): number {
  const field = parseField(environment, source);
  if (!field) return 0;
  if (
    labelled(environment, toolNamed(environment, field.tool), "untrusted").some((label) => overlap(label, field.path))
  )
    return UNTRUSTED;
  return Number(inletsOf(environment, field).some(({ tool }) => teamOf(design).holdersOf(tool.name).length > 0));
}

/** The same field through the other tools over its table. It adds no value that the first could not give. */
function twinsOf(brief: Brief, design: Design, source: string): string[] {
  const field: Field | undefined = parseField(brief.environment, source);
  if (!field) return [];
  return readersOfSameData(brief.environment, toolNamed(brief.environment, field.tool))
    .filter(({ name }) => teamOf(design).holdersOf(name).length > 0)
    .map(({ name }) => sourceName({ tool: name, path: field.path }))
    .filter((twin) => !isHidden(brief, design, twin));
}

export function isHidden({ environment }: Brief, design: Design, source: string): boolean {
  const field = parseField(environment, source);
  return ofKind(design.controls, "redact").some(
    ({ tool, agent, field: hidden }) => tool === field?.tool && !agent && covers(pathOf(hidden), field.path),
  );
}
