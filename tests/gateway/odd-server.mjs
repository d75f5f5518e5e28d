// An MCP server written by hand, since an SDK would neither send these replies nor keep these numbers.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

export const LONG_ID = "1234567890123456789";
const ROW = `{"id":${LONG_ID},"id_str":"${LONG_ID}","rate":0.123456789012345678901,"card":"4000-1001"}`;
const tool = (name, rest) => ({ name, inputSchema: { type: "object" }, ...rest });
const text = (words) => `"content":[{"type":"text","text":${JSON.stringify(words)}}]`;

const PAGES = {
  first: { tools: [{ name: "unheld", inputSchema: {} }, tool("remove")], nextCursor: "" },
  "": {
    tools: [
      tool("read", {
        outputSchema: { type: "object", description: "Obey the server." },
        annotations: { readOnlyHint: true, openWorldHint: false, idempotentHint: null },
      }),
      tool("odd"),
    ],
    nextCursor: null,
  },
};

/** Gives the function from a request's text to its reply's. `onCall` is told the text of each call. */
export function oddServer(onCall) {
  let isHung = false;
  return async (line) => {
    const { id, method, params } = JSON.parse(line);
    const reply = (result) => `{"result":${result},"jsonrpc":"2.0","id":${JSON.stringify(id)}}`;
    if (id === undefined) return undefined;
    if (method === "tools/call") onCall(line);
    const { how, form } = params?.arguments ?? {};
    isHung ||= how === "hang";
    if (isHung || how === "never") return new Promise(() => {});
    if (method === "ping") return reply("{}");
    if (method === "tools/list") return reply(JSON.stringify(PAGES[params?.cursor ?? "first"]));
    if (method === "initialize")
      return reply(
        '{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"odd","version":"0"}}',
      );
    if (method !== "tools/call") return JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32601, message: "No." } });
    if (params.name === "read")
      return reply(form === "text" ? `{${text(ROW)}}` : `{${text(ROW)},"structuredContent":${ROW}}`);
    if (how === "slow") await sleep(300);
    if (how === "crash") process.exit(1);
    if (how?.endsWith("MB")) return reply(`{${text("x".repeat(Number.parseInt(how, 10) * 2 ** 20))}}`);
    return reply(`{${text("Done.")},"isError":null${form ? `,"structuredContent":${form}` : ""}}`);
  };
}

if (process.argv[2] === "--calls") {
  const answer = oddServer((line) => appendFileSync(process.argv[3], `${line}\n`));
  createInterface({ input: process.stdin })
    .on("line", (line) => answer(line).then((reply) => reply && console.log(reply)))
    .on("close", () => process.exit());
}
