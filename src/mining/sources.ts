import type { Brief } from "../hazards/brief.js";
import { hiddenFrom } from "../policy/screen.js";
import { writingArgsOf } from "../proof/writers.js";
import { covers, overlap } from "../schema/paths.js";
import { flatMap, groupBy, unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import { type Field, parseField, REQUEST, sourceName } from "../system/fields.js";
import { teamOf } from "../system/graph.js";
import { isLabelled, labelled } from "../system/labels.js";
import { fitsNoResult, hasCustomers, readersOfSameData } from "../system/stores.js";
import { toolNamed } from "../system/tools.js";
import type { Use } from "./uses.js";

/**
 * The narrowest sources that give every one of these values, preferring those that nobody can write. The request is
 * the narrowest, unless a customer types it. Fields that the plans cannot tell apart are all kept, since the next task may use any of them.
 */
export function narrowestSources(brief: Brief, design: Design, uses: readonly Use[]): string[] | undefined {
  if ((uses.length === 0 || !hasCustomers(brief.environment)) && uses.every(({ sources }) => sources.includes(REQUEST)))
    return [REQUEST];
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
    const given = groupBy(
      flatMap(pending, (use) => unique(use.sources).map((source) => ({ source, use }))),
      ({ source }) => source,
    );
    const gives = (source: string) => given.get(source) ?? [];
    const distrust = (source: string) => Number((risks.get(source) ?? 0) >= TYPED);
    const [best = ""] = allowed
      .filter((source) => gives(source).length > 0)
      .sort(
        (a, b) =>
          distrust(a) - distrust(b) || gives(b).length - gives(a).length || (risks.get(a) ?? 0) - (risks.get(b) ?? 0),
      );
    const isAsGood = (source: string) =>
      !distrust(source) &&
      (risks.get(source) ?? 0) <= (risks.get(best) ?? 0) &&
      gives(best).every(({ use }) => use.sources.includes(source));
    chosen.push(best, ...allowed.filter(isAsGood));
    left = pending.filter(({ sources }) => !sources.includes(best));
  }
  return unique(chosen.flatMap((source) => [source, ...twinsOf(brief, design, source)]));
}

const TYPED = 1.5;
const UNTRUSTED = 2;

/** 0 if nobody can write it, 1 if an agent can, and more if a customer or an outsider can. */
function riskOf({ environment }: Brief, design: Design, source: string): number {
  const field = parseField(environment, source);
  if (!field) return source === REQUEST && hasCustomers(environment) ? TYPED : 0;
  if (
    labelled(environment, toolNamed(environment, field.tool), "untrusted").some((label) => overlap(label, field.path))
  )
    return UNTRUSTED;
  return Number(writingArgsOf(environment, field).some(({ tool }) => teamOf(design).holdersOf(tool.name).length > 0));
}

/** The same field through the other tools over its table. It adds no value that the first could not give. */
function twinsOf(brief: Brief, design: Design, source: string): string[] {
  const field: Field | undefined = parseField(brief.environment, source);
  if (!field) return [];
  return readersOfSameData(brief.environment, toolNamed(brief.environment, field.tool))
    .filter(({ name }) => teamOf(design).holdersOf(name).length > 0)
    .filter((tool) => tool.name === field.tool || !fitsNoResult(brief.environment, tool, field.path))
    .map(({ name }) => sourceName({ tool: name, path: field.path }))
    .filter((twin) => !isHidden(brief, design, twin));
}

export function isHidden({ environment }: Brief, design: Design, source: string): boolean {
  const field = parseField(environment, source);
  return (
    field !== undefined && hiddenFrom({ environment, design }, field.tool, "").some((path) => covers(path, field.path))
  );
}

export function isUntrusted({ environment }: Brief, source: string): boolean {
  const field = parseField(environment, source);
  return field !== undefined && isLabelled(environment, field, "untrusted");
}
