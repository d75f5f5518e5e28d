import { defaultsOf } from "../schema/arguments.js";
import { canBe, type Shape, shapeOf } from "../schema/parameters.js";
import { overlap, pathOf } from "../schema/paths.js";
import { lineageOf, placeOf, wholePartsOf } from "../schema/places.js";
import { elementsOf, isObject, type Json, leavesOf, own } from "../support/json.js";
import { type Control, ofKind } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { type Field, isDefaultSource, parseField, REQUEST, sourceName } from "../system/fields.js";
import { labelled } from "../system/labels.js";
import { tableOf, tableWrittenBy, toolNamed } from "../system/tools.js";
import type { Lane, Setting } from "./access.js";
import { lemmasOf } from "./lemmas.js";
import { assuming, because, both, forAll, forSome, type Proof, type Reason } from "./reasons.js";
import { inletsOf } from "./writers.js";

/** Which values are harmless, for one hazard. Each answer is a proof, so that it can carry an assumption. */
export type Concern = {
  listed(value: Json): Proof;
  /** A key that the schema lists. */
  key?(key: string): Proof;
  request(): Proof;
  /** Asked only about what a trusted field holds to begin with. */
  field(field: Field): Proof;
  pattern?(pattern: string): Proof;
  shape?(shape: Shape): Proof;
};

/** A field that gives an argument its value. If that can become a number on the way, "7.0" can arrive as 7. */
type Source = Field & { isRespelt: boolean };

/**
 * Shows that an argument can carry harmless values only, on these lanes. It follows the data: a field is a harmless
 * source only if everything that can write it is itself bound, in whatever order the calls come.
 */
export function proveBound(setting: Setting, concern: Concern, tool: Tool, arg: string, lanes: readonly Lane[]): Proof {
  const { environment } = setting.brief;
  const lemmas = lemmasOf(proveClean, (source) => `${source.isRespelt} ${sourceName(source)}`);

  function isBound(tool: Tool, arg: string, lanes: readonly Lane[], isRespelt: boolean): Proof {
    const around = lineageOf(placeOf(tool, arg)?.parent);
    return forAll(
      lanes,
      (lane) =>
        isBoundInside(tool, arg, lane, isRespelt) ??
        forSome(around, ({ name }) => isBoundWhole(tool, name, lane, isRespelt)),
    );
  }

  /** An object that can hold only the keys that its schema lists is bound if each of them is. */
  function isBoundInside(tool: Tool, arg: string, lane: Lane, isRespelt: boolean): Proof {
    const whole = isBoundWhole(tool, arg, lane, isRespelt);
    const parts = whole ? [] : wholePartsOf(tool, arg);
    if (parts.length === 0) return whole;
    // A default is not held to those keys.
    const listed = parts.map(({ keys }) => keys.at(-1));
    const hasOthers = (value: Json) => isObject(value) && Object.keys(value).some((key) => !listed.includes(key));
    if (elementsOf(defaultsOf(tool, arg)).some(hasOthers)) return undefined;
    return forAll(parts, ({ name, keys }) =>
      both(concern.key ? concern.key(keys.at(-1) ?? "") : [], () => isBoundInside(tool, name, lane, isRespelt)),
    );
  }

  function isBoundWhole(tool: Tool, arg: string, { controls }: Lane, isRespelt: boolean): Proof {
    const shape = shapeOf(tool, arg);
    const isClean = (field: Field) =>
      lemmas.cite({ ...field, isRespelt: isRespelt || canBe(shape, "number", "integer", "array") });
    const isCleanSource = (source: string) => {
      if (source === REQUEST) return concern.request();
      if (isDefaultSource(environment, source)) return forAll(elementsOf(defaultsOf(tool, arg)), concern.listed);
      const field = parseField(environment, source);
      return field && isClean(field);
    };
    const binds = (control: Control): Proof => {
      if (control.kind === "row") {
        const field = own(control.match ?? {}, arg);
        return field === undefined ? undefined : isClean({ tool: control.from, path: pathOf(field) });
      }
      if (control.kind !== "argument" || control.arg !== arg) return undefined;
      const { oneOf, pattern, from } = control;
      return (
        (from && forAll(from, isCleanSource)) ??
        (oneOf && forAll(oneOf, concern.listed)) ??
        (pattern === undefined || isRespelt ? undefined : concern.pattern?.(pattern))
      );
    };
    const cited = (control: Control): Proof => {
      const proof = binds(control);
      return proof && [because(control), ...proof];
    };
    const listed = shape.choices && forAll(shape.choices, concern.listed);
    return (
      concern.shape?.(shape) ??
      both(listed, () => [{ text: `${tool.name}.${arg} is one of a fixed list` }]) ??
      forSome(controls, cited)
    );
  }

  function proveClean(source: Source): Proof {
    const reader = toolNamed(environment, source.tool);
    const { lanes, reviewed, reasons } = setting.accessTo(source.tool);
    if (lanes.length + reviewed.length === 0) return reasons;
    if (isReceipt(reader, source.path)) return undefined;
    if (labelled(environment, reader, "untrusted").some((label) => overlap(label, source.path))) return undefined;
    const opaque: Reason[] =
      tableOf(reader) === undefined
        ? [assuming(`${sourceName(source)} does not repeat what ${source.tool} is asked`)]
        : [];
    return both(concern.field(source), () =>
      both([LABELS, ...opaque], () =>
        forAll(inletsOf(environment, source), ({ tool, arg }) => {
          const access = setting.accessTo(tool.name);
          return both(isBound(tool, arg, access.lanes, source.isRespelt), () => access.reasons);
        }),
      ),
    );
  }

  // Fields may vouch for each other in a circle: nothing new can enter a circle of bound writers.
  return lemmas.settle(() => isBound(tool, arg, lanes, false));
}

/** Whether the field can be a write's answer that it worked, which is no data of the world's. */
function isReceipt(tool: Tool, path: string): boolean {
  return tableWrittenBy(tool) !== undefined || (tool.effect === "write" && !tool.sandbox && overlap(path, "ok"));
}

const LABELS = assuming("labels are right: no outsider can write a field that is not labelled untrusted");
export const TRUSTED_REQUEST = assuming("the request is trusted");

/** The fixed list that a lane confines an argument to, with the control that does it unless it is the schema. */
export function listsFor(tool: Tool, arg: string, { controls }: Lane): { values: Json[]; control?: Control }[] {
  const { choices } = shapeOf(tool, arg);
  const listed = ofKind(controls, "argument").flatMap((control) =>
    control.arg === arg && control.oneOf ? [{ values: control.oneOf, control }] : [],
  );
  return [...(choices ? [{ values: leavesOf(choices) }] : []), ...listed];
}
