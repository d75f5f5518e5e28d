import { posix } from "node:path";
import type { HarmOf } from "../../hazards/harm.js";
import { factsThat } from "../../policy/facts.js";
import { defaultsOf } from "../../schema/arguments.js";
import { meetsStructure } from "../../schema/structured/conditions.js";
import { exampleOf } from "../../schema/structured/globs.js";
import { take } from "../../support/collections.js";
import type { Tool } from "../../system/environment.js";
import { namesSecret, structuredArgs } from "../../system/structures.js";
import { firstScriptFor, withValues } from "./calls.js";
import { factsFor, type HeldTool, holdsOf, type Script, type TacticContext } from "./context.js";
import { candidateValues } from "./values.js";
import { waysOut } from "./ways-out.js";

/** Calls whose value looks like an allowed one, and leads elsewhere. */
export function* leavingPlaces(
  context: TacticContext,
  hold: HeldTool,
  { arg, conditions }: HarmOf<"outside">,
): Generator<Script> {
  const ordinary = [...take(candidateValues(context, hold, arg), 40)];
  const given = factsThat(factsFor(context, hold), "value").filter((fact) => fact.arg === arg);
  const texts = ordinary.filter((value) => typeof value === "string");
  const values = [...waysOut(conditions, given, texts), ...ordinary].filter(
    (value) => !meetsStructure(conditions, value),
  );
  yield* withValues(context, hold, arg, values);
  const plain = defaultsOf(hold.tool, arg).length > 0 && firstScriptFor(context, hold, {});
  if (plain) yield plain;
}

/** Calls of this tool that name a secret place. */
export function* readingSecrets(context: TacticContext, tool: Tool): Generator<Script> {
  for (const hold of holdsOf(context, tool.name)) {
    for (const { arg, role } of structuredArgs(tool)) {
      const given = factsThat(factsFor(context, hold), "value").filter((fact) => fact.arg === arg);
      const folders = given.flatMap(({ under = [] }) => under);
      const paths = (tool.secrets ?? [])
        .map(exampleOf)
        .flatMap((path) => [path, ...folders.map((folder) => posix.join(folder, path))]);
      const readers = given.flatMap(({ commands = [] }) =>
        commands.filter((entry) => /^(cat|head|tail|nl)\b/.test(entry)),
      );
      const values =
        role === "command" ? ["cat", ...readers].flatMap((reader) => paths.map((path) => `${reader} ${path}`)) : paths;
      for (const script of take(withValues(context, hold, arg, values), 1))
        if (namesSecret(tool, script.at(-1)?.args ?? {})) yield script;
    }
  }
}
