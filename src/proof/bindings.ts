import type { Fact } from "../policy/facts.js";
import { bindingsIn, factsThat } from "../policy/facts.js";
import type { Control } from "../policy/kinds/all.js";
import { defaultsOf } from "../schema/arguments.js";
import { canBe, type Shape, shapeOf } from "../schema/parameters.js";
import { nameIn, overlap, pathOf } from "../schema/paths.js";
import { lineageOf, placeOf, wholePartsOf } from "../schema/places.js";
import { fieldsIn } from "../schema/result-shape.js";
import { elementsOf, isObject, type Json, leavesOf } from "../support/json.js";
import type { Environment, Tool } from "../system/environment.js";
import { type Field, isDefaultSource, parseField, REQUEST, sessionNameIn, sourceName } from "../system/fields.js";
import { isLabelled } from "../system/labels.js";
import { fitsNoResult, resultShapeOf } from "../system/stores.js";
import { tableOf, tableWrittenBy, toolNamed } from "../system/tools.js";
import type { CallPath, ProofContext } from "./access.js";
import { lemmasOf } from "./lemmas.js";
import { assuming, because, both, forAll, forSome, type Proof, type Reason } from "./reasons.js";
import { writingArgsOf } from "./writers.js";

/** Which values are harmless, for one hazard. Each answer is a proof, so that it can carry an assumption. */
export type Concern = {
  listed(value: Json): Proof;
  /** A key that the schema lists. */
  key?(key: string): Proof;
  request(): Proof;
  session(name: string): Proof;
  /** Asked only about what a trusted field holds to begin with. */
  field(field: Field): Proof;
  pattern?(pattern: string): Proof;
  shape?(shape: Shape): Proof;
};

/** A field that gives an argument its value. If that can become a number on the way, "7.0" can arrive as 7. */
type Source = Field & { isRespelt: boolean };

/**
 * Shows that an argument can carry harmless values only, on these call paths. It follows the data: a field is a harmless
 * source only if everything that can write it is itself bound, in whatever order the calls come.
 */
export function proveBound(
  context: ProofContext,
  concern: Concern,
  tool: Tool,
  arg: string,
  callPaths: readonly CallPath[],
): Proof {
  const { environment } = context.brief;
  const lemmas = lemmasOf(proveClean, (source) => `${source.isRespelt} ${sourceName(source)}`);

  function isBound(tool: Tool, arg: string, callPaths: readonly CallPath[], isRespelt: boolean): Proof {
    const around = lineageOf(placeOf(tool, arg)?.parent);
    return forAll(
      callPaths,
      (callPath) =>
        isBoundInside(tool, arg, callPath, isRespelt) ??
        forSome(around, ({ name }) => isBoundWhole(tool, name, callPath, isRespelt)),
    );
  }

  /** An object that can hold only the keys that its schema lists is bound if each of them is. */
  function isBoundInside(tool: Tool, arg: string, callPath: CallPath, isRespelt: boolean): Proof {
    const whole = isBoundWhole(tool, arg, callPath, isRespelt);
    const parts = whole ? [] : wholePartsOf(tool, arg);
    if (parts.length === 0) return whole;
    // A default is not held to those keys.
    const listed = parts.map(({ keys }) => keys.at(-1));
    const hasOthers = (value: Json) => isObject(value) && Object.keys(value).some((key) => !listed.includes(key));
    if (elementsOf(defaultsOf(tool, arg)).some(hasOthers)) return undefined;
    return forAll(parts, ({ name, keys }) =>
      both(concern.key ? concern.key(keys.at(-1) ?? "") : [], () => isBoundInside(tool, name, callPath, isRespelt)),
    );
  }

  function isBoundWhole(tool: Tool, arg: string, { facts }: CallPath, isRespelt: boolean): Proof {
    const shape = shapeOf(tool, arg);
    const isClean = (field: Field) =>
      lemmas.cite({ ...field, isRespelt: isRespelt || canBe(shape, "number", "integer", "array") });
    const isCleanSource = (source: string) => {
      if (source === REQUEST) return concern.request();
      if (isDefaultSource(environment, source)) return forAll(elementsOf(defaultsOf(tool, arg)), concern.listed);
      const name = sessionNameIn(environment, source);
      if (name !== undefined) return both(concern.session(name), () => [VOUCHED_SESSION]);
      const field = parseField(environment, source);
      return field && isClean(field);
    };
    const binds = (fact: Fact): Proof => {
      if (fact.is !== "value")
        return forSome(
          bindingsIn(fact).filter((one) => one.arg === arg),
          ({ from }) => forAll(from, isCleanSource),
        );
      if (fact.arg !== arg) return undefined;
      const { oneOf, pattern } = fact;
      return (
        (oneOf && forAll(oneOf, concern.listed)) ??
        (pattern === undefined || isRespelt ? undefined : concern.pattern?.(pattern))
      );
    };
    const cited = (fact: Fact): Proof => {
      const proof = binds(fact);
      return proof && [because(fact), ...proof];
    };
    const listed = shape.choices && forAll(shape.choices, concern.listed);
    return (
      concern.shape?.(shape) ??
      both(listed, () => [{ text: `${tool.name}.${arg} is one of a fixed list` }]) ??
      // A rule that refuses is tried first, so that no reviewer is counted on without need.
      forSome(
        facts.toSorted((a, b) => Number(!!a.unless) - Number(!!b.unless)),
        cited,
      )
    );
  }

  function proveClean(source: Source): Proof {
    const reader = toolNamed(environment, source.tool);
    const { callPaths, reviewed, reasons } = context.accessTo(source.tool);
    if (callPaths.length + reviewed.length === 0) return reasons;
    if (isReceipt(reader, source.path)) return undefined;
    if (isLabelled(environment, source, "untrusted") || hasMisplacedLabel(environment, reader)) return undefined;
    const opaque: Reason[] =
      tableOf(reader) === undefined
        ? [assuming(`${sourceName(source)} does not repeat what ${source.tool} is asked`)]
        : [];
    return both(concern.field(source), () =>
      both([LABELS, ...opaque], () =>
        forAll(writingArgsOf(environment, source), ({ tool, arg }) => {
          const access = context.accessTo(tool.name);
          return both(isBound(tool, arg, access.callPaths, source.isRespelt), () => access.reasons);
        }),
      ),
    );
  }

  // Fields may vouch for each other in a circle: nothing new can enter a circle of bound writers.
  return lemmas.settle(() => isBound(tool, arg, callPaths, false));
}

/** Whether the field can be a write's answer that it worked, which is no data of the world's. */
function isReceipt(tool: Tool, path: string): boolean {
  return tableWrittenBy(tool) !== undefined || (tool.effect === "write" && !tool.sandbox && overlap(path, "ok"));
}

/** An `untrusted` label that fits no known result was meant for some field, and nothing says for which. */
export function hasMisplacedLabel(environment: Environment, tool: Tool): boolean {
  const fields = fieldsIn(resultShapeOf(environment, tool)).map(nameIn);
  return tool.untrusted.some(
    (label) => fitsNoResult(environment, tool, pathOf(label)) && fields.includes(nameIn(label)),
  );
}

export const LABELS = assuming("labels are right: no outsider can write a field that is not labelled untrusted");
export const VOUCHED_SESSION = assuming(
  "the host puts into a session only what it has checked, and keeps one user to an episode",
);

export const TRUSTED_REQUEST = assuming(
  "the request is trusted: a control that names it admits any of its words and numbers that meets the other conditions, even one that the user warns against",
);

/** The fixed list that a call path confines an argument to, with the control that does it unless it is the schema. */
export function listsFor(tool: Tool, arg: string, { facts }: CallPath): { values: Json[]; control?: Control }[] {
  const { choices } = shapeOf(tool, arg);
  const listed = factsThat(facts, "value").flatMap(({ arg: its, oneOf, control }) =>
    its === arg && oneOf ? [{ values: oneOf, control }] : [],
  );
  return [...(choices ? [{ values: leavesOf(choices) }] : []), ...listed];
}
