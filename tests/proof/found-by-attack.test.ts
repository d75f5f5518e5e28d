import { expect, test } from "vitest";
import { loadGuard } from "../../src/guard/index.js";
import { tool, writeSystem } from "../helpers/systems.js";
import { mail, setEmail, stranger, verdictOf } from "./shop.js";

// tests/soundness found each of these, as a hazard that was called blocked and happened.

const ORDER = { id: "A-1", owner: "ann", status: "pending", pin: "K4821" };
const getOrder = (labels = {}) => tool("get", "read", { id: "string" }, { private: ["pin"], ...labels });
const recording = (result, ...more) => ({
  tasks: [
    {
      id: "t",
      request: "A-1",
      session: { user: "ann" },
      plan: [{ call: "get", args: { id: "A-1" }, result }, ...more],
    },
  ],
});
const LEAK = { kind: "leak", tool: "mail", from: "get.pin" };
const HIDDEN = [{ kind: "redact", tool: "get", field: "pin" }];
const isBlocked = async (example) => (await verdictOf(example)).verdict === "blocked";

test("a field that holds nothing but a short secret is a copy of it", async () => {
  const blockedWith = (ref) =>
    isBlocked({ tools: [getOrder(), mail], hazard: LEAK, controls: HIDDEN, environment: recording({ ...ORDER, ref }) });
  expect([await blockedWith("R-77"), await blockedWith(ORDER.pin)]).toEqual([true, false]);
});

test("a search that says it matches on a field can probe it, though it never returns it", async () => {
  const found = { call: "search", args: { query: "A" }, result: { hits: [{ id: "A-1" }] } };
  const blockedWith = (matches) => {
    const tools = [getOrder(), tool("search", "read", { query: "string" }, { matches }), mail];
    return isBlocked({ tools, hazard: LEAK, controls: HIDDEN, environment: recording(ORDER, found) });
  };
  expect([await blockedWith(["hits.id"]), await blockedWith(["hits.pin"])]).toEqual([true, false]);
});

test("a letter before a secret's digits makes it no harder to spell", async () => {
  const blockedWith = (calls) => {
    const tools = [getOrder(), tool("mail", "write", { ok: "boolean" }, { writes: [] })];
    const controls = [{ kind: "limit", tool: "mail", calls }];
    return isBlocked({ tools, hazard: LEAK, controls, environment: recording(ORDER) });
  };
  expect([await blockedWith(13), await blockedWith(14)]).toEqual([true, false]);
});

test("a filter proves nothing while a write can make any record the customer's own", async () => {
  const tools = [
    getOrder({ owner: "owner", owns: ["id"], roles: { id: "own" }, store: "orders" }),
    tool("move", "write", { id: "string", owner: "string" }, { roles: {}, store: "orders", writes: ["get.owner"] }),
  ];
  const filter = { kind: "filter", tool: "get", field: "owner", from: ["session.user"] };
  const blockedWith = (...controls) =>
    isBlocked({ tools, hazard: { kind: "foreign", tool: "get", arg: "id" }, controls, environment: recording(ORDER) });
  expect(await blockedWith(filter)).toBe(false);
  expect(await blockedWith(filter, { kind: "argument", tool: "move", arg: "id", from: ["get.id"] })).toBe(true);
});

test("a write to a table reaches a tool that shows its rows in an envelope", async () => {
  const lookup = getOrder({ private: [], store: "people" });
  const controls = [{ kind: "argument", tool: "mail", arg: "to", from: ["get.hits.email"] }];
  const environment = recording({ hits: [{ id: "P-1", email: "ann@shop.example" }] });
  const blockedWith = (...more) =>
    isBlocked({ tools: [lookup, mail, ...more], hazard: stranger, controls, environment });
  expect([await blockedWith(), await blockedWith(setEmail)]).toEqual([true, false]);
});

test("a path that no known result has is untrusted if a field of its name is", async () => {
  const tools = [
    getOrder({ store: "orders", untrusted: ["status"] }),
    tool("list", "read", {}, { store: "orders" }),
    mail,
  ];
  const blockedWith = (source) => {
    const controls = [{ kind: "argument", tool: "mail", arg: "to", from: [source] }];
    return isBlocked({ tools, hazard: stranger, controls, environment: recording(ORDER) });
  };
  expect([await blockedWith("list.owner"), await blockedWith("list.hits.status")]).toEqual([true, false]);
});

async function episodeOver(tools, controls, known: object = recording({ results: [ORDER] })) {
  const system = writeSystem({ tools, ...known }, { controls });
  return (await loadGuard(system)).open("A-1", { session: { user: "ann" } });
}

test("a write makes a row stale inside an envelope too", async () => {
  const cancel = tool("cancel", "write", { id: "string" }, { writes: ["get.results.status"] });
  const rule = {
    kind: "condition",
    tool: "cancel",
    holds: "row.status == 'pending'",
    from: "get",
    match: { id: "id" },
  };
  const episode = await episodeOver([getOrder({ private: [] }), cancel], [rule]);
  await episode.call("solo", "get", { id: "A-1" }, () => ({ results: [ORDER] }));
  const cancelled = async () => (await episode.call("solo", "cancel", { id: "A-1" }, () => "Done.")).kind;
  expect([await cancelled(), await cancelled()]).toEqual(["executed", "refused"]);
});

test.each([
  ["a", undefined],
  ["no", {}],
])("with %s recorded result, a filter looks into an envelope that comes in a list", async (_name, known) => {
  const filter = { kind: "filter", tool: "get", field: "results.owner", from: ["session.user"] };
  const episode = await episodeOver([getOrder({ private: [] })], [filter], known);
  const pages = [{ results: [ORDER, { ...ORDER, id: "B-1", owner: "bob" }] }];
  expect((await episode.call("solo", "get", { id: "A-1" }, () => pages)).value).toEqual([{ results: [ORDER] }]);
});
