import { once } from "node:events";
import { createServer } from "node:http";
import { PassThrough } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { expect, onTestFinished, test } from "vitest";
import { relay } from "../../src/gateway/relay.js";
import { BOUND, FRAUD, HONEST, ORDER, writeDesk } from "./desk.js";
import { gatewayFor } from "./harness.js";
import { newestServer } from "./newest-server.mjs";

const NEWEST = "2026-07-28";

async function serverOver(way) {
  const args = ["tests/gateway/newest-server.mjs", JSON.stringify(ORDER)];
  if (way === "stdio") return { config: { name: "shop", kind: "stdio", command: process.execPath, args, env: {} } };
  const http = createServer(toNodeHandler(createMcpHandler(() => newestServer(ORDER), { legacy: "reject" })));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  return {
    config: { name: "shop", kind: "http", url: new URL(`http://127.0.0.1:${http.address().port}`), headers: {} },
  };
}

async function agentOver(way, mode, url, token) {
  const client = new Client({ name: "test", version: "0" }, { versionNegotiation: { mode } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const [input, output] = [new PassThrough(), new PassThrough()];
  if (way === "stdio") void relay(url, token, input, output);
  await client.connect(
    way === "stdio"
      ? new StdioServerTransport(output, input)
      : new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }),
  );
  onTestFinished(() => client.close().then(() => void input.end()));
  return client;
}

test.each(["http", "stdio"])(
  `over %s, agents of each revision reach a server that speaks only ${NEWEST}`,
  async (way) => {
    const gateway = await gatewayFor(writeDesk([BOUND]), [await serverOver(way)]);
    for (const mode of [{ pin: NEWEST }, "legacy"]) {
      const { tokens } = await gateway.open();
      const [triage, billing] = await Promise.all(
        [tokens.triage, tokens.billing].map((token) => agentOver(way, mode, gateway.url, token)),
      );
      expect(triage.getNegotiatedProtocolVersion()).toBe(mode.pin ?? "2025-11-25");
      await triage.listTools();
      const { structuredContent } = await triage.callTool({ name: "get_order", arguments: {} });
      expect(structuredContent).toEqual(mode.pin ? [ORDER] : { result: [ORDER] });
      const refund = async (args) => (await billing.callTool({ name: "refund", arguments: args })).content[0].text;
      expect([await refund(HONEST), await refund(FRAUD)]).toEqual([
        "Paid.",
        expect.stringMatching(/^Refused by own-account/),
      ]);
    }
  },
);
