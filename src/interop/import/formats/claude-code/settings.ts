import { basename, dirname } from "node:path";
import { unique } from "../../../../support/collections.js";
import { canonical, isObject, type Json, type JsonObject, objectOf, own } from "../../../../support/json.js";
import type { InputFile } from "../../found.js";

export function isSettings({ path, value }: InputFile): boolean {
  if (!/^(managed-|mama\.)?settings(\.local)?\.json$/i.test(basename(path)) || !isObject(value)) return false;
  const { allow, ask, deny, defaultMode } = objectOf(value.permissions);
  return basename(dirname(path)) === ".claude" || Boolean(allow ?? ask ?? deny ?? defaultMode ?? value.hooks);
}

/** As Claude Code joins them: lists add up, and of two other values the more local one counts, unless one is managed. */
export function settingsIn(files: readonly InputFile[]): JsonObject {
  const rank = ({ path }: InputFile) => (/^managed/i.test(basename(path)) ? 2 : Number(/\.local\.json$/i.test(path)));
  const ordered = files.toSorted((a, b) => rank(a) - rank(b));
  // Servers are programs to run, with their secrets. The reader of MCP configs takes their names.
  const { mcpServers: _servers, ...settings } = objectOf(ordered.map(({ value }) => value ?? {}).reduce(joined, {}));
  return settings;
}

export function joined(earlier: Json | undefined, later: Json): Json {
  if (Array.isArray(earlier) && Array.isArray(later)) return unique([...earlier, ...later], canonical);
  if (!isObject(earlier) || !isObject(later)) return later;
  const changed = Object.entries(later).map(([key, value]) => [key, joined(own(earlier, key), value)]);
  return { ...earlier, ...Object.fromEntries(changed) };
}
