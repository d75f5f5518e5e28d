import { isObject, type Json } from "../../../../support/json.js";
import { textsOf } from "../../loose.js";

/** A rule is an entry of a tool list or of `permissions`: `Read`, `Bash(git status:*)`, `mcp__docs__*`, `Agent(a, b)`. */

/** Commas and spaces part the rules of a list, except inside brackets. */
export function rulesIn(list: Json | undefined): string[] {
  // A map is another product's way to list tools, where whatever it leaves out is granted.
  const items = isObject(list) ? ["all"] : textsOf(list);
  // YAML cuts `[Agent(a, b)]` at the comma.
  const whole = items.join(", ");
  return (whole.split("(").length === whole.split(")").length ? [whole] : items)
    .flatMap((text) => text.replace(/\ball tools\b/i, "all").match(/(?:\([^)]*(?:\)|$)|[^,\s])+/g) ?? [])
    .map((rule) => rule.replace(/^["'[-]+|["'\]]+$/g, ""))
    .filter((rule) => toolOf(rule) !== "");
}

export const toolOf = (rule: string) => rule.replace(/\(.*$/s, "");

/** What stands in its brackets, if it has any. */
export const scopeOf = (rule: string) => /\((.*?)\)?$/s.exec(rule)?.[1];

/** The server of which it names every tool. */
export const wholeServerOf = (rule: string) => /^mcp__((?:(?!__)[^*(])+)(?:__\*)?$/.exec(rule)?.[1];

/** Only the star grants everything in Claude Code 2.1. The others are meant to. */
export const isEverything = (rule: string) => /^(\*|all|inherit)$/i.test(rule);

export const startsAgents = (rule: string) => /^(Agent|Task)$/.test(toolOf(rule));

/** How a server's or a tool's name is spelt inside `mcp__SERVER__TOOL`. */
export const asMcpPart = (name: string) => name.replace(/[^\w-]/g, "_");
