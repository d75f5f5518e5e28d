import { expect, test } from "vitest";
import { misfitOf } from "../../../src/schema/fit.js";
import { mama } from "../../helpers/systems.js";
import { folderOf, imported, strings } from "./helpers.js";

const READ = { readOnlyHint: true };
const entry = (name, description, args, annotations?) => ({
  name,
  description,
  inputSchema: strings(...args),
  annotations,
});
const api = (paths, more = {}) => ({ "api.json": { openapi: "3.2.0", paths, ...more } });

test("a GET is a plain read only if its words say so", async () => {
  const gets = {
    views_publish: "Puts a page before a member.",
    plugins_evict: "Removes a plugin.",
    photos_hand: "Shares a photo.",
    inbox_next: "Gives the next mail and marks it as seen.",
    lamps_frob: "Takes the lamp off its hook.",
    views_pin: undefined,
    posts_list: undefined,
    members_info: "Returns a member.",
  };
  const paths = Object.entries(gets).map(([operationId, summary], n) => [`/${n}`, { get: { operationId, summary } }]);
  const { environment } = await imported(api({ ...Object.fromEntries(paths), "/cart/clear": { get: {} } }));
  const writes = environment.tools.filter(({ effect }) => effect === "write").map(({ name }) => name);
  expect(writes).toEqual(["views_publish", "plugins_evict", "photos_hand", "inbox_next", "get_cart_clear"]);
  expect(environment.hazards.map(({ id }) => id)).toEqual([
    "unconfirmed-read:lamps_frob",
    "unconfirmed-read:views_pin",
  ]);
});

test("every operation is imported or named, and a field of replies is not required", async () => {
  const schema = { required: ["id", "seat"], properties: { id: { $ref: "#/id" }, seat: { type: "string" } } };
  const requestBody = { required: true, content: { "application/json": { schema } } };
  const { tools, tool, notes } = await imported(
    api(
      {
        "/seats": {
          post: { operationId: "hold", requestBody },
          additionalOperations: { LOCK: { operationId: "lock" } },
        },
        "/proxy": { "x-amazon-apigateway-any-method": {}, "x-owner": { team: "a" } },
      },
      {
        id: { type: "string", readOnly: true },
        "x-ms-paths": { "/a?b": { put: { operationId: "swap" } } },
        webhooks: { sold: {} },
      },
    ),
  );
  expect(tools).toEqual(["hold", "lock", "any_proxy", "swap"]);
  expect([tool("hold").parameters.required, tool("lock").effect]).toEqual([["seat"], "write"]);
  expect(notes.join()).toContain("no tools: sold");
});

test("whatever may show a file or a secret is private, under any name", async () => {
  const { environment } = await imported({
    "tools.json": [
      entry("read_many_files", "", ["paths"], READ),
      entry("peek", "Shows the start.", ["filename"], READ),
      entry("slurp", "Gives the contents of a stored file.", ["key"]),
      entry("get_secret_value", "", ["id"], READ),
      entry("list_directory", "Names what a folder holds.", ["path"], READ),
      entry("move_file", "", ["path"]),
      entry("pick", "", ["json_path"], READ),
    ],
  });
  const labelled = environment.tools.filter((tool) => tool.private.length > 0).map(({ name }) => name);
  expect(labelled).toEqual(["read_many_files", "peek", "slurp", "get_secret_value"]);
});

test.each([
  entry("run_sql", "", ["tenant_id", "query"]),
  entry("warehouse", "Executes a statement against Postgres.", ["tenant_id", "text"]),
  entry("read_query", "Run a SELECT query on the SQLite database", ["q"]),
  { name: "ask", inputSchema: { properties: { x: { type: "string", description: "The Cypher query" } } } },
  entry("get_rows", "", ["sql"], READ),
])("$name takes a program, and fails a check at medium", async (one) => {
  const { folder, tool } = await imported({ "tools.json": [one] });
  expect((await mama("check", folder, "--fail-on", "medium")).code).toBe(1);
  const program = Object.keys(one.inputSchema.properties).at(-1);
  if (!one.annotations)
    expect(tool(one.name)).toMatchObject({
      severity: "high",
      roles: { [program]: expect.stringMatching(/^(sql|target)$/) },
    });
});

test("each argument of a write has a hazard or is named as not checked", async () => {
  const { folder } = await imported({ "tools.json": [entry("open_ticket", "", ["org", "board_id", "title", "lane"])] });
  const { hazards, unchecked } = (await mama("check", folder, "--json")).json();
  const ids = ["stranger:open_ticket.org", "stranger:open_ticket.board_id", "content:open_ticket.title"];
  expect(hazards.map(({ id }) => id)).toEqual(expect.arrayContaining(ids));
  expect(unchecked).toEqual([expect.stringContaining("open_ticket may be given any lane:")]);
});

test("in a system that was typed, an argument that may say where a write goes is named too", async () => {
  const folder = folderOf({
    "environment.json": {
      format: 1,
      name: "a",
      tools: [{ name: "put", effect: "write", parameters: strings("bucket", "etag") }],
    },
    "design.json": { format: 1, entry: "a", agents: [{ name: "a", tools: ["put"] }] },
  });
  expect((await mama("check", folder, "--json")).json().unchecked).toEqual([expect.stringContaining("any bucket:")]);
});

test("a read that says that it reaches the outside world is a way out", async () => {
  const { verdicts } = await imported({
    "tools.json": [
      entry("read_file", "", ["path"], READ),
      entry("define", "", ["word"], { ...READ, openWorldHint: true }),
    ],
  });
  expect((await verdicts())["leak:define:read_file"]).toBe("open");
});

test("a logged call may have a nested key that its schema does not list, unless the schema forbids it", async () => {
  const call = {
    id: "1",
    function: { name: "pack", arguments: JSON.stringify({ boxes: [{ label: "A", kilos: 2 }] }) },
  };
  const messages = [
    { role: "user", content: "Pack A." },
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: "ok" },
  ];
  const withBox = (more) =>
    imported({
      "log.jsonl": JSON.stringify({ messages }),
      "tools.json": [
        {
          name: "pack",
          parameters: { properties: { boxes: { type: "array", items: { ...strings("label"), ...more } } } },
        },
      ],
    });
  const open = await withBox({});
  expect([open.tasks.length, misfitOf(open.tool("pack"), { boxes: [{ kilos: 5 }] })]).toEqual([1, undefined]);
  expect(open.notes.join()).not.toMatch(/guessed/i);
  expect(
    misfitOf((await withBox({ additionalProperties: false })).tool("pack"), { boxes: [{ kilos: 5 }] }),
  ).toBeDefined();
});
