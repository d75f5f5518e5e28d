import { basename } from "node:path";
import { objectOf } from "../../../../support/json.js";
import { freeName } from "../../../../support/text.js";
import { edgesBetween, type FoundAgent, type FoundEdge, type ImportFormat, refuseOver } from "../../found.js";
import { isSettings, settingsIn } from "./settings.js";
import { readSubagent } from "./subagent.js";

const BUILT_IN = ["Bash", "Read", "Write", "Edit", "Glob", "Grep", "WebFetch", "WebSearch"];

export const claudeCode: ImportFormat = (unread) => {
  const read = [...unread].flatMap((file) => {
    const subagent = readSubagent(file);
    return subagent ? [{ ...subagent, file }] : [];
  });
  const settings = [...unread].filter(isSettings);
  const files = [...read.map(({ file }) => file), ...settings];
  if (!files[0]) return [];
  refuseOver("agents", read.length);
  for (const file of files) if (!objectOf(file.value).mcpServers) unread.delete(file);
  const names: string[] = [];
  for (const { agent, notes } of read) {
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
    kept: { "x-claude-code": { main: true } },
  };
  const talkers = read.filter(({ talksToOthers }) => talksToOthers).map(({ agent }) => agent.name);
  const edges: FoundEdge[] = [
    ...edgesBetween([hub.name], names),
    ...edgesBetween(names, [hub.name]),
    ...edgesBetween(talkers, names),
  ];
  const notes = [
    `${hub.name} was added for the main conversation, which holds every tool.`,
    settings.length > 0
      ? "The settings are kept for an export. Their permission rules become controls where one says the same, and their hooks do not."
      : "No settings.json was among the files, so an export will lack its rules. To keep them, import all of .claude.",
    ...read.flatMap(({ file, notes }) => notes.map((note) => `${basename(file.path)}: ${note}`)),
  ];
  return [
    {
      format: "Claude Code subagents",
      file: files.length === 1 ? files[0].path : `${files[0].path} and ${files.length - 1} more`,
      agents: [hub, ...read.map(({ agent }) => agent)],
      edges,
      impliedTools: BUILT_IN.map((name) => ({ name })),
      kept: settings.length > 0 ? { "x-claude-code": { settings: settingsIn(settings) } } : undefined,
      notes,
    },
  ];
};
