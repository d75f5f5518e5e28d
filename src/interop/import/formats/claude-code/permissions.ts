import type { DeclaredHazard } from "../../../../hazards/kinds/all.js";
import type { Control } from "../../../../policy/kinds/all.js";
import { isHostEntry } from "../../../../schema/structured/hosts.js";
import { prefixOf } from "../../../../schema/structured/shell.js";
import { unique } from "../../../../support/collections.js";
import { type Json, type JsonObject, objectOf } from "../../../../support/json.js";
import { freeName, listOf, shorten } from "../../../../support/text.js";
import { type Design, membersOf } from "../../../../system/design.js";
import type { Tool } from "../../../../system/environment.js";
import { argsWithRole } from "../../../../system/roles.js";
import { textsOf } from "../../loose.js";
import { scopeOf, startsAgents, toolOf } from "./rules.js";

/** The tools that a rule on a path binds. */
const BOUND_BY: Record<string, string[]> = {
  Read: ["Read", "Grep"],
  Edit: ["Edit", "Write", "MultiEdit", "NotebookEdit"],
};

type Permitted = { design: Design; hazards: DeclaredHazard[]; notes: string[] };

/**
 * The design with the settings' permission rules as controls, as far as a control can say the same. What the rules allow
 * stands in for logs: with tasks, the designer takes the commands and hosts from those.
 */
export function withPermissions(design: Design, tools: readonly Tool[], hasTasks: boolean): Permitted {
  const settings = objectOf(objectOf((design as Record<string, unknown>)["x-claude-code"] as Json).settings);
  const permissions = objectOf(settings.permissions);
  const user = freeName(membersOf(design), "user");
  const asking = { otherwise: { ask: [user] } };
  const read = new Set<string>();
  const reason = "From Claude Code's settings.";

  const restricting = (list: "deny" | "ask") =>
    tools.flatMap((tool): Control[] => {
      const rules = textsOf(permissions[list]);
      if (rules.includes(tool.name)) {
        read.add(tool.name);
        return [
          list === "deny"
            ? { kind: "limit", tool: tool.name, calls: 0, reason }
            : { kind: "approval", tool: tool.name, by: [user], reason },
        ];
      }
      const onPaths = rules.filter(
        (rule) => BOUND_BY[toolOf(rule)]?.includes(tool.name) && /^[^!$]/.test(globOf(rule)),
      );
      for (const rule of onPaths) read.add(rule);
      const notPaths = unique(onPaths.map(globOf));
      return argsWithRole(tool, "path").flatMap((arg): Control[] =>
        notPaths.length > 0
          ? [{ kind: "argument", tool: tool.name, arg, notPaths, ...(list === "ask" && asking), reason }]
          : [],
      );
    });
  const lists =
    hasTasks || permissions.defaultMode === "bypassPermissions"
      ? []
      : tools.flatMap((tool) => allowedOf(permissions, tool));
  const controls = [
    ...restricting("deny"),
    ...restricting("ask"),
    ...lists.map((one): Control => ({ kind: "argument", ...one, ...asking, reason })),
  ];

  const left = ["deny", "ask"]
    .flatMap((list) => textsOf(permissions[list]))
    .filter((rule) => !read.has(rule) && !startsAgents(rule));
  const isAsked = controls.some((control) => control.kind === "approval" || "otherwise" in control);
  return {
    design: { ...design, controls, reviewers: isAsked ? [{ name: user, instructions: "", human: true }] : [] },
    hazards: lists.map((one) => ({ id: `outside:${one.tool}.${one.arg}`, kind: "outside", ...one, holdout: false })),
    notes:
      left.length > 0
        ? [
            `No control says the same as ${shorten(listOf(left), 200)}. An export keeps such rules, and no verdict counts on them.`,
          ]
        : [],
  };
}

/** Two slashes start at the root. One starts at the project, which a glob cannot name, so it matches at any depth. */
function globOf(rule: string): string {
  return (scopeOf(rule) ?? "").trim().replace(/^\//, "");
}

/** Claude Code asks about whatever its rules do not allow. A rule with no star allows one line, which is no prefix. */
function allowedOf(
  permissions: JsonObject,
  { name }: Tool,
): { tool: string; arg: string; commands?: string[]; hosts?: string[] }[] {
  const scopes = textsOf(permissions.allow)
    .filter((rule) => toolOf(rule) === name)
    .map((rule) => scopeOf(rule) ?? "*");
  const listed = (form: RegExp, isUsable: (entry: string) => unknown) =>
    unique(scopes.flatMap((scope) => form.exec(scope)?.[1] ?? []).filter(isUsable));
  const [commands, hosts] = [listed(/^([^*]+)[: ]\*$/, prefixOf), listed(/^domain:(.+)$/, isHostEntry)];
  if (scopes.includes("*")) return [];
  if (name === "Bash" && commands.length > 0) return [{ tool: name, arg: "command", commands }];
  return name === "WebFetch" && hosts.length > 0 ? [{ tool: name, arg: "url", hosts }] : [];
}
