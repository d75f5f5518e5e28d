import { type Json, leavesOf } from "../support/json.js";
import { type Control, ofKind } from "../system/design.js";
import type { Tool } from "../system/environment.js";
import { type Field, overlap, parseField, pathOf, REQUEST, sourceName } from "../system/fields.js";
import { labelled } from "../system/labels.js";
import { type Shape, shapeOf } from "../system/parameters.js";
import { tableOf, tableWrittenBy, toolNamed } from "../system/tools.js";
import type { Lane, Setting } from "./access.js";
import { assuming, because, both, forAll, forSome, type Proof, type Reason } from "./reasons.js";
import { inletsOf } from "./writers.js";

/** Which values are harmless, for one hazard. Each answer is a proof, so that it can carry an assumption. */
export type Concern = {
  listed(value: Json): Proof;
  request(): Proof;
  /** Asked only about what a trusted field holds to begin with. */
  field(field: Field): Proof;
  pattern?(pattern: string): Proof;
  shape?(shape: Shape): Proof;
};

/**
 * Shows that an argument can carry harmless values only, on these lanes. It follows the data: a field is a harmless
 * source only if everything that can write it is itself bound, in whatever order the calls come.
 */
export function proveBound(setting: Setting, concern: Concern, tool: Tool, arg: string, lanes: readonly Lane[]): Proof {
  const { environment } = setting.brief;
  // Fields may vouch for each other in a circle: nothing new can enter a circle of bound writers. So each field is
  // taken as clean until shown otherwise, and when one is, the attempt that relied on it starts again.
  const tainted = new Set<string>();
  let assumedClean = new Set<string>();

  function isBound(tool: Tool, arg: string, lanes: readonly Lane[]): Proof {
    const shape = shapeOf(tool, arg);
    const bySchema =
      concern.shape?.(shape) ??
      (shape.choices &&
        both(forAll(shape.choices, concern.listed), () => [{ text: `${tool.name}.${arg} is one of a fixed list` }]));
    return lanes.length === 0
      ? []
      : (bySchema ?? forAll(lanes, ({ controls }) => forSome(controls, (control) => binds(control, arg))));
  }

  function binds(control: Control, arg: string): Proof {
    const sources = (names: readonly string[]) => forAll(names, isCleanSource);
    if (control.kind === "row") {
      const field = control.match && Object.hasOwn(control.match, arg) ? control.match[arg] : undefined;
      return field === undefined
        ? undefined
        : both(isClean({ tool: control.from, path: pathOf(field) }), () => [because(control)]);
    }
    if (control.kind !== "argument" || control.arg !== arg) return undefined;
    const { oneOf, pattern, from } = control;
    const proof =
      (from && sources(from)) ??
      (oneOf && forAll(oneOf, concern.listed)) ??
      (pattern === undefined ? undefined : concern.pattern?.(pattern));
    return proof && [because(control), ...proof];
  }

  function isCleanSource(source: string): Proof {
    if (source === REQUEST) return concern.request();
    const field = parseField(environment, source);
    return field && isClean(field);
  }

  function isClean(field: Field): Proof {
    const name = sourceName(field);
    if (tainted.has(name)) return undefined;
    if (assumedClean.has(name)) return [];
    assumedClean.add(name);
    const proof = proveClean(field);
    if (!proof) tainted.add(name);
    return proof;
  }

  function proveClean(field: Field): Proof {
    const reader = toolNamed(environment, field.tool);
    const { lanes, reviewed, reasons } = setting.accessTo(field.tool);
    if (lanes.length + reviewed.length === 0) return reasons;
    if (tableWrittenBy(reader) !== undefined) return undefined;
    if (labelled(environment, reader, "untrusted").some((label) => overlap(label, field.path))) return undefined;
    const opaque: Reason[] =
      tableOf(reader) === undefined
        ? [assuming(`${sourceName(field)} does not repeat what ${field.tool} is asked`)]
        : [];
    return both(concern.field(field), () =>
      both([LABELS, ...opaque], () =>
        forAll(inletsOf(environment, field), ({ tool, arg }) => {
          const access = setting.accessTo(tool.name);
          return both(isBound(tool, arg, access.lanes), () => access.reasons);
        }),
      ),
    );
  }

  for (;;) {
    const known = tainted.size;
    assumedClean = new Set();
    const proof = isBound(tool, arg, lanes);
    if (!proof || tainted.size === known) return proof;
  }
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
