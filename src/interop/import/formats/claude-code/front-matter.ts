import { isObject, type JsonObject } from "../../../../support/json.js";
import { parseLoosely } from "../../parse-loosely.js";

export type FrontMatter = {
  fields: JsonObject;
  body: string;
  /** Whether it is YAML as it stands. If not, `fields` is what it seems to mean. */
  isValid: boolean;
  /** It ends at dashes inside a line, so what was meant for its rest is in the body. */
  isCutShort: boolean;
  /** Keys that it has, but whose values could not be read. */
  unread: string[];
};

const KEY =
  /^(name|description|tools|disallowedTools|allowedTools|allowed-tools|model|permissionMode|mcpServers|hooks|skills|memory|maxTurns|background|isolation|effort|color)\s*:.*$/;

/** As in Claude Code 2.1, it ends at the first three dashes, wherever they stand. */
export function frontMatterOf(text: string): FrontMatter | undefined {
  const [, head, body = ""] = /^\s*---[ \t]*\n([\s\S]*?)---([\s\S]*)/.exec(text) ?? [];
  if (head === undefined) return undefined;
  const value = yamlOf(head);
  const { fields, unread } = isObject(value) ? { fields: value, unread: [] } : keyByKey(head);
  return { fields, unread, body: body.trim(), isValid: isObject(value), isCutShort: /[^\n]$/.test(head) };
}

const yamlOf = (text: string) => parseLoosely(text, "front-matter.yaml").value;

/** Each known key takes the text up to the next one, as YAML if that part is, and else as text. */
function keyByKey(head: string): Pick<FrontMatter, "fields" | "unread"> {
  const parts = new Map<string, string[]>();
  let key = "";
  for (const line of head.split("\n")) {
    const name = KEY.exec(line)?.[1];
    if (name && !parts.has(name)) {
      key = name;
      parts.set(key, [line]);
    } else if (key === "description" || /^(\s|-)/.test(line)) parts.get(key)?.push(line);
  }
  const fields: JsonObject = {};
  const unread: string[] = [];
  for (const [name, lines] of parts) {
    const value = yamlOf(lines.join("\n"));
    if (isObject(value) && Object.keys(value).length === 1) Object.assign(fields, value);
    else if (name === "hooks" || name === "mcpServers") unread.push(name);
    else fields[name] = asText(lines);
  }
  return { fields, unread };
}

function asText(lines: readonly string[]): string {
  const text = lines.map((line) => line.trim()).join("\n");
  return text
    .replace(/^[^:]*:[ \t]*([>|][+-]?\n)?/, "")
    .trim()
    .replace(/^(["'])(.*)\1$/s, "$2");
}
