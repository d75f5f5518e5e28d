import {
  type CallToolResult,
  Client,
  isSpecType,
  type JSONRPCResponse,
  ProtocolError,
  SdkErrorCode,
  type Tool,
  type Transport,
} from "@modelcontextprotocol/client";
import { z } from "zod";
import { isObject, type Json, type JsonObject, objectsOf } from "../../support/json.js";
import { pagesOf } from "../../support/pages.js";
import { VERSION } from "../../support/version.js";
import { commandTransport, httpTransport, type ServerAddress } from "./transports.js";

type Timeouts = { timeout?: number; signal?: AbortSignal };

const Page = z.looseObject({ tools: z.array(z.custom<Tool>()), nextCursor: z.string().optional() });
// Servers of the earlier revisions send a list or null as structured content too, which the SDK would reject.
const AnyResult = z.looseObject({
  content: z.array(z.custom<CallToolResult["content"][number]>(isSpecType.ContentBlock)).catch([]),
  isError: z.boolean().nullish().transform(Boolean),
});

/** An MCP client of any revision. It declares no capabilities, so a server can ask for no sampling or elicitation. */
export class ToolClient extends Client {
  /** Each has the parts that fit the specification, and in `_meta.listed` the tool as its server gave it. */
  async tools(options: Timeouts, most = Infinity): Promise<Tool[]> {
    if (!this.getServerCapabilities()?.tools) return [];
    const tools: Tool[] = [];
    const pageAt = (cursor?: string) => this.request({ method: "tools/list", params: { cursor } }, Page, options);
    for await (const page of pagesOf(pageAt)) {
      for (const tool of page.tools) tools.push(tool);
      if (tools.length > most) throw new Error(`it has over ${most.toLocaleString("en")}, which is the limit`);
    }
    return tools;
  }

  run({ name, inputSchema }: Tool, args: JsonObject, options: Timeouts): Promise<CallToolResult> {
    const params = { name, arguments: args };
    return this.getProtocolEra() === "modern"
      ? this.callTool(params, { ...options, toolDefinition: { name, inputSchema } })
      : this.request({ method: "tools/call", params }, AnyResult, options);
  }

  /** An error is an answer too. */
  isAlive(timeout: number): Promise<boolean> {
    const reply = this.getProtocolEra() === "modern" ? this.discover({ timeout }) : this.ping({ timeout });
    return reply.then(
      () => true,
      (error) => error instanceof ProtocolError,
    );
  }

  /** The SDK would reject a whole list for one sloppy tool, and a result for a null where a key should be absent. */
  protected override _onresponse(response: JSONRPCResponse): void {
    if ("result" in response) {
      const { tools, nextCursor, content } = response.result as JsonObject;
      if (Array.isArray(tools)) {
        response.result.tools = objectsOf(tools).flatMap(tidyTool);
        response.result.nextCursor = typeof nextCursor === "string" ? nextCursor : undefined;
      }
      if (Array.isArray(content)) response.result.content = content.map(withoutNulls).filter(isSpecType.ContentBlock);
    }
    super._onresponse(response);
  }
}

/** Tries the newest revision first over HTTP. An older command may hang or die on that, so it is asked last. */
export function connectTo(config: ServerAddress, options: Timeouts): Promise<ToolClient> {
  return config.kind === "http"
    ? connectOver(() => httpTransport(config.url, config.headers), options, "auto")
    : connectOver(() => commandTransport(config), options);
}

/** `transport` is asked for a second one if the server does not speak the revision that is tried first. */
export function connectOver(
  transport: () => Transport,
  options: Timeouts,
  first: "auto" | "legacy" = "legacy",
): Promise<ToolClient> {
  const second = first === "auto" ? "legacy" : "auto";
  return connectBy(transport(), first, options).catch((error) => {
    if (!(error instanceof ProtocolError) && error.code !== SdkErrorCode.EraNegotiationFailed) throw error;
    return connectBy(transport(), second, options);
  });
}

async function connectBy(transport: Transport, mode: "auto" | "legacy", options: Timeouts): Promise<ToolClient> {
  const client = new ToolClient({ name: "mama", version: VERSION }, { versionNegotiation: { mode } });
  try {
    await client.connect(transport, options);
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

function tidyTool(listed: JsonObject): Tool[] {
  const { name, inputSchema, outputSchema, annotations } = listed;
  if (typeof name !== "string") return [];
  const bare: Tool = { name, inputSchema: { type: "object" }, _meta: { listed } };
  const parts = Object.entries({ inputSchema, outputSchema, annotations: annotations && withoutNulls(annotations) });
  return [
    {
      ...bare,
      ...Object.fromEntries(parts.filter(([key, part]) => part && isSpecType.Tool({ ...bare, [key]: part }))),
    },
  ];
}

function withoutNulls(value: Json): Json {
  if (!isObject(value)) return value;
  const given = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(given.map(([key, inner]) => [key, key === "_meta" ? inner : withoutNulls(inner)]));
}
