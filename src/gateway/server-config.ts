import { z } from "zod";
import { UserError } from "../support/errors.js";
import { isObject, type Json, leavesOf, own } from "../support/json.js";
import { booleanOf } from "../system/files/parse-shape.js";
import { InputError, type Path } from "../system/files/problems.js";
import { readDocument, type Source } from "../system/files/read-document.js";
import type { ServerAddress } from "../tools/mcp/transports.js";
import { HOST_TOKEN_VARIABLE } from "./tokens.js";

export type ServerConfig = { name: string } & ServerAddress;

type Variables = Readonly<Record<string, string | undefined>>;

const Texts = z.record(z.string(), z.string());

/** Not strict: each client adds keys of its own to these files. */
const Entry = z.object({
  type: z.string().optional(),
  disabled: z.boolean().optional(),
  command: z.string().min(1).optional(),
  args: z.array(z.string()).default([]),
  env: Texts.default({}),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: Texts.default({}),
});

const ROOTS: Path[] = [["mcpServers"], ["servers"], ["mcp", "servers"], []];

/** The servers of an MCP config file, as Claude, Cursor and VS Code write it. Its errors quote no value. */
export function readServerConfig(file: string, variables: Variables): ServerConfig[] {
  const source = readQuietly(file);
  const at = (path: Path) => path.reduce((node, key) => (isObject(node) ? node[key] : undefined), source.value);
  const root = ROOTS.find((path) => at(path) !== undefined) ?? [];
  const entries = at(root);
  const servers = Object.entries(isObject(entries) ? entries : {}).flatMap(
    ([name, entry]) => serverOf(name, asMeant(entry, [...root, name], source), variables) ?? [],
  );
  if (servers.length > 0) return servers;
  throw new UserError("no-servers", `"${file}" names no MCP server.`, {
    hint: 'Write {"mcpServers": {"NAME": {"command": "…", "args": […]}}}, or give a "url" in place of the command.',
  });
}

/** The reader's errors may quote what it could not read, and here that may be a key. */
function readQuietly(file: string): Source {
  try {
    return readDocument(file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const quiet = (cause: string) => cause.replace(/".*"/s, "this text").replace(/: .*/s, ".").replace(/^t/, "T");
    throw new InputError(error.problems.map((problem) => ({ ...problem, cause: quiet(problem.cause) })));
  }
}

/** A program gets text, so the version 1.10 stays as typed. An empty key is absent, and one word is a list of one. */
function asMeant(entry: Json, path: Path, source: Source): unknown {
  const asTyped = (value: Json, at: Path): Json => {
    if (Array.isArray(value)) return value.map((item, index) => asTyped(item, [...at, index]));
    if (!isObject(value))
      return value === null ? null : typeof value === "string" ? value : (source.typedAt(at) ?? null);
    const given = Object.entries(value).filter(([, inner]) => inner !== null);
    return Object.fromEntries(given.map(([key, inner]) => [key, asTyped(inner, [...at, key])]));
  };
  const typed = asTyped(entry, path);
  if (!isObject(typed)) return typed;
  const { type, disabled, args } = typed;
  return {
    ...typed,
    type: typeof type === "string" ? type.trim().toLowerCase() : type,
    disabled: typeof disabled === "string" ? (booleanOf(disabled) ?? disabled) : disabled,
    args: typeof args === "string" && /^[^\s,]+$/.test(args) ? [args] : args,
  };
}

function serverOf(name: string, entry: unknown, variables: Variables): ServerConfig | undefined {
  const fault = (cause: string, hint: string) =>
    new UserError("bad-server", `The MCP server "${name}" ${cause}.`, { hint });
  const parsed = Entry.safeParse(entry);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw fault(`has a malformed ${issue?.path.join(".") || "entry"}`, `${issue?.message}.`);
  }
  const { type, disabled, command, args, env, cwd, url, headers } = parsed.data;
  if (disabled) return undefined;

  const expand = (text: string) =>
    text.replace(/\$\{(?:env:)?([^}]*?)(?::-([^}]*))?\}/g, (_whole, variable: string, fallback?: string) => {
      // Windows reads variable names in any letter case.
      if (variable.toUpperCase() === HOST_TOKEN_VARIABLE) {
        throw fault(`asks for ${HOST_TOKEN_VARIABLE}`, "That token is the host's. Give the server one of its own.");
      }
      const found = own(variables, variable) || (fallback ?? own(variables, variable));
      if (found === undefined) throw fault(`needs the variable ${variable}`, "Set it in the gateway's environment.");
      return found;
    });
  const expandAll = (texts: Record<string, string>) =>
    Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, expand(text)]));

  if (type === "sse" || type === "ws") throw fault(`uses ${type}`, "Give its streamable HTTP address, or a command.");
  if (command !== undefined && url === undefined) {
    const start = { command: expand(command), args: args.map(expand), env: expandAll(env), cwd: cwd && expand(cwd) };
    // Node's own complaint would quote the value.
    if (
      leavesOf({ ...start, cwd: start.cwd ?? null })
        .join()
        .includes("\0")
    )
      throw fault("has a NUL character in its settings", "Remove it.");
    return { name, kind: "stdio", ...start };
  }
  if (url === undefined || command !== undefined) throw fault("needs either a command or a url", "Give one of them.");
  const address = URL.canParse(expand(url)) ? new URL(expand(url)) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
    throw fault("has an unusable url", "Start it with http:// or https://, and put credentials in headers.");
  }
  const sent = expandAll(headers);
  // Node's own complaint would quote the value.
  if (Object.values(sent).some((text) => /[\r\n\0]/.test(text.trim()))) {
    throw fault("has a header with a line break in it", "Check the variables that its headers use.");
  }
  return { name, kind: "http", url: address, headers: sent };
}
