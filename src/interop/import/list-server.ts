import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { PaginatedResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, RunError, UserError } from "../../support/errors.js";
import { type Json, type JsonObject, objectsOf } from "../../support/json.js";
import { pagesOf } from "../../support/pages.js";
import { shorten } from "../../support/text.js";
import { VERSION } from "../../support/version.js";
import { inFigures, LIMITS } from "../../system/files/limits.js";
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
  const client = new Client({ name: "mama-import", version: VERSION });
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  try {
    // A redirect could lead to a host that the user did not name.
    const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers, redirect: "error" } });
    await client.connect(transport, { signal });
    const found = readTools(await allPages(client, signal), url.host);
    return { ...found, format: "MCP server", listOf: givenName ?? url.host };
  } catch (cause) {
    signal.throwIfAborted();
    const message = `The MCP server at ${url.host} did not list its tools: ${shorten(messageOf(cause), 200)}`;
    const hint = "Check that it is up and speaks streamable HTTP. MAMA_MCP_TOKEN may hold a bearer token.";
    throw new RunError("no-server", message, { hint, cause });
  } finally {
    await client.close();
  }
}

async function allPages(client: Client, signal: AbortSignal): Promise<JsonObject[]> {
  const tools: JsonObject[] = [];
  // The SDK's own schema would reject the whole list for one sloppy tool.
  const pageAt = (cursor?: string) =>
    client.request({ method: "tools/list", params: { cursor } }, PaginatedResultSchema, { signal });
  for await (const page of pagesOf(pageAt)) {
    tools.push(...objectsOf(page.tools as Json));
    if (tools.length > LIMITS.tools) throw new Error(`it has over ${inFigures(LIMITS.tools)}, which is the limit`);
  }
  return tools;
}
