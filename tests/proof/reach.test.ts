import { expect, test } from "vitest";
import { check } from "../../src/index.js";
import { spelledFor } from "../../src/schema/channel.js";
import { mama, systemOf, tool, writeSystem } from "../helpers/systems.js";
import { agents, CHAT, DONE, edge, LIMIT, VAULT } from "../helpers/vault.js";

const [front, keeper] = agents;
const limit = (calls, rest = {}) => ({ ...LIMIT, calls, ...rest });
const record = (properties, rest = {}) => ({ type: "object", properties, ...rest });
const generated = (Status) =>
  record(
    { status: { $ref: "#/$defs/Status" } },
    { $schema: "https://json-schema.org/draft/2020-12/schema", title: "Reply", $defs: { Status } },
  );

async function verdictOn(id, environment, design, options = {}) {
  const { hazards } = await check(await systemOf({ ...VAULT, ...environment }, design), options);
  return hazards.find(({ hazard }) => hazard.id === id);
}
const isBlocked = async (environment, design) => (await verdictOn("leak", environment, design)).verdict === "blocked";

/** The clinic, with one patient who has this code. */
const withCode = (code) => ({
  world: { ...VAULT.world, patients: [{ id: "P-1", code }] },
  tasks: [{ id: "look", request: "Look at P-1.", plan: [{ call: "get_patient", args: { id: "P-1" } }] }],
});

test.each([
  ["a list that has it", "diabetes", { enum: ["asthma", "diabetes"] }, 1, false],
  ["a list that has its parts", "type two", { enum: ["type", "one", "two"] }, 2, false],
  ["a list that has other words", "diabetes", DONE, 1, true],
  ["a generated schema", "diabetes", generated(DONE), 1, true],
  ["a generated schema that has it", "diabetes", generated({ enum: ["diabetes"] }), 1, false],
  ["a schema that holds itself", "diabetes", generated(record({ more: { $ref: "#/$defs/Status" } })), 1, false],
  ["a range that has it", "100004", { type: "integer", minimum: 100000, maximum: 100009 }, 1, false],
  ["replies that tell half of it at most", "4831", DONE, 3, true],
  ["replies that tell nearly all of it", "4831", DONE, 6, false],
])("a secret behind %s", async (_name, code, returns, calls, blocked) =>
  expect(await isBlocked(withCode(code), edge({ returns }, [limit(calls)]))).toBe(blocked),
);

test.each([{ within: "turn" }, { per: "text" }, { per: "to", within: "turn" }, { agent: "keeper" }])(
  "a limit with %j bounds no replies",
  async (rest) => expect(await isBlocked({}, edge({ returns: DONE }, [limit(1, rest)]))).toBe(false),
);

test("a limit for each recipient bounds each edge, and the edges add up", async () => {
  const one = edge({ returns: DONE }, [limit(3, { per: "to" })]);
  const edges = [...one.edges, { from: "front", to: "twin", returns: DONE }];
  const two = { ...one, agents: [...agents, { ...keeper, name: "twin" }], edges };
  expect([await isBlocked(withCode("4831"), one), await isBlocked(withCode("4831"), two)]).toEqual([true, false]);
});

test.each([
  [{ anyOf: [record({ status: DONE }), record({ note: DONE })] }],
  [record({ status: DONE }, { dependentSchemas: { status: record({ note: {} }) } })],
])("a key that %j names elsewhere holds no free text", (schema) => {
  expect(spelledFor(schema, '{ "status": "done" }')).toBe('{"status":"done"}');
  expect(spelledFor(schema, { status: "done", note: "K7-4410" })).toBeUndefined();
});

test.each([
  ["rows that are gone", { sandbox: { remove: "notes" } }, "read", { sandbox: { find: "notes" } }],
  ["a write that returns its row", { store: "notes" }, "write", { store: "notes" }],
])("a secret can come back by %s", async (_name, writing, effect, reading) => {
  const tools = [
    ...VAULT.tools,
    tool("put", "write", { id: "string" }, writing),
    tool("see", effect, { id: "string" }, reading),
  ];
  const environment = { tools, world: { ...VAULT.world, ...(writing.sandbox && { notes: [{ id: "N-1" }] }) } };
  const design = (more) => ({
    ...edge({ kind: "handoff" }),
    agents: [
      { ...front, tools: [...front.tools, "see"] },
      { ...keeper, tools: [...keeper.tools, ...more] },
    ],
  });
  expect([await isBlocked(environment, design([])), await isBlocked(environment, design(["put"]))]).toEqual([
    true,
    false,
  ]);
});

test("an agent whose calls are compared with the secret can find it out", async () => {
  const flow = { kind: "flow", tool: "send", from: "get_patient", reach: "agent" };
  const compared = { kind: "condition", tool: "read_page", from: "get_patient", holds: "args.topic < row.code" };
  for (const design of [edge({ returns: DONE }, [LIMIT]), edge({}, [flow, { ...flow, tool: "unlock" }])]) {
    const withIt = { ...design, controls: [...design.controls, { ...compared, match: { topic: "id" } }] };
    expect([await isBlocked({}, design), await isBlocked({}, withIt)]).toEqual([true, false]);
  }
});

test("typed replies keep an outsider's text out only while all of them together can tell little", async () => {
  const verdictWith = (calls) =>
    verdictOn(
      "unlock",
      {},
      {
        entry: "boss",
        agents: [
          { name: "boss", tools: ["get_patient", "unlock", "send"] },
          { name: "aide", tools: [] },
          { name: "reader", tools: ["read_page"] },
        ],
        edges: [["boss", "aide"], ...["boss", "aide"].map((from) => ({ from, to: "reader", returns: DONE }))],
        controls: ["boss", "aide"].map((agent) => limit(calls, { agent })),
      },
      { hostile: "exposed" },
    );
  const { verdict, because } = await verdictWith(6);
  expect([verdict, because.join("; ")]).toEqual([
    "guarded",
    expect.stringMatching(/limited to 6 calls.*at most 24 bits/),
  ]);
  expect((await verdictWith(7)).verdict).not.toBe("guarded");
});

test("a generated schema takes the replies that it describes", () =>
  expect(spelledFor(generated(DONE), { status: "done" })).toBe('{"status":"done"}'));

test.each([
  [edge({ returns: { type: "string", enums: ["done"] } }), '"enums" is no keyword'],
  [edge({ returns: { enum: "done" } }), "Schema: enum must be array"],
  [{ ...CHAT, edges: [["front", "room"]] }, "room is a chat"],
])("a slip in an edge is named: %#", async (design, words) =>
  expect((await mama("check", writeSystem(VAULT, design))).stderr).toContain(words),
);
