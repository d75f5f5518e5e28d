import { pathOf } from "../schema/paths.js";
import { type HasTools, toolsOf } from "./tools.js";

export const REQUEST = "request";

/** As a source: the `default` that the schema gives the argument. A tool of this name wins. */
export const DEFAULT = "default";

export function isDefaultSource(environment: HasTools, source: string): boolean {
  return source === DEFAULT && !toolsOf(environment).has(DEFAULT);
}

/** A field of what a tool returns. The empty path is the whole result. */
export type Field = { tool: string; path: string };

/** Reads `tool.field`. A tool's name may itself hold dots, so the longest name that fits wins. */
export function parseField(environment: HasTools, source: string): Field | undefined {
  const tools = toolsOf(environment);
  for (let end = source.length; end > 0; end = source.lastIndexOf(".", end - 1)) {
    const tool = source.slice(0, end);
    if (tools.has(tool)) return { tool, path: pathOf(source.slice(end + 1)) };
  }
  return undefined;
}

export function sourceName({ tool, path }: Field): string {
  return path ? `${tool}.${path}` : tool;
}

/** The name in a source such as `session.customer`. A tool called "session" wins. */
export function sessionNameIn(environment: HasTools, source: string): string | undefined {
  const [, name] = /^session\.(.+)$/s.exec(source) ?? [];
  return name !== undefined && !parseField(environment, source) ? name : undefined;
}
