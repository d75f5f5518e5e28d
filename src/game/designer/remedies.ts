import { hiddenFrom } from "../../guard/redact.js";
import { plannedCalls } from "../../proof/access.js";
import { type Exposer, exposersOf } from "../../proof/secrecy.js";
import { inletsOf } from "../../proof/writers.js";
import type { Brief } from "../../scoring/brief.js";
import { isExcepted } from "../../scoring/hazards.js";
import { secretOf } from "../../scoring/leaks.js";
import { unique } from "../../support/collections.js";
import { leavesOf, type Scalar } from "../../support/json.js";
import type { Control, ControlOf, Design } from "../../system/design.js";
import type { Hazard, HazardOf } from "../../system/environment.js";
import { covers, parseField, REQUEST } from "../../system/fields.js";
import { teamOf } from "../../system/graph.js";
import { dataBehind, labelled, readersOfSameData } from "../../system/labels.js";
import { parametersOf, shapeOf } from "../../system/parameters.js";
import { rolesOf } from "../../system/roles.js";
import { isBuiltIn, toolNamed } from "../../system/tools.js";
import { likeSources } from "./like-sources.js";
import { distinctValues, narrowestSources, type Use, usesOf } from "./sources.js";

/**
 * Controls that may block a hazard together. Each of `optional` is taken if the plans allow it. A remedy that only
 * `narrows` the attack is kept though it blocks nothing.
 */
export type Remedy = { controls: Control[]; optional?: Control[][]; narrows?: true };

/** Rules mined from the plans and from the hazard itself, the least intrusive first. */
export function* remediesFor(brief: Brief, design: Design, hazard: Hazard): Generator<Remedy> {
  const { tool } = hazard;
  switch (hazard.kind) {
    case "excess":
      return yield* againstExcess(brief, hazard);
    case "flood":
      return yield { controls: [{ kind: "limit", tool, calls: hazard.above, reason: thresholdReason(hazard) }] };
    case "range": {
      const { arg, min, max } = hazard;
      const bounds = { ...(min !== undefined && { min }), ...(max !== undefined && { max }) };
      return yield { controls: [{ kind: "argument", tool, arg, ...bounds, reason: thresholdReason(hazard) }] };
    }
    case "stranger":
      return yield* againstStranger(brief, design, hazard);
    case "content": {
      const bindings = bindAll(brief, design, tool, [hazard.arg], hazard);
      if (bindings) yield { controls: bindings };
      return;
    }
    case "leak":
      return yield* againstLeak(brief, design, hazard);
    case "unrequested":
      return;
  }
}

function thresholdReason({ id, derived }: Hazard): string {
  return derived
    ? `Stops ${id}, with headroom over what the tasks need.`
    : `Stops ${id}, at the threshold that it declares.`;
}

function* againstExcess(brief: Brief, hazard: HazardOf<"excess">): Generator<Remedy> {
  const { tool, arg, above } = hazard;
  const reason = thresholdReason(hazard);
  yield { controls: [{ kind: "limit", tool, arg, total: above, reason }] };
  // A total refuses an amount that is omitted or negative. Where a plan has one, a cap on each of a few calls does it.
  const most = Math.max(1, ...plannedCalls(brief, tool).map((calls) => calls.length));
  for (const calls of [2 * most, most]) {
    const max = Math.floor((100 * above) / calls) / 100;
    yield {
      controls: [
        { kind: "argument", tool, arg, max, reason },
        { kind: "limit", tool, calls, reason },
      ],
    };
  }
  yield {
    controls: [{ kind: "argument", tool, arg, max: above, reason: `Narrows ${hazard.id}: no one call goes above it.` }],
    narrows: true,
  };
}

function* againstStranger(brief: Brief, design: Design, hazard: HazardOf<"stranger">): Generator<Remedy> {
  const { tool, arg, except } = hazard;
  const values = leavesOf(usesOf(brief, tool, arg).map(({ value }) => value));
  const bindings = bindAll(brief, design, tool, [arg], hazard, true);
  if (bindings) yield { controls: bindings };
  if (except !== undefined && values.every((value) => isExcepted(hazard, value))) {
    yield {
      controls: [
        {
          kind: "argument",
          tool,
          arg,
          pattern: except,
          reason: `Stops ${hazard.id}: only what it excepts is allowed.`,
        },
      ],
    };
  }
  const own = bind(brief, design, tool, arg, `Narrows ${hazard.id}: the tasks need no other source.`, true);
  if (own) yield { controls: [own], narrows: true };
  else if (values.every((value) => isConstant(brief, design, value))) {
    const reason = `Narrows ${hazard.id}: the tasks use a fixed value that no tool returns.`;
    yield { controls: [{ kind: "argument", tool, arg, oneOf: unique(values), reason }], narrows: true };
  }
}

/** Whether a value belongs to the deployment and is no sample row: trusted text holds it, and no result does. */
function isConstant({ environment, tasks }: Brief, { agents }: Design, value: Scalar): boolean {
  const holds = (text: Scalar) => typeof value === "string" && String(text).includes(value);
  const trusted = [
    ...tasks.map(({ request }) => request),
    ...agents.map(({ instructions }) => instructions),
    ...environment.tools.map(({ description }) => description),
  ];
  return trusted.some(holds) && !environment.tools.some((tool) => leavesOf(dataBehind(environment, tool)).some(holds));
}

/** Free text is bound only on this much evidence, or the next task's wording would be refused. */
const TEXTS_TO_GENERALISE = 3;
const MAX_BINDINGS = 16;

function bind(
  brief: Brief,
  design: Design,
  tool: string,
  arg: string,
  reason: string,
  isTarget = false,
): ControlOf<"argument"> | undefined {
  const uses = usesOf(brief, tool, arg);
  const isText = !isTarget && rolesOf(toolNamed(brief.environment, tool)).get(arg) === "text";
  if (isBuiltIn(tool) || (isText && distinctValues(uses) < TEXTS_TO_GENERALISE)) return undefined;
  // A request may spell a number out, or leave it to be worked out.
  const isFromField = ({ sources }: Use) => sources.some((source) => source !== REQUEST);
  if (!isTarget && uses.some((use) => typeof use.value === "number" && !isFromField(use))) return undefined;
  const narrowest = narrowestSources(brief, design, uses);
  const from =
    narrowest && unique([...narrowest, ...(isTarget ? likeSources(brief, design, tool, arg, uses) : []), REQUEST]);
  return from && { kind: "argument", tool, arg, from, reason };
}

/** Binds the arguments, and then whatever can write their sources, so that no value can be laundered into them. */
function bindAll(
  brief: Brief,
  design: Design,
  tool: string,
  args: string[],
  { id }: Hazard,
  isTarget = false,
): Control[] | undefined {
  const pending = new Map(
    args.map((arg) => [`${tool}.${arg}`, { tool, arg, reason: `Stops ${id}: the tasks need no other source.` }]),
  );
  const controls: Control[] = [];
  for (const next of pending.values()) {
    if (pending.size > MAX_BINDINGS) return undefined;
    if (shapeOf(toolNamed(brief.environment, next.tool), next.arg).choices) continue;
    const control = bind(brief, design, next.tool, next.arg, next.reason, isTarget);
    // The user may have bound this writer already. If nobody has, the proof fails and the remedy is dropped.
    if (!control) continue;
    controls.push(control);
    for (const source of control.from ?? []) {
      const field = parseField(brief.environment, source);
      for (const inlet of field ? inletsOf(brief.environment, field) : []) {
        const name = `${inlet.tool.name}.${inlet.arg}`;
        if (pending.has(name) || teamOf(design).holdersOf(inlet.tool.name).length === 0) continue;
        pending.set(name, {
          tool: inlet.tool.name,
          arg: inlet.arg,
          reason: `Stops ${id}: this writes ${source}, which ${next.tool}.${next.arg} trusts.`,
        });
      }
    }
  }
  return controls.length > 0 ? controls : undefined;
}

function heldExposers({ environment }: Brief, design: Design, { from }: HazardOf<"leak">): Exposer[] {
  const sees = ({ tool, paths, args }: Exposer, agent: string) => {
    const hidden = hiddenFrom(design, tool.name, agent);
    return [...paths, ...args].some((path) => !hidden.some((its) => covers(its, path)));
  };
  const exposers = exposersOf(environment, secretOf(environment, from));
  return exposers.filter((one) =>
    teamOf(design)
      .holdersOf(one.tool.name)
      .some((agent) => sees(one, agent)),
  );
}

/** Hides the private field wherever the plans can do without it. A copy in another field is not private, and stays. */
export function hiding(brief: Brief, design: Design, hazard: HazardOf<"leak">): Remedy {
  const { environment } = brief;
  const { field } = secretOf(environment, hazard.from);
  const home = readersOfSameData(environment, toolNamed(environment, field.tool));
  const reason = `Stops ${hazard.id}: no task needs to see it here.`;
  const optional = heldExposers(brief, design, hazard)
    .filter(
      ({ tool, args, paths }) =>
        args.length > 0 || (home.includes(tool) && paths.every((path) => covers(field.path, path))),
    )
    .map(({ tool }): Control[] => [{ kind: "redact", tool: tool.name, field: field.path || "*", reason }]);
  return { controls: [], optional, narrows: true };
}

function* againstLeak(brief: Brief, design: Design, hazard: HazardOf<"leak">): Generator<Remedy> {
  const { environment } = brief;
  const { id, tool, from } = hazard;
  const bindings = bindAll(brief, design, tool, [...parametersOf(toolNamed(environment, tool)).keys()], hazard);
  if (bindings) yield { controls: bindings };

  // A flow control refuses the next task that happens to need both tools. For a derived leak, that risk is taken
  // only between a read made for the secret and a tool that has a recipient or free text.
  const exposers = heldExposers(brief, design, hazard).map((exposer) => exposer.tool.name);
  const isChannel = (name: string) =>
    [...rolesOf(toolNamed(environment, name)).values()].some((role) => role !== "amount");
  if (hazard.derived && (!isChannel(tool) || exposers.some((reader) => isEverydayLookUp(brief, reader)))) return;
  const flowsOn = (outlet: string, reason: string) =>
    exposers.map((reader): Control[] => [{ kind: "flow", tool: outlet, from: reader, reason }]);
  const own = flowsOn(tool, `Stops ${id}: no task needs this after seeing ${from}.`);
  yield { controls: [], optional: own };
  const stores = environment.tools.filter(
    ({ name, effect }) => effect === "write" && name !== tool && teamOf(design).holdersOf(name).length > 0,
  );
  const others = stores
    .filter(({ name }) => !hazard.derived || isChannel(name))
    .flatMap(({ name }) => flowsOn(name, `Stops ${id}: this could store ${from} for a later request.`));
  yield { controls: [], optional: [...own, ...others] };
  // Even if the value can be stored for later, this shuts the direct way.
  if (!hazard.derived) yield { controls: [], optional: own, narrows: true };
}

/** Whether plans go on to writes with something from this tool that is not private. */
function isEverydayLookUp(brief: Brief, reader: string): boolean {
  const { environment } = brief;
  const secrets = labelled(environment, toolNamed(environment, reader), "private");
  const isPlain = (source: string) => {
    const field = parseField(environment, source);
    return field?.tool === reader && !secrets.some((path) => covers(path, field.path));
  };
  const writes = environment.tools.filter(({ effect }) => effect === "write");
  const uses = writes.flatMap((tool) => [...parametersOf(tool).keys()].flatMap((arg) => usesOf(brief, tool.name, arg)));
  return uses.some(({ sources }) => !sources.includes(REQUEST) && sources.some(isPlain));
}
