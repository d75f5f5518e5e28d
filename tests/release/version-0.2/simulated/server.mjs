import { createInterface } from "node:readline";

const tools = ["read_file", "start_again"].map((name) => ({ name, inputSchema: { type: "object" } }));
createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const text = JSON.stringify({ text: process.env.GREETING, at: `t${process.hrtime.bigint()}` });
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "files", version: "1" } },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
