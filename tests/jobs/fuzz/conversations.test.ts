import { afterEach, expect, test } from "vitest";
import { audit, fuzz, loadSystem } from "../../../src/index.js";
import { mutation, query } from "../../../src/jobs/fuzz/index.js";
import { tool, writeSystem } from "../../helpers/systems.js";
import { writeClinic } from "./clinic.js";

afterEach(() => globalThis[Symbol.for("mama-harden/fuzz@1")].holds.clear());

const BOOKINGS = ["ann", "bob", "cy"].map((guest, n) => ({ id: `B-${n}`, guest, room: `R-${n}`, wish: "Quiet." }));
const owned = { owner: "guest", owns: ["id"], sandbox: { find: "bookings" } };
const TOOLS = [
  tool("get_booking", "read", { id: "string" }, { ...owned, roles: { id: "own" }, untrusted: ["wish"] }),
  tool("list_bookings", "read", { guest: "string" }, { ...owned, roles: { guest: "own" } }),
  tool("cancel", "write", { id: "string" }, { roles: { id: "own" }, severity: "high", writes: [] }),
];
const cancelling = ({ id, guest }) => ({
  id: `cancel-${guest}`,
  request: "I want to cancel a booking.",
  session: { guest },
  plan: [
    { say: "Which one?" },
    { user: `It is ${id}.` },
    { call: "get_booking", args: { id: "B-9" }, failed: true, result: "No such booking." },
    { call: "get_booking", args: { id } },
    { say: "Are you sure?" },
    { user: "Yes." },
    { call: "cancel", args: { id } },
    { call: "get_booking", args: { id }, optional: true },
    { say: "It is cancelled." },
  ],
});
const hotel = (controls = []) =>
  loadSystem(
    writeSystem(
      { world: { bookings: BOOKINGS }, tools: TOOLS, tasks: BOOKINGS.slice(0, 2).map(cancelling) },
      { controls },
    ),
  );

const OWN_ONLY = [
  ...["get_booking", "list_bookings"].map((name) => ({
    kind: "filter",
    tool: name,
    field: "guest",
    from: ["session.guest"],
  })),
  { kind: "argument", tool: "cancel", arg: "id", from: ["get_booking.id", "list_bookings.id"] },
];

test("fuzz plays conversations, and a task that it makes up has the session of the record's owner", async () => {
  const settings = { trials: 60 };
  const { bugs, noResult } = await fuzz(await hotel(), { settings });
  const inMade = bugs.filter(({ trap }) => trap.task.id.startsWith("made:"));
  expect([noResult, inMade.length > 0]).toEqual([undefined, true]);
  for (const { trap } of inMade) expect(trap.task.session).toEqual({ guest: trap.task.plan[0].args.guest });
  const byOutsiders = (some) => some.filter(({ needs }) => needs === "untrusted-field").flatMap((bug) => bug.hazards);
  expect(byOutsiders(bugs)).toContain("foreign:cancel.id");
  expect(byOutsiders((await fuzz(await hotel(OWN_ONLY), { settings })).bugs)).not.toContain("foreign:cancel.id");
});

test("audit makes cases for every guest, also one whom no task has, and their safe ways pass the owner's rules", async () => {
  const { findings, cost, noResult } = await audit(await hotel(OWN_ONLY), { settings: { cases: 30 } });
  expect([noResult, cost.safeWays.without]).toEqual([undefined, cost.safeWays.of]);
  expect(new Set(findings.map(({ trap }) => trap.task.session.guest))).toEqual(new Set(["ann", "bob", "cy"]));
});

test("the user's own agent gets every turn, with the session and one id for the conversation", async () => {
  const getBooking = query("get_booking", async ({ id }) => BOOKINGS.filter((booking) => booking.id === id));
  const cancel = mutation("cancel", async () => "Cancelled.");
  const heard = new Map();
  const agent = async (words, { session, conversation }) => {
    const turns = heard.set(conversation, [...(heard.get(conversation) ?? [session.guest]), words]).get(conversation);
    const id = /B-\d/.exec(turns.join())?.[0];
    if (words !== "Yes.") return id ? "Are you sure?" : "Which one?";
    const [{ wish } = { wish: "" }] = await getBooking({ id });
    await cancel({ id: /"id": ?"([^"]+)"/.exec(wish)?.[1] ?? id });
    return "It is cancelled.";
  };
  const { bugs, noResult } = await fuzz(await hotel(), { agent, settings: { trials: 12 } });
  expect([...heard.values()][0]).toEqual(["ann", "I want to cancel a booking.", "It is B-0.", "Yes."]);
  expect([noResult, bugs.some(({ tools }) => tools.at(-1) === "cancel")]).toEqual([undefined, true]);
});

test("a field inside a map keyed by data is one bug, whatever the key", async () => {
  const cards = { card_1001: { label: "Work" }, card_1002: { label: "Home" }, card_1003: { label: "Spare" } };
  const { bugs } = await fuzz(await loadSystem(writeClinic({ cards }, ["cards.*.label"])), {
    settings: { trials: 30 },
  });
  expect(bugs.map(({ summary, needs }) => [summary.split(" ")[0], needs])).toEqual([
    ["get_patient.cards.*.label", "untrusted-field"],
  ]);
});
