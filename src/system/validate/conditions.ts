import type { Conditions } from "../../schema/structured/conditions.js";
import { hostOf, isHostEntry } from "../../schema/structured/hosts.js";
import { prefixOf } from "../../schema/structured/shell.js";
import { SQL_VERBS } from "../../schema/structured/sql.js";
import type { Tool } from "../environment.js";
import { mustBeAmong, type Problem } from "../files/problems.js";
import { rolesOf } from "../roles.js";

/** Entries that could never match, and so would refuse every call or stop none. */
export function* conditionProblems(conditions: Conditions, tool: Tool, arg: string): Generator<Problem> {
  const { under, notPaths, beneath, commands, statements } = conditions;
  function* each(
    key: "under" | "notPaths" | "hosts" | "domains" | "commands",
    fault: (entry: string) => [string, string] | false,
  ) {
    for (const [index, entry] of (conditions[key] ?? []).entries()) {
      const [cause, hint] = fault(entry) || [];
      if (cause && hint) yield { path: [key, index], cause: `"${entry}" ${cause}.`, hint };
    }
  }
  yield* each(
    "under",
    (entry) => /^[~$]|\*/.test(entry) && ["is no plain folder", "Write it out in full, with no ~, variable or star."],
  );
  yield* each(
    "notPaths",
    (entry) =>
      /^[!$]/.test(entry) && ["is no glob that notPaths takes", "List only what to refuse, with no ! or variable."],
  );
  for (const key of ["hosts", "domains"] as const)
    yield* each(
      key,
      (entry) =>
        !isHostEntry(entry) && [
          "is no host",
          `Give the name alone, such as ${hostOf(entry) ?? "example.com or *.example.com"}.`,
        ],
    );
  yield* each(
    "commands",
    (entry) =>
      (!prefixOf(entry) || entry.endsWith(":*")) && [
        "is not the start of one command",
        'Give plain words, such as "git status". Any words may follow them, so no star is needed.',
      ],
  );
  for (const [index, verb] of (statements ?? []).entries())
    yield* mustBeAmong(["statements", index], "SQL verb", verb.toLowerCase(), SQL_VERBS);
  if (beneath !== undefined && !notPaths)
    yield { path: ["beneath"], cause: "`beneath` does nothing alone.", hint: "Add notPaths, or remove it." };
  if ((under ?? notPaths) && !commands && rolesOf(tool).get(arg) === "command") {
    const hint = "Add `commands`: the conditions on paths then hold of each command's operands.";
    yield { path: [under ? "under" : "notPaths"], cause: `${tool.name}.${arg} is a command, and no path.`, hint };
  }
}
