import { factsThat } from "../policy/facts.js";
import { defaultsOf } from "../schema/arguments.js";
import { placeOf } from "../schema/places.js";
import { type Conditions, meetsStructure } from "../schema/structured/conditions.js";
import { impliedBy } from "../schema/structured/implication.js";
import { programOf } from "../schema/structured/programs.js";
import { prefixOf } from "../schema/structured/shell.js";
import { listOf } from "../support/text.js";
import type { Environment, Tool } from "../system/environment.js";
import { wordsIn } from "../system/roles.js";
import { descends, secretPlaces, structuredArgs, takes } from "../system/structures.js";
import type { CallPath } from "./access.js";
import { listsFor } from "./bindings.js";
import { assuming, because, both, forAll, forSome, type Proof, type Reason } from "./reasons.js";

/** Shows that every value of the argument meets the conditions. A `pattern`, or a source, says nothing of where one leads. */
export function proveInside(tool: Tool, arg: string, conditions: Conditions, callPaths: readonly CallPath[]): Proof {
  return forAll(callPaths, (callPath) => {
    const facts = factsThat(callPath.facts, "value")
      .filter((fact) => fact.arg === arg)
      // A rule that refuses is tried first, so that no reviewer is counted on without need.
      .toSorted((a, b) => Number(!!a.unless) - Number(!!b.unless));
    const evidence = impliedBy(conditions, facts);
    if (evidence) return [...evidence.map(because), ...takenForGranted(tool, arg, conditions, evidence)];
    return forSome(listsFor(tool, arg, callPath), ({ values, control }) =>
      values.every((value) => meetsStructure(conditions, value))
        ? [
            control ? because({ control }) : { text: `${tool.name}.${arg} is one of a fixed list` },
            ...takenForGranted(tool, arg, conditions, []),
          ]
        : undefined,
    );
  });
}

function takenForGranted(tool: Tool, arg: string, wanted: Conditions, given: readonly Conditions[]): Reason[] {
  const onPaths = wanted.under ?? wanted.notPaths;
  const start = given.find(({ under }) => under)?.under?.[0];
  const isOptional = placeOf(tool, arg)?.required === false && defaultsOf(tool, arg).length === 0;
  return [
    onPaths &&
      "no link leads elsewhere: the guard follows links only where it shares the tools' disk, and only as they are at the call",
    onPaths && start !== undefined && `the tools take a relative path from ${start}`,
    onPaths && isOptional && `with ${arg} left out, ${tool.name} works in a folder that is allowed`,
    wanted.notPaths &&
      !wanted.commands &&
      !given.some(({ beneath }) => beneath) &&
      "a path stands for itself, and not for what a folder holds beneath it",
    wanted.beneath && "the guard shares the tools' disk, without which it cannot see what a folder holds",
    wanted.hosts &&
      "a listed host sends no request on to another, by a redirect or by its address, and keeps what it is sent from outsiders",
    wanted.commands && "the shell reads a line as bash does, with no alias or function under a listed name",
    wanted.commands && aboutPrograms(given.find(({ commands }) => commands)?.commands ?? wanted.commands),
    (wanted.statements ?? wanted.tables) &&
      "the database is SQLite, PostgreSQL or MySQL, and no function, view or trigger reaches further than the statement says: give it an account with no more rights",
  ].flatMap((text) => (typeof text === "string" ? assuming(text) : []));
}

function aboutPrograms(commands: readonly string[]): string {
  const running = commands.filter((entry) => (programOf(prefixOf(entry) ?? [])?.does ?? "project") === "project");
  const what =
    running.length > 0
      ? `${listOf(running.slice(0, 4))} can run the project's code, which is any command at all for whoever can write the project`
      : "a listed command's options and operands may reach further";
  return `only the line's text is judged: ${what}. Run the shell in an operating-system sandbox`;
}

/** The tools that can show what a secret place holds, or move it to where another tool can. */
export function secretHandlers({ tools }: Environment): Tool[] {
  const onlyReplaces = ({ name }: Tool) => /\b(write|create|mkdir|delete|remove)\b/.test(wordsIn(name).join(" "));
  return tools.filter(
    (tool) =>
      tool.secrets !== undefined ||
      takes(tool, "command") ||
      (takes(tool, "path") && tool.effect === "write" && !onlyReplaces(tool)),
  );
}

/** Shows that no call on these call paths names a secret place. What a shell's programs do beyond that is for `withShells`. */
export function proveOffSecrets(environment: Environment, tool: Tool, callPaths: readonly CallPath[]): Proof {
  const notPaths = secretPlaces(environment);
  const args = structuredArgs(tool).filter(({ role }) => role === "path" || role === "command");
  if (args.length === 0 && callPaths.length > 0) return undefined;
  const offIn = (callPath: CallPath) =>
    forAll(args, ({ arg, role }) => {
      if (role === "path")
        return proveInside(tool, arg, { notPaths, ...(descends(tool, arg) && { beneath: true }) }, [callPath]);
      return forSome(
        factsThat(callPath.facts, "value"),
        ({ commands }) => commands && proveInside(tool, arg, { commands, notPaths, beneath: true }, [callPath]),
      );
    });
  return both(forAll(callPaths, offIn), () => [
    assuming(
      "secrets lie only in the places that `secrets` lists, and not in a repository's history or a shell's variables",
    ),
  ]);
}
