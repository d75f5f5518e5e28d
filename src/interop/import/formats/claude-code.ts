import { basename, extname } from "node:path";
import { elementsOf, isObject, type Json, type JsonObject } from "../../../support/json.js";
import { freeName } from "../../../support/text.js";
import { type Edge, edgesBetween, type Format, type FoundAgent, type InputFile, refuseOver } from "../found.js";
import { textOf, textsOf } from "../loose.js";
import { parseLoosely } from "../parse-loosely.js";

const BUILT_IN = ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "WebFetch", "WebSearch"];
const KEY =
  /^(name|description|tools|disallowedTools|allowedTools|allowed-tools|model|permissionMode|mcpServers|hooks|skills|memory|maxTurns|background|isolation|effort|color)\s*:(.*)$/;
const DELEGATES = /^(Agent|Task)(\(|$)/;
const WHOLE_SERVER = /^mcp__((?:(?!__).)+)(?:__.*\*)?$/;

type Subagent = { agent: FoundAgent; talksToOthers: boolean; notes: string[] };

export const claudeCode: Format = (unread) => {
  const read = [...unread].flatMap((file) => {
    const subagent = readSubagent(file);
    return subagent ? [{ ...subagent, file }] : [];
  });
  if (!read[0]) return [];
  refuseOver("agents", read.length);
  const names: string[] = [];
  for (const { agent, file, notes } of read) {
    unread.delete(file);
    const name = freeName(names, agent.name, "_");
    if (name !== agent.name) notes.push(`its name is taken, so it is called ${name}.`);
    agent.name = name;
    names.push(name);
  }
  const hub: FoundAgent = {
    name: freeName(names, "main", "_"),
    description: "The main conversation, which is in no file.",
    tools: [],
    inheritsAllTools: true,
    isAdded: true,
  };
  const talkers = read.filter(({ talksToOthers }) => talksToOthers).map(({ agent }) => agent.name);
  const edges: Edge[] = [
    ...edgesBetween([hub.name], names),
    ...edgesBetween(names, [hub.name]),
    ...edgesBetween(talkers, names),
  ];
  const notes = [
    `${hub.name} was added for the main conversation, which holds every tool. Permission rules were not read.`,
    ...read.flatMap(({ file, notes }) => notes.map((note) => `${basename(file.path)}: ${note}`)),
  ];
  const agents = [hub, ...read.map(({ agent }) => agent)];
  const file = read.length === 1 ? read[0].file.path : `${read[0].file.path} and ${read.length - 1} more`;
  return [
    { format: "Claude Code subagents", file, agents, edges, impliedTools: BUILT_IN.map((name) => ({ name })), notes },
  ];
};

function readSubagent({ path, text }: InputFile): Subagent | undefined {
  const [, head, body] = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)([\s\S]*)/.exec(text) ?? [];
  if (head === undefined || !/\.md$/i.test(path) || /^(SKILL|README)\.md$/i.test(basename(path))) return undefined;
  const { value } = parseLoosely(head, "front-matter.yaml");
  const fields = isObject(value) ? value : scanLines(head);
  const isInAgents = /(^|[\\/])(sub)?agents[\\/]/.test(path);
  const isElsewhere = /(^|[\\/])(commands|skills|output-styles|rules)[\\/]/.test(path) && !isInAgents;
  const hasName = textOf(fields.name) !== undefined;
  const clues = [hasName, fields.description, fields.tools, isInAgents].filter(Boolean);
  if (isElsewhere || clues.length < 2) return undefined;

  const entries = entriesOf(fields.tools);
  const isWildcard = (entry: string) => /^(\*|all( tools)?|inherit|mcp__\*.*)$/i.test(entry);
  const inheritsAllTools = !isObject(value) || entries.length === 0 || entries.some(isWildcard);
  const named = entries.filter((entry) => !isWildcard(entry) && !DELEGATES.test(entry));
  // `Bash(git:*)` narrows a permission prompt, and the agent still holds the whole tool.
  const tools = named.filter((entry) => !WHOLE_SERVER.test(entry)).map((entry) => entry.replace(/\s*\(.*$/s, ""));
  const ownServers = elementsOf(fields.mcpServers).flatMap((one) => (isObject(one) ? Object.keys(one) : textsOf(one)));
  const denied = isObject(value) ? entriesOf(fields.disallowedTools) : [];
  const notes = [
    !isObject(value) && "its front matter is not valid YAML. Claude Code may then give it every tool, so it has them.",
    !hasName && "it has no name, so it takes the file's.",
    Array.isArray(fields.tools) && entries.length === 0 && "an empty list of tools may be read as all of them.",
    (fields.allowedTools ?? fields["allowed-tools"]) && "Claude Code ignores allowed-tools in a subagent. Use tools.",
    named.some((entry) => entry.includes("(")) && "what stands in brackets after a tool is not taken as a limit.",
    fields.hooks && "its hooks run commands, which count neither as tools nor as controls.",
    fields.permissionMode === "bypassPermissions" && "it skips permission prompts.",
  ];
  const withMemory = fields.memory ? [...tools, "Read", "Write", "Edit"] : tools;
  return {
    agent: {
      name: textOf(fields.name) ?? basename(path, extname(path)),
      description: textOf(fields.description),
      instructions: body?.trim(),
      tools: withMemory.filter((name) => name !== "" && !denied.includes(name)).map((name) => ({ name })),
      servers: [...named.flatMap((entry) => WHOLE_SERVER.exec(entry)?.[1] ?? []), ...ownServers],
      inheritsAllTools,
      denied,
    },
    // The list in `Agent(a, b)` binds only an agent that runs as the main conversation.
    talksToOthers: inheritsAllTools || entries.some((entry) => DELEGATES.test(entry) || entry === "SendMessage"),
    notes: notes.filter((note) => typeof note === "string").filter(Boolean),
  };
}

/** Front matter that is no YAML: each known key takes the text up to the next one. */
function scanLines(head: string): JsonObject {
  const fields: Record<string, string> = {};
  let key = "";
  for (const line of head.split("\n")) {
    const [, name, rest = ""] = KEY.exec(line) ?? [];
    if (name && !(name in fields)) {
      key = name;
      fields[key] = rest.trim().replace(/^[>|][+-]?$/, "");
    } else if (key === "description" || /^(\s|-)/.test(line)) fields[key] += `\n${line.trim()}`;
  }
  // The lines of a server may hold secrets, and the agent inherits every server anyway.
  const { mcpServers: _servers, ...plain } = fields;
  const unquoted = Object.entries(plain).map(([name, text]) => [name, text.replace(/^(["'])(.*)\1$/s, "$2")]);
  return Object.fromEntries(unquoted);
}

function entriesOf(value: Json | undefined): string[] {
  const texts = isObject(value) ? ["*"] : textsOf(value);
  return texts
    .flatMap((text) => text.match(/(?:\([^)]*\)|[^,\n])+/g) ?? [])
    .map((entry) => entry.replace(/^[\s"'[-]+|[\s"'\]]+$/g, ""))
    .flatMap((entry) =>
      /^(?:(?:[A-Z]|mcp__)[\w*-]*(?: +|$)){2,}$/.test(entry) && !/^all /i.test(entry) ? entry.split(/ +/) : entry,
    )
    .filter(Boolean);
}
