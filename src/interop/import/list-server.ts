import { basename } from "node:path";
import { messageOf, RunError, UserError } from "../../support/errors.js";
import { unmarkNumbers } from "../../support/exact-numbers.js";
import { shorten } from "../../support/text.js";
import { LIMITS } from "../../system/files/limits.js";
import { connectTo, type ToolClient } from "../../tools/mcp/client.js";
import { serverName } from "./formats/mcp-config.js";
import { readTools } from "./formats/tool-list.js";
import type { Found } from "./found.js";

/** Lists the tools of the server at `[NAME=]URL`, and calls none. */
export async function listServer(address: string, token: string | undefined, signal: AbortSignal): Promise<Found> {
  const [, givenName, location = ""] = /^(?:([^=:]+)=)?(.*)$/s.exec(address) ?? [];
  if (!/^https?:\/\//i.test(location) || !URL.canParse(location)) {
    const hint = "Write --mcp http://HOST/mcp, or --mcp NAME=http://HOST/mcp. For a stdio server, use --mcp-command.";
    throw new UserError("bad-url", "--mcp needs an http or https URL.", { hint });
  }
  const url = new URL(location);
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const hint = "Check that it is up and speaks streamable HTTP. MAMA_MCP_TOKEN may hold a bearer token.";
  return listTools({ kind: "http", url, headers }, { name: givenName ?? url.host, shown: url.host, hint }, signal);
}

/**
 * Starts `[NAME=]COMMAND`, lists its tools and stops it. No shell is involved, and it inherits only the SDK's short
 * list of harmless variables. Its arguments may be secrets, so they are never shown.
 */
export async function listCommand(line: string, signal: AbortSignal): Promise<Found> {
  const [, givenName, rest = ""] = /^(?:([\w.-]+)=)?(.*)$/s.exec(line.trim()) ?? [];
  const words = rest.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const [command, ...args] = words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  const hint =
    'Give the whole command in quotes, and a variable as --mcp-command "env KEY=VALUE COMMAND". No shell is run.';
  // A name in capitals is meant as a variable, and its value would be taken for the command.
  if (!command || /^[A-Z][A-Z\d_]{3,}$/.test(givenName ?? ""))
    throw new UserError("bad-command", "--mcp-command needs [NAME=]COMMAND.", { hint });
  const name = givenName ?? serverName({ command: basename(command), args });
  return listTools({ kind: "stdio", command, args, env: {} }, { name, shown: name, hint }, signal);
}

type Server = { name: string; shown: string; hint: string };

async function listTools(
  config: Parameters<typeof connectTo>[0],
  { name, shown, hint }: Server,
  signal: AbortSignal,
): Promise<Found> {
  let client: ToolClient | undefined;
  try {
    client = await connectTo(config, { signal });
    const listed = (await client.tools({ signal }, LIMITS.tools)).map(({ _meta }) => _meta?.listed);
    const found = readTools(JSON.parse(unmarkNumbers(JSON.stringify(listed))), shown);
    if (listed.length === 0) throw new Error("it says that it has none");
    return { ...found, format: "MCP server", listOf: name };
  } catch (cause) {
    signal.throwIfAborted();
    const message = `The MCP server at ${shown} did not list its tools: ${shorten(messageOf(cause), 200)}`;
    throw new RunError("no-server", message, { hint, cause });
  } finally {
    await client?.close();
  }
}
