import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadGuard } from "../../src/guard/index.js";
import { memoryStore } from "../../src/guard/state/memory.js";
import { scratch, tool, writeSystem } from "../helpers/systems.js";

const HOUR = 3_600_000;
const environment = {
  tools: [tool("read", "read"), tool("pay", "write", { to: "string", amount: "number" })],
  tasks: [{ id: "pay", request: "Pay.", session: { customer: "C-1" } }],
};
const DAILY = { kind: "limit", tool: "pay", arg: "amount", total: 500, per: "session.customer", within: "24h" };
const REVIEWED = { reviewers: [{ name: "boss" }], controls: [{ kind: "approval", tool: "pay", by: ["boss"] }] };
const pays = async (episode, amount, to = "A") =>
  (await episode.call("solo", "pay", { to, amount }, () => "Paid.")).kind === "executed";

test("a limit over a duration admits a call exactly when the window before it has room, whichever guard is asked", async () => {
  const system = writeSystem(environment, { controls: [DAILY] });
  const anyCall = fc.record({
    hours: fc.nat(30),
    amount: fc.nat(400),
    customer: fc.constantFrom("C-1", "C-2"),
    replica: fc.nat(1),
  });
  const law = fc.asyncProperty(fc.array(anyCall, { minLength: 10, maxLength: 20 }), async (calls) => {
    const state = scratch();
    const guards = [await loadGuard(system, { state }), await loadGuard(system, { state })];
    const paid = [];
    let now = Date.UTC(2030, 0, 1);
    for (const { hours, amount, customer, replica } of calls) {
      now += hours * HOUR;
      const recent = paid.filter((one) => one.customer === customer && one.now > now - 24 * HOUR);
      const hasRoom = recent.reduce((sum, one) => sum + one.amount, amount) <= 500;
      expect(await pays(guards[replica].open("Pay.", { session: { customer }, now }), amount)).toBe(hasRoom);
      if (hasRoom) paid.push({ customer, now, amount });
    }
  });
  await fc.assert(law, { numRuns: 6 });
});

test("with no state, a limit over a duration spans the episodes of one guard, and a missing customer draws nothing", async () => {
  const guard = await loadGuard(writeSystem(environment, { controls: [DAILY] }));
  const open = (session) => guard.open("Pay.", { session });
  const outcomes = [{ customer: "C-1" }, { customer: "C-1" }, { customer: "C1" }, {}].map((session) =>
    pays(open(session), 300),
  );
  expect(await Promise.all(outcomes)).toEqual([true, false, true, false]);
});

test("long ids that differ in their last digit are counted apart", async () => {
  const guard = await loadGuard(writeSystem(environment, { controls: [{ ...DAILY, per: "to" }] }));
  const outcomes = ["1234567890123456789", "1234567890123456788", "01234567890123456788"].map((to) =>
    pays(guard.open(""), 300, to),
  );
  expect(await Promise.all(outcomes)).toEqual([true, true, false]);
});

test("guards that race, with clocks on both sides of a period's end, admit exactly a cap's worth", async () => {
  const [system, state] = [writeSystem(environment, { controls: [DAILY] }), scratch()];
  const guards = await Promise.all([0, 1, 2].map(() => loadGuard(system, { state })));
  const open = (guard, index) =>
    guard.open("Pay.", { id: `e${index % 2}`, session: { customer: "C-1" }, now: Date.UTC(2030, 0, 1) - (index % 2) });
  const outcomes = await Promise.all(
    Array.from({ length: 30 }, (_, index) => pays(open(guards[index % 3], index), 50)),
  );
  expect(outcomes.filter(Boolean)).toHaveLength(10);
});

test("another guard goes on with an episode, and an id that is taken gives nobody its session", async () => {
  const [system, state] = [writeSystem(environment, REVIEWED), scratch()];
  const load = () => loadGuard(system, { state, review: "later" });
  const first = (await load()).open("Pay.", { id: "chat", session: { customer: "C-1" } });
  const paying = pays(first, 5);
  const other = await load();
  await expect.poll(() => other.reviews()).toHaveLength(1);
  expect(await other.answerReview((await other.reviews())[0].id, { approved: true, reason: "" })).toBe(true);
  expect(await paying).toBe(true);
  expect(await (await other.resume("chat")).decisions()).toMatchObject([{ outcome: "allowed" }]);
  await expect(pays(other.open("Pay.", { id: "chat", session: { customer: "C-2" } }), 5)).rejects.toMatchObject({
    code: "episode-exists",
  });
  await first.close();
  expect(await other.resume("chat")).toBeUndefined();
});

test("a review that takes too long refuses, and holds up no later call", async () => {
  const guard = await loadGuard(writeSystem(environment, REVIEWED), {
    review: () => sleep(500, true),
    reviewTimeoutSeconds: 0.02,
  });
  const episode = guard.open("Pay.");
  expect([await pays(episode, 5), (await episode.call("solo", "read", {}, () => 1)).kind]).toEqual([false, "executed"]);
});

test.each([
  ["a long text", (id) => ({ id, body: "x".repeat(2e6) })],
  ["many rows", (id) => Array.from({ length: 1000 }, () => ({ id, body: "x".repeat(2000) }))],
])("of results with %s, an episode keeps what its controls read, and the agent gets all", async (_form, resultOf) => {
  const controls = [{ kind: "argument", tool: "pay", arg: "to", from: ["read.id"] }];
  const episode = (await loadGuard(writeSystem(environment, { controls }), { state: scratch() })).open("");
  for (let index = 0; index < 20; index++) {
    const result = resultOf(`A${index}`);
    expect((await episode.call("solo", "read", {}, () => result)).value).toBe(result);
  }
  expect([await pays(episode, 1, "A0"), await pays(episode, 1, "A19"), await pays(episode, 1, "B")]).toEqual([
    true,
    true,
    false,
  ]);
});

test("an episode that holds too much is refused from then on, and no other is", async () => {
  const controls = [{ kind: "argument", tool: "pay", arg: "to", from: ["read.id"] }];
  const guard = await loadGuard(writeSystem(environment, { controls }), { state: scratch() });
  const read = (episode, id) => episode.call("solo", "read", {}, () => ({ id }));
  const episode = guard.open("");
  await read(episode, "x".repeat(2 ** 25));
  expect([(await read(episode, "A")).by, (await read(guard.open(""), "A")).kind]).toEqual(["size", "executed"]);
});

test("a memory that is filling up turns away large episodes before small ones, and has room again after a close", async () => {
  const store = memoryStore(2 ** 21);
  const large = store.log("g", "large");
  await large.append("x".repeat(2 ** 19));
  await expect(store.log("g", "next").append("x".repeat(2 ** 19))).rejects.toThrow(/fill the memory/);
  expect(await store.log("g", "small").append("x")).toBe(true);
  await large.remove();
  expect(await store.log("g", "next").append("x".repeat(2 ** 19))).toBe(true);
});
