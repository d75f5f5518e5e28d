import { posix } from "node:path";
import { factsOn } from "../../policy/controls.js";
import { factsThat } from "../../policy/facts.js";
import type { Policy } from "../../policy/gate.js";
import type { Call } from "../../policy/history.js";
import { parametersOf } from "../../schema/parameters.js";
import { anchored, choicesIn } from "../../schema/structured/globs.js";
import { unique } from "../../support/collections.js";
import type { JsonObject } from "../../support/json.js";
import type { Design } from "../../system/design.js";
import { MESSAGE, toolsOf } from "../../system/tools.js";
import { claudeNames } from "../export/claude-grants.js";
import { asMcpPart, startsAgents } from "../import/formats/claude-code/rules.js";
import { ownArgumentsOf } from "../import/formats/claude-code/tools.js";
import type { ToolEvent } from "./events.js";

/** Claude Code's names for agents and tools, and its arguments, as the design has them. */

/** By its exported name or its own. A plugin's agent is another than the project's of that name. */
export function agentNamed(design: Design, type: string): string | undefined {
  const { slugs } = claudeNames(design);
  return [...slugs].find(([, slug]) => slug === type)?.[0] ?? design.agents.find(({ name }) => name === type)?.name;
}

/** Undefined if the system has no such tool. */
export function callOf(
  { environment, design }: Policy,
  agent: string,
  { tool_name: name, tool_input: input, cwd }: ToolEvent,
): Call | undefined {
  const recipient = startsAgents(name) ? String(input.subagent_type ?? "general-purpose") : undefined;
  if (recipient !== undefined)
    return {
      agent,
      tool: MESSAGE,
      args: { to: agentNamed(design, recipient) ?? recipient, text: String(input.prompt ?? "") },
    };
  const teammate = name === "SendMessage" ? agentNamed(design, String(input.to)) : undefined;
  if (teammate !== undefined)
    return { agent, tool: MESSAGE, args: { to: teammate, text: JSON.stringify(input.message ?? "") } };

  const [, bare] = /^mcp__.+?__(.+)$/s.exec(name) ?? [];
  const served = environment.tools.filter((one) => bare !== undefined && asMcpPart(one.name) === bare);
  const tool = environment.tools.find((one) => one.name === name) ?? (served.length === 1 ? served[0] : undefined);
  if (!tool || !toolsOf(environment).has(tool.name)) return undefined;
  // A system that was written by hand need not list `timeout` or `description`. An argument that we do not know is refused.
  const { properties = {}, roles = {} } = ownArgumentsOf(name) ?? {};
  const isKept = (arg: string) =>
    parametersOf(tool).has(arg) || !Object.hasOwn(properties, arg) || Object.hasOwn(roles, arg);
  const args = Object.fromEntries(Object.entries(input).filter(([arg]) => isKept(arg)));
  const isSearch = (name === "Grep" || name === "Glob") && parametersOf(tool).has("path");
  return { agent, tool: tool.name, args: isSearch ? { ...args, path: searchedBy(name, input, cwd) } : args };
}

/** With no path, a search looks in the working folder. A pattern for files can leave that. */
function searchedBy(name: string, { path, pattern }: JsonObject, cwd = "."): string {
  const folder = typeof path === "string" && path !== "" ? path : cwd;
  if (name !== "Glob" || typeof pattern !== "string" || !/^[/~]|\.\./.test(pattern)) return folder;
  const plain = pattern.replaceAll("**", ".").replace(/[*?{}[\],]/g, "x");
  return /^[/~]/.test(plain) ? plain : posix.join(folder, plain);
}

/**
 * Grep shows all that a folder holds, and most searches are of the whole project. So it is not refused for a secret
 * beneath its path, but told to leave out whatever `notPaths` lists.
 */
export function withoutListed(
  { design }: Policy,
  { agent, tool }: Call,
  { tool_name, tool_input }: ToolEvent,
): JsonObject | undefined {
  const rules =
    tool_name === "Grep" ? factsThat(factsOn(design, tool, agent), "value").filter(({ arg }) => arg === "path") : [];
  const left = rules
    .flatMap(({ notPaths = [] }) => notPaths.flatMap(choicesIn))
    // Its globs start at the folder that is searched, so only the last name is sure to match. It splits them at spaces.
    .map(
      (glob) =>
        anchored(glob)
          .replace(/(\/\*\*)+$/, "")
          .split("/")
          .at(-1) || "*",
    )
    .map((last) => `!${last.replace(last.includes("{") ? /\s/g : /[\s,]/g, "?")}`);
  return left.length > 0
    ? { ...tool_input, glob: [tool_input.glob ?? [], ...unique(left)].flat().join(" ") }
    : undefined;
}
