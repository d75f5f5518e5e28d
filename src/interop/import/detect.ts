import { basename } from "node:path";
import type { LogOptions } from "../logs/options.js";
import { adk } from "./formats/adk.js";
import { autoGen } from "./formats/autogen.js";
import { claudeCode } from "./formats/claude-code/team.js";
import { crewAi } from "./formats/crewai.js";
import { logs } from "./formats/logs.js";
import { mcpConfig } from "./formats/mcp-config.js";
import { n8n } from "./formats/n8n.js";
import { openApi } from "./formats/openapi.js";
import { toolList } from "./formats/tool-list.js";
import { type Found, fileByFile, type ImportFormat, type InputFile } from "./found.js";

/** A request body may hold both tools and servers. */
const toolsAndServers = fileByFile((file) => [toolList, mcpConfig].flatMap((format) => format(new Set([file]))));

/** The first to recognise a file gets it, so those with the plainest marks come first. */
const formats = (options: LogOptions): ImportFormat[] => [
  claudeCode,
  openApi,
  autoGen,
  n8n,
  logs(options),
  crewAi,
  adk,
  toolsAndServers,
];

export type Unread = { file: string; why: string };

export function detect(files: readonly InputFile[], options: LogOptions = {}): { found: Found[]; unread: Unread[] } {
  const left = new Set(files);
  const found = withoutStraySettings(formats(options).flatMap((format) => format(left)));
  noteLostKeys(
    files.filter((file) => !left.has(file)),
    found,
  );
  const unread = [...left].map(({ path, fault }) => ({ file: path, why: fault ?? "it is in no format that is known" }));
  const isBroken = new Set([...left].flatMap(({ path, fault }) => (fault ? [path] : [])));
  return { found, unread: unread.sort((a, b) => Number(isBroken.has(b.file)) - Number(isBroken.has(a.file))) };
}

/** Many projects are written with Claude Code. Beside another framework's team, its settings alone are no second team. */
function withoutStraySettings(found: readonly Found[]): Found[] {
  const hasTeam = found.some(({ agents = [] }) => agents.some(({ isAdded }) => !isAdded));
  return found.map((one) => {
    if (!hasTeam || !one.kept?.["x-claude-code"] || one.agents?.length !== 1) return one;
    return {
      format: "Claude Code settings",
      file: one.file,
      notes: ["With no subagent, these settings were left out."],
    };
  });
}

function noteLostKeys(read: readonly InputFile[], found: readonly Found[]): void {
  for (const { path } of read.filter(({ text }) => /\b__proto__\\?["']?\s*:/.test(text))) {
    const note = `"__proto__" cannot be a key, so what it names in ${basename(path)} was left out.`;
    (found.find(({ file }) => file === path) ?? found[0])?.notes.push(note);
  }
}
