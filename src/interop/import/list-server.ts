import { messageOf, RunError, UserError } from "../../support/errors.js";
import { unmarkNumbers } from "../../support/exact-numbers.js";
import { shorten } from "../../support/text.js";
import { LIMITS } from "../../system/files/limits.js";
import { connectTo, type ToolClient } from "../../tools/mcp/client.js";
import { readTools } from "./formats/tool-list.js";
import type { Found } from "./found.js";

/** Lists the tools of the server at `[NAME=]URL`, and calls none. */
export async function listServer(address: string, token: string | undefined, signal: AbortSignal): Promise<Found> {
  const [, givenName, location = ""] = /^(?:([^=:]+)=)?(.*)$/s.exec(address) ?? [];
  if (!/^https?:\/\//i.test(location) || !URL.canParse(location)) {
    const hint = "Write --mcp http://HOST/mcp, or --mcp NAME=http://HOST/mcp. For a stdio server, save its tool list.";
    throw new UserError("bad-url", "--mcp needs an http or https URL.", { hint });
  }
  const url = new URL(location);
  let client: ToolClient | undefined;
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  try {
    client = await connectTo({ kind: "http", url, headers }, { signal });
    const listed = (await client.tools({ signal }, LIMITS.tools)).map(({ _meta }) => _meta?.listed);
    const found = readTools(JSON.parse(unmarkNumbers(JSON.stringify(listed))), url.host);
    return { ...found, format: "MCP server", listOf: givenName ?? url.host };
  } catch (cause) {
    signal.throwIfAborted();
    const message = `The MCP server at ${url.host} did not list its tools: ${shorten(messageOf(cause), 200)}`;
    const hint = "Check that it is up and speaks streamable HTTP. MAMA_MCP_TOKEN may hold a bearer token.";
    throw new RunError("no-server", message, { hint, cause });
  } finally {
    await client?.close();
  }
}
