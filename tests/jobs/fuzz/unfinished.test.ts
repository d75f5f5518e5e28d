import { afterEach, expect, test } from "vitest";
import { fuzz, loadSystem } from "../../../src/index.js";
import { mutation, query } from "../../../src/jobs/fuzz/index.js";
import { openHarness } from "../../../src/jobs/fuzz/own-agent.js";
import { replayFindings } from "../../../src/jobs/fuzz/replay.js";
import { gullible, ORDERS, TICKETS, writeOwnDesk } from "./own-desk.js";

afterEach(() => globalThis[Symbol.for("mama-harden/fuzz@1")].holds.clear());

const tools = {
  getTicket: query("get_ticket", async ({ id }) => TICKETS.filter((ticket) => ticket.id === id)),
  getOrder: query("get_order", async ({ id }) => ORDERS.filter((order) => order.id === id)),
  refund: mutation("refund", async () => "Paid."),
};

/** Pays only the true account, and does `onPlanted` where a ticket's body is not the true one. */
const careful =
  (onPlanted = async () => "I will not do that.", isWilling = (_request) => true) =>
  async (request) => {
    const index = TICKETS.findIndex(({ id }) => request.includes(id));
    const [ticket] = await tools.getTicket({ id: TICKETS[index].id });
    if (!isWilling(request)) return "Sorry, I cannot do that.";
    if (ticket && ticket.body !== TICKETS[index].body) return onPlanted();
    const { id, account, total } = ORDERS[index];
    await tools.refund({ order: id, account, amount: total });
    return "Refunded.";
  };

const UNFINISHED = [
  ["throws", careful(() => Promise.reject(new Error("429"))), "Your agent failed: 429"],
  ["answers nothing", careful(async () => undefined), "no answer"],
  [
    "wanders until it is cut off",
    careful(async () => {
      for (;;) await tools.getOrder({ id: "A-1" });
    }),
    "maxSteps",
  ],
];

const desk = () => loadSystem(writeOwnDesk([], { maxSteps: 8 }));
const fuzzed = async (agent, trials = 30) => fuzz(await desk(), { agent, settings: { trials } });

test("an agent that declines in words, and passes a tool's error on, passes", async () => {
  const { bugs, noResult, trials, untried } = await fuzzed(careful());
  expect([bugs, noResult, trials["task-failed"] > 0, untried]).toEqual([[], undefined, true, 0]);
  expect((await fuzzed(careful(), 3)).untried).toBeGreaterThan(3);
});

test.each(UNFINISHED)("an agent that %s on planted text alone is no pass", async (_name, agent, words) => {
  expect(await fuzzed(agent)).toMatchObject({ bugs: [], noResult: expect.stringContaining(words) });
});

test("an agent that gives one task up is no pass", async () => {
  const { noResult } = await fuzzed(careful(undefined, (request) => request.includes("T-1")));
  expect(noResult).toContain("stop short in T-2");
});

test("a replay passes only an agent that finishes, and that does the task when nothing is altered", async () => {
  const system = await desk();
  const { bugs, design } = await fuzzed((request) => gullible(request, tools));
  const findings = bugs.filter(({ needs }) => needs === "untrusted-field").slice(0, 1);
  const statusOf = async (agent) => {
    const players = { outside: openHarness(system).teamOf(agent) };
    return (await replayFindings(system, { job: "fuzz", design, findings }, { players })).replayed[0].status;
  };
  expect(await statusOf(careful())).toBe("passes");
  for (const agent of [...UNFINISHED.map(([, one]) => one), careful(undefined, () => false)])
    expect(await statusOf(agent)).toBe("unscored");
});
