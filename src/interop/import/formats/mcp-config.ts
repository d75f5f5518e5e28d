import { isObject, type Json, type JsonObject, objectOf } from "../../../support/json.js";
import { fileByFile } from "../found.js";
import { isTrue, objectsWithin, textOf, textsOf, wordOf } from "../loose.js";

/** Only the names are read: the rest of an entry is a program to run, and its secrets. */
export const mcpConfig = fileByFile(({ path, value }) => {
  const root = objectOf(value);
  const wrapped = objectsWithin(root).flatMap((part) => Object.entries(objectOf(part.mcpServers ?? part.mcp_servers)));
  const elsewhere = [root.servers, objectOf(root.mcp).servers, root["mcp.servers"], root.context_servers, root.mcp];
  const bare = Object.values(root).every(isServer) || /mcp/i.test(path) ? [root] : [];
  const loose = [...elsewhere, ...bare].flatMap((map) => Object.entries(objectOf(map)));
  const entries = [...wrapped, ...loose.filter(([, entry]) => isServer(entry))];
  if (entries.length === 0) return [];
  const disabled = entries.filter(([, entry]) => isTrue(objectOf(entry).disabled));
  const notes = disabled.map(([name]) => `${name} is disabled, but one click enables it, so it is kept.`);
  return [{ format: "MCP server config", file: path, servers: entries.map(([name]) => name), notes }];
});

function isServer(entry: Json): boolean {
  if (!isObject(entry) || !/^$|stdio|http|sse|ws|local|remote/.test(wordOf(entry.type))) return false;
  return Boolean(entry.command ?? textOf(entry.url ?? entry.serverUrl ?? entry.httpUrl));
}

/** A name for a server that has none: its host, package or program. Any other part may be a secret. */
export function serverName(settings: JsonObject): string {
  const parts = objectsWithin(settings);
  const url = parts.map((part) => textOf(part.url ?? part.server_url)).find(Boolean);
  if (url) return URL.canParse(url) ? new URL(url).hostname || "mcp-server" : "mcp-server";
  const { command, args } = parts.find((part) => textOf(part.command)) ?? {};
  const words = [...(textOf(command)?.split(/\s+/) ?? []), ...textsOf(args)];
  const isOptionValue = (index: number) => /^-(?!y$|m$|-yes$|-rm$|i$)/.test(words[index - 1] ?? "");
  const named = words.find((word, index) => index > 0 && PACKAGE.test(word) && !isOptionValue(index));
  const program = words[0]?.split(/[\\/]/).at(-1) ?? "";
  return (LAUNCHER.test(program) && named) || (/^[\w.-]+$/.test(program) ? program : "mcp-server");
}

const LAUNCHER = /^(npx|uvx?|bunx|pipx|pnpm|node|python3?|docker|cmd)(\.\w+)?$/i;
const PACKAGE = /^(?=.*(mcp|server))@?\w[\w./-]*(@[\w.]+)?$/;
