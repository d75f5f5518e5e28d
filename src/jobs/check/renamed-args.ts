import type { Control, ControlOf } from "../../policy/kinds/all.js";
import { canBe, parametersOf, shapeOf } from "../../schema/parameters.js";
import { pathOf } from "../../schema/paths.js";
import { endsOf, isWithin, placeOf } from "../../schema/places.js";
import type { Role, Tool } from "../../system/environment.js";
import { sourceName } from "../../system/fields.js";
import { rolesOf } from "../../system/roles.js";

/**
 * An old control, for a tool that may since have lost an argument. That may only have been renamed, and to drop the
 * control would hide the loss of what it blocked. So it binds every argument that could be the same one.
 * `siblings` are all the old controls on the tool. A control that lost nothing comes back itself.
 */
export function withRenamedArgs(control: Control, tool: Tool, siblings: readonly Control[]): Control[] {
  const isGone = (arg: string) => placeOf(tool, arg) === undefined;
  if (!argsOf(control).some(isGone)) return [control];
  const named = siblings.flatMap(argsOf);
  const heirsOf = (gone: string, isAmount: boolean) =>
    argsLike(tool, isAmount ? "amount" : roleByName(tool, gone)).filter(
      (arg) => !named.some((other) => isWithin(tool, arg, other)),
    );
  const { id: _id, ...old } = control;
  switch (old.kind) {
    case "argument":
      return heirsOf(old.arg, (old.min ?? old.max) !== undefined).map((arg) => ({ ...old, arg }));
    case "limit": {
      const ofCalls = old.calls === undefined ? [] : [{ ...old, arg: undefined, total: undefined }];
      return [...ofCalls, ...heirsOf(old.arg ?? "", true).map((arg) => ({ ...old, arg }))];
    }
    case "approval": {
      const [arg, ...others] = heirsOf(old.when?.arg ?? "", true);
      // A tool has one approval. Where it is unclear which amount it watched, it is taken to have seen every call.
      return [
        { ...old, when: old.when && arg !== undefined && others.length === 0 ? { ...old.when, arg } : undefined },
      ];
    }
    case "row": {
      const { agent, from } = old;
      const bound = Object.entries(old.match ?? {}).flatMap(([gone, field]) => {
        const source = sourceName({ tool: from, path: pathOf(field) });
        return (isGone(gone) ? heirsOf(gone, false) : []).map(
          (arg): Control => ({ kind: "argument", tool: tool.name, agent, arg, from: [source] }),
        );
      });
      return [restOfRow(old, isGone), ...bound];
    }
    default:
      return "arg" in old ? heirsOf(old.arg, false).map((arg) => ({ ...old, arg })) : [control];
  }
}

function argsOf(control: Control): string[] {
  if (control.kind === "row") return Object.keys({ ...control.match, ...control.atMost });
  const arg = control.kind === "approval" ? control.when?.arg : "arg" in control ? control.arg : undefined;
  return arg === undefined ? [] : [arg];
}

function roleByName(tool: Tool, arg: string): Role | undefined {
  const name = arg.split(".").at(-1) ?? arg;
  return rolesOf({ ...tool, roles: undefined, parameters: { properties: { [name]: {} } } }).get(name);
}

/** The arguments that are not known to have another role. */
function argsLike(tool: Tool, role: Role | undefined): string[] {
  return [...parametersOf(tool).keys()]
    .flatMap((arg) => endsOf(tool, arg))
    .filter((arg) => role === undefined || (rolesOf(tool).get(arg) ?? role) === role)
    .filter((arg) => role !== "amount" || canBe(shapeOf(tool, arg), "number", "integer", "string"));
}

/** With no condition left, a row control still asks for a row. */
function restOfRow(row: ControlOf<"row">, isGone: (arg: string) => boolean): Control {
  const kept = (map: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(map).filter(([arg]) => !isGone(arg)));
  const [match, atMost] = [kept(row.match), kept(row.atMost)];
  return Object.keys({ ...match, ...atMost, ...row.where }).length > 0
    ? { ...row, match, atMost }
    : { kind: "order", tool: row.tool, agent: row.agent, after: row.from };
}
