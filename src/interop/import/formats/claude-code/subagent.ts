import { basename, extname } from "node:path";
import { elementsOf, isObject } from "../../../../support/json.js";
import { listOf } from "../../../../support/text.js";
import type { FoundAgent, InputFile } from "../../found.js";
import { textOf, textsOf } from "../../loose.js";
import { type FrontMatter, frontMatterOf } from "./front-matter.js";
import { isEverything, rulesIn, scopeOf, startsAgents, toolOf, wholeServerOf } from "./rules.js";

export type Subagent = { agent: FoundAgent; talksToOthers: boolean; notes: string[] };

/** `memory` grants these, whatever the list says. */
export const MEMORY_TOOLS = ["Read", "Write", "Edit"];

export function readSubagent({ path, text }: InputFile): Subagent | undefined {
  const front = /\.md$/i.test(path) ? frontMatterOf(text) : undefined;
  if (!front || !isSubagent(path, front)) return undefined;
  const { name, description, tools, mcpServers, ...keys } = front.fields;
  const rules = rulesIn(tools);
  const listsTools = tools !== undefined && !rules.includes("*");
  const inheritsAllTools = !listsTools || !front.isValid || rules.some(isEverything);
  const servers = rules.flatMap((rule) => wholeServerOf(rule) ?? []);
  const named = rules.filter((rule) => !isEverything(rule) && !startsAgents(rule) && !wholeServerOf(rule)).map(toolOf);
  const held = [...named.filter((tool) => !tool.includes("*")), ...(keys.memory ? MEMORY_TOOLS : [])];
  const ownServers = elementsOf(mcpServers).flatMap((one) => (isObject(one) ? Object.keys(one) : textsOf(one)));
  // With brackets or without, a rule here takes the whole tool away.
  const denied = front.isValid && !isObject(keys.disallowedTools) ? rulesIn(keys.disallowedTools).map(toolOf) : [];
  const mayStart = (inheritsAllTools || rules.some(startsAgents)) && !denied.some(startsAgents);
  const mayMessage = (inheritsAllTools || rules.includes("SendMessage")) && !denied.includes("SendMessage");
  const lost = [...front.unread, ...(mcpServers ? ["mcpServers"] : [])];
  return {
    agent: {
      name: textOf(name) ?? basename(path, extname(path)),
      description: textOf(description),
      instructions: front.body,
      tools: held.filter((tool) => !denied.includes(tool)).map((tool) => ({ name: tool })),
      servers: [...servers, ...ownServers],
      namesServersExactly: true,
      inheritsAllTools,
      denied,
      kept: {
        "x-claude-code": {
          ...(listsTools && { tools: rules }),
          ...(listsTools && inheritsAllTools && { onlyListed: true }),
          ...(Object.keys(keys).length > 0 && { keys }),
          ...(lost.length > 0 && { lost }),
        },
      },
    },
    // The list in `Agent(a, b)` binds only an agent that runs as the main conversation.
    talksToOthers: mayStart || mayMessage,
    notes: notesOn(front, rules),
  };
}

function isSubagent(path: string, { fields }: FrontMatter): boolean {
  const isInAgents = /(^|[\\/])(sub)?agents[\\/]/.test(path);
  const isElsewhere = /(^|[\\/])(commands|skills|output-styles|rules)[\\/]/.test(path) && !isInAgents;
  const clues = [textOf(fields.name), fields.description, fields.tools, isInAgents].filter(Boolean);
  return !isElsewhere && clues.length >= 2 && !/^(SKILL|README)\.md$/i.test(basename(path));
}

function notesOn({ fields, isValid, isCutShort }: FrontMatter, rules: readonly string[]): string[] {
  const globs = rules.filter((rule) => toolOf(rule).includes("*") && !isEverything(rule) && !wholeServerOf(rule));
  return [
    !isValid && "its front matter is not valid YAML. Claude Code may then give it every tool, so it has them.",
    isCutShort && "Claude Code ends its front matter at the --- inside a line, and ignores the keys after that.",
    !textOf(fields.name) && "it has no name, so it takes the file's.",
    fields.tools !== undefined &&
      rules.length === 0 &&
      "its list of tools is empty. Claude Code 2.1 gives it none, but an older one may give it all.",
    Boolean(fields.allowedTools ?? fields["allowed-tools"]) &&
      "Claude Code ignores allowed-tools in a subagent. Use tools.",
    globs.length > 0 && `Claude Code grants nothing for ${listOf(globs)}: only mcp__SERVER__* may hold a star.`,
    rules.some((rule) => !startsAgents(rule) && scopeOf(rule) !== undefined) &&
      "what stands in brackets after a tool is kept for an export, but is not taken as a limit.",
    Boolean(fields.hooks) && "its hooks run commands, which count neither as tools nor as controls.",
    fields.permissionMode === "bypassPermissions" && "it skips permission prompts.",
  ].filter((note) => note !== false);
}
