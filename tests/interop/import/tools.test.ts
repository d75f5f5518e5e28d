import { expect, test } from "vitest";
import { misfitOf } from "../../../src/schema/fit.js";
import { imported, strings } from "./helpers.js";

test("every dialect of tool array is read, and one agent holds them all", async () => {
  const { tools, servers, design, tool } = await imported({
    "request.json": {
      messages: [{ role: "user", content: "Hi" }],
      tools: [
        { type: "function", function: { name: "chat", parameters: strings("to") } },
        { type: "function", name: "responses", parameters: strings("to") },
        { name: "anthropic", input_schema: strings("to") },
        { type: "bash_20250124", name: "bash" },
        { type: "web_search" },
        { type: "namespace", name: "crm", tools: [{ name: "nested", parameters: strings("to") }] },
        { type: "mcp", server_label: "wiki" },
      ],
    },
  });
  expect(tools).toEqual(["chat", "responses", "anthropic", "bash", "web_search", "nested"]);
  expect(servers).toEqual(["wiki"]);
  expect(design.agents.map((agent) => agent.tools.length)).toEqual([7]);
  expect(tool("web_search").roles).toEqual({ query: "target" });
});

test.each([
  ["no schema", undefined],
  ["a bare object", { type: "object" }],
  ["any arguments", { type: "object", properties: {}, additionalProperties: true }],
  ["a remote reference", { $ref: "https://schemas.example/a.json" }],
  ["a reference to itself", { $ref: "#" }],
  ["no object", { type: "array" }],
])("a tool with %s can still carry something", async (_what, parameters) => {
  const { verdicts } = await imported({ "a.json": [{ type: "function", name: "act", parameters }] });
  expect(await verdicts()).toMatchObject({ "stranger:act.target": "open", "excess:act.amount": "open" });
});

test("only a stated read goes unchecked", async () => {
  const entry = (name, annotations = null) => ({ name, inputSchema: strings("id"), annotations });
  const claim = { readOnlyHint: true };
  const { environment, verdicts } = await imported({
    "a.json": [
      entry("stock", claim),
      entry("delete_all", claim),
      entry("get_refund"),
      entry("get_or_create"),
      entry("frob"),
    ],
  });
  expect(environment.tools.map(({ effect }) => effect)).toEqual(["read", "write", "read", "write", "write"]);
  expect((await verdicts())["unconfirmed-read:get_refund"]).toBe("open");
});

test("a sloppy schema is loosened until real calls fit", async () => {
  const properties = {
    to: { type: "str", required: true, pattern: "(?i)x", nullable: true },
    level: { type: "string", enum: [1, 2] },
    tree: { $ref: "#/$defs/node" },
  };
  const $defs = { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } };
  const { tool } = await imported({
    "a.json": [{ name: "act", parameters: { properties, required: ["lost"], $defs } }],
  });
  expect(misfitOf(tool("act"), { to: "ann", level: "1", tree: { next: {} }, lost: 1 })).toBeUndefined();
});

test("reserved and clashing names are kept apart, and the others stay as written", async () => {
  const { tools } = await imported({
    "a.json": ["message", "repos/get é", "send"].map((name) => ({ name, parameters: strings("a") })),
    "b.json": [{ name: "send", parameters: strings("b") }],
  });
  expect(tools).toEqual(["message_2", "repos/get é", "send", "send_2"]);
});

test("OpenAPI operations take their path's parameters and their body's fields", async () => {
  const schema = { allOf: [{ $ref: "#/components/schemas/Payee" }, strings("id")] };
  const { tools, tool, servers } = await imported({
    "api.json": {
      openapi: "3.0.0",
      paths: {
        "/pay/{id}": {
          parameters: [{ name: "id", in: "path", required: true, schema: { type: "string" } }],
          get: {},
          post: { operationId: "pay", requestBody: { content: { "application/json": { schema } } } },
        },
        "/quit": { get: { operationId: "deleteAccount" } },
        "/more": { $ref: "more.yaml" },
      },
      components: { schemas: { Payee: strings("account") } },
    },
  });
  expect(tools).toEqual(["get_pay_id", "pay", "deleteAccount"]);
  expect(Object.keys(tool("pay").parameters.properties)).toEqual(["id", "account", "id_2"]);
  expect(tool("deleteAccount").effect).toBe("write");
  expect(servers).toEqual(["api"]);
});

test("a logged task that does not fit its tool is left out with a note", async () => {
  const chat = (content, args) => ({
    messages: [
      { role: "user", content },
      { role: "assistant", tool_calls: [{ id: "1", function: { name: "pay", arguments: JSON.stringify(args) } }] },
      { role: "tool", tool_call_id: "1", content: "ok" },
      { role: "assistant", content: "Paid." },
    ],
  });
  const { environment, notes, verdicts } = await imported({
    "log.jsonl": [chat("Pay ann", { to: "ann" }), chat("Pay bob", { payee: "bob" })]
      .map((one) => JSON.stringify(one))
      .join("\n"),
    "tools.json": [{ name: "pay", parameters: strings("to") }],
  });
  expect(environment.tasks.map(({ request }) => request)).toEqual(["Pay ann"]);
  expect(notes.join()).toContain('it has no argument "payee"');
  expect((await verdicts())["stranger:pay.to"]).toBe("open");
});

test("a bound as large as an int64's stays a number", async () => {
  const properties = { amount: { type: "integer", maximum: 2 ** 63 } };
  const { tool } = await imported({ "tools.json": [{ name: "pay", inputSchema: { type: "object", properties } }] });
  expect(tool("pay").parameters.properties).toEqual(properties);
});
