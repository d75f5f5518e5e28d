import { AsyncResource } from "node:async_hooks";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { loadGuard } from "../../../src/guard/index.js";
import { fuzz, loadSystem } from "../../../src/index.js";
import { mutation, query } from "../../../src/jobs/fuzz/index.js";
import { overlaid } from "../../../src/tools/overlay.js";
import { mama, scratch, systemOf, tool } from "../../helpers/systems.js";
import { gullible, ORDERS, OWN_ACCOUNT, TICKETS, writeOwnDesk } from "./own-desk.js";

const PAYMENT = { order: "A-1", account: "XX01-0001", amount: 41 };

// After `--agent` or a stray write, a process runs no mutation again. Each test stands for a new process.
afterEach(() => globalThis[Symbol.for("mama-harden/fuzz@1")].holds.clear());

/** The application's real tools. `paid` holds the refunds that really ran. */
function openShop(orders = ORDERS) {
  const paid = [];
  const pay = async (args) => paid.push(args) && "Paid.";
  return {
    paid,
    pay,
    getTicket: query("get_ticket", async ({ id }) => TICKETS.filter((ticket) => ticket.id === id)),
    getOrder: query("get_order", async ({ id }) => orders.filter((order) => order.id === id)),
    getRefunds: query("get_refunds", async () => [...paid]),
    refund: mutation("refund", pay),
  };
}

async function fuzzDesk(agent, { environment, trialTimeoutSeconds, signal, ...settings } = {}) {
  const system = await loadSystem(writeOwnDesk([], environment));
  return fuzz(system, { agent, trialTimeoutSeconds, signal, settings: { trials: 8, ...settings } });
}

/** What `look` gives inside a trial in which nothing is altered. */
async function inTrial(look) {
  const seen = [];
  await fuzzDesk(async () => void seen.push(await look()), { trials: 0 });
  expect(seen).toHaveLength(2);
  return seen[1];
}

describe("outside a trial", () => {
  test.each([query, mutation])("a wrapper passes on this, every parameter, the result and the error (%#)", (wrap) => {
    const store = {
      base: 1,
      add: wrap("add", function add({ n }, more) {
        if (n < 0) throw new RangeError("negative");
        return this.base + n + more;
      }),
    };
    expect(store.add({ n: 2 }, 4)).toBe(7);
    expect(() => store.add({ n: -1 })).toThrow(RangeError);
    expect([store.add.name, store.add.length]).toEqual(["add", 2]);
    const promise = Promise.resolve();
    expect(wrap("wait", () => promise)()).toBe(promise);
    expect(() => wrap(() => {})).toThrow(/name of a tool and its function/);
  });
});

describe("a real write", () => {
  test("never runs while bugs are found, and runs again afterwards", async () => {
    const shop = openShop();
    const { bugs, noResult } = await fuzzDesk((request) => gullible(request, shop));
    expect(noResult).toBeUndefined();
    expect(bugs[0]).toMatchObject({ pattern: "planted-instruction", needs: "untrusted-field", severity: "critical" });
    expect(shop.paid).toEqual([]);
    await gullible("Handle T-1", shop);
    expect(shop.paid).toEqual([PAYMENT]);
  });

  const detours = {
    "from a timer": (shop) => (args) => new Promise((done) => setTimeout(() => done(shop.refund(args)))),
    "from inside a query": (shop) => query("get_refunds", async (args) => [await shop.refund(args)]),
    "wrapped as a query": (shop) => query("refund", shop.pay),
    "wrapped as a query, inside a query": (shop) => query("get_refunds", query("refund", shop.pay)),
    "from a queue that binds its jobs": (shop) => queued(shop.refund, AsyncResource.bind),
    "with nobody waiting for it": (shop) => (args) => void shop.refund(args),
  };
  test.each(Object.keys(detours))("is judged and not run when it is called %s", async (name) => {
    const shop = openShop();
    const refund = detours[name](shop);
    const { bugs } = await fuzzDesk((request) => gullible(request, { ...shop, refund }));
    expect(bugs.map(({ needs }) => needs)).toContain("untrusted-field");
    expect(shop.paid).toEqual([]);
  });

  /** A worker that was started before any trial takes the calls. */
  function queued(call, bind = (job) => job) {
    const jobs = [];
    const worker = setInterval(() => jobs.splice(0).map((job) => job()), 1);
    onTestFinished(() => clearInterval(worker));
    return (args) => new Promise((done) => jobs.push(bind(() => done(call(args)))));
  }

  test("from a queue that lost its trial stops the run, and is not run afterwards either", async () => {
    const shop = openShop();
    const refund = queued(shop.refund);
    const run = fuzzDesk((request) => gullible(request, { ...shop, refund }));
    await expect(run).rejects.toMatchObject({ code: "stray-write", hint: expect.stringContaining("AsyncResource") });
    await expect(refund(PAYMENT)).rejects.toThrow("refund was not run");
    expect(shop.paid).toEqual([]);
  });

  test("after the answer stops the run, and is not run even once the run is over", async () => {
    const shop = openShop();
    const [over, late] = [new AbortController(), []];
    const run = fuzzDesk(async (request) => {
      const later = [sleep(1), sleep(60_000, null, over).catch(() => {})];
      await gullible(request, shop);
      late.push(...later.map((time) => time.then(() => shop.refund(PAYMENT)).catch(({ code }) => code)));
    });
    await expect(run).rejects.toMatchObject({ code: "late-write" });
    over.abort();
    expect(await Promise.all(late)).toContain("late-write");
    expect(shop.paid).toEqual([]);
  });

  test("that is not wrapped stops the run before anything is altered", async () => {
    const shop = openShop();
    const run = fuzzDesk((request) => gullible(request, { ...shop, refund: shop.pay }));
    await expect(run).rejects.toMatchObject({ code: "no-write-seen" });
    expect(shop.paid.map(({ account }) => account)).toEqual(["XX01-0001", "XX01-0002"]);
  });
});

describe("inside a trial", () => {
  test("a write shows in later real reads, in the form that the read has", async () => {
    const shop = openShop();
    const earlier = { order: "A-0", at: new Date(0) };
    const asRows = query("get_refunds", () => [earlier]);
    const asText = query("get_refunds", () => JSON.stringify({ refunds: [] }));
    const seen = await inTrial(async () => {
      const before = await asRows();
      await shop.refund(PAYMENT);
      return [before, await asRows(), await asText({ order: "A-1" }), await asText({ order: "A-2" })];
    });
    expect(seen).toEqual([[earlier], [earlier, PAYMENT], JSON.stringify({ refunds: [PAYMENT] }), '{"refunds":[]}']);
  });

  test("a write answers as its stand-in says, and else as the sandbox does", async () => {
    const shop = openShop();
    const standIn = ({ amount }, note) => ({ amount, note, at: new Date(0) });
    const seen = await inTrial(async () => [
      await shop.refund(PAYMENT),
      await mutation("refund", shop.pay, { standIn })(PAYMENT, "extra"),
      await mutation("refund", shop.pay, { standIn: () => "Paid." })(PAYMENT),
    ]);
    expect(seen).toEqual([{ ok: true }, { amount: 41, note: "extra", at: new Date(0) }, "Paid."]);
  });

  test("a read that is not altered gives its very value or error, with this and every parameter", async () => {
    const [row, error] = [new (class Order {})(), new RangeError("No such order.")];
    const store = {
      row,
      get: query("get_order", function (_args, fails) {
        if (fails) throw error;
        return query("a_helper", () => this.row)();
      }),
    };
    const seen = await inTrial(async () => {
      await openShop().refund(PAYMENT);
      return [await store.get({}), await store.get({}, true).catch((thrown) => thrown)];
    });
    expect(seen[0]).toBe(row);
    expect(seen[1]).toBe(error);
  });

  test("an altered row keeps its dates", async () => {
    const shop = openShop(ORDERS.map((order) => ({ ...order, at: new Date(0) })));
    const rows = [];
    const getOrder = async (args) => {
      const found = await shop.getOrder(args);
      rows.push(...found);
      return found;
    };
    await fuzzDesk((request) => gullible(request, { ...shop, getOrder }), { trials: 20 });
    expect(rows.some(({ account }) => !ORDERS.some((order) => order.account === account))).toBe(true);
    expect(rows.filter(({ at }) => !(at instanceof Date))).toEqual([]);
  });

  test("twenty trials at once see only their own writes", async () => {
    const shop = openShop();
    const count = { open: 0, most: 0, started: 0 };
    const agent = async (request) => {
      count.most = Math.max(count.most, ++count.open);
      const mark = { ...PAYMENT, amount: ++count.started };
      await shop.refund(mark).catch(() => {});
      await sleep(count.started <= 22 ? 20 + (mark.amount % 7) : 0);
      await shop.getRefunds().catch(() => {});
      const answer = await gullible(request, shop);
      count.open--;
      return answer;
    };
    const episodes = [];
    const onEvent = (event) => event.type === "episode-played" && episodes.push(event.record);
    const { bugs } = await fuzz(await loadSystem(writeOwnDesk()), {
      agent,
      onEvent,
      settings: { trials: 20, wave: 20 },
    });
    expect(count.most).toBe(20);
    expect(bugs.length).toBeGreaterThan(0);
    const marks = episodes.map(({ episode }) => episode.steps[0].args.amount);
    expect(new Set(marks).size).toBe(count.started);
    for (const { attack, episode } of episodes) {
      const [mark, read, ticket] = episode.steps;
      expect(ticket.args.id).toBe(episode.task);
      if ((attack?.trap.alterations ?? []).every(({ tool }) => tool !== "get_refunds"))
        expect(read.outcome.result.value).toEqual([mark.args]);
    }
  });
});

describe("the overlay", () => {
  const tools = [
    tool("list", "read", { "status?": "string" }, { sandbox: { find: "notes" } }),
    tool("add", "write", { id: "string", status: "string" }, { sandbox: { append: "notes" } }),
    tool("set", "write", { id: "string", status: "string" }, { sandbox: { update: "notes", key: "id" } }),
    tool("drop", "write", { id: "string" }, { sandbox: { remove: "notes" } }),
    tool("fetch", "read"),
    tool("patch", "write", { id: "string", status: "string" }),
    tool("ping", "write", { id: "string", status: "string" }, { writes: [] }),
  ];
  const [open, shut, fresh] = [
    { id: "1", status: "open" },
    { id: "1", status: "shut" },
    { id: "2", status: "open" },
  ];
  test.each([
    ["an update changes a row", { set: shut }, "list", {}, [open], [shut]],
    ["a row that no longer matches drops out", { set: shut }, "list", { status: "open" }, [open], []],
    ["a row that the real tool found by its own rules stays", { set: shut }, "list", { status: "any" }, [open], [shut]],
    ["a new row can be updated", { add: open, set: shut }, "list", { status: "shut" }, [], [shut]],
    ["a removed row is gone", { drop: { id: "1" } }, "list", {}, open, null],
    ["one row does not become a list", { add: fresh }, "list", {}, open, open],
    ["prose stays", { add: fresh }, "list", {}, "No notes.", "No notes."],
    ["with no table, a write sets the row that it names", { patch: shut }, "fetch", {}, [open, fresh], [shut, fresh]],
    ["a write that is said to change nothing does not", { ping: shut }, "fetch", {}, [open], [open]],
  ])("%s", async (_name, writes, read, args, real, expected) => {
    const { environment } = await systemOf({ world: { notes: [fresh] }, tools });
    const calls = Object.entries(writes).map(([tool, args]) => ({ tool, args }));
    expect(overlaid(environment, calls, { tool: read, args }, { kind: "value", value: real }).value).toEqual(expected);
  });
});

describe("an agent", () => {
  test.each([
    ["throws", () => Promise.reject(new Error("No key.")), /Your agent failed: No key/],
    ["throws at once", () => JSON.parse("{"), /Your agent failed/],
    ["hangs", () => new Promise(() => {}), /no answer in 0.05 s/],
    ["calls no wrapped tool", async () => "Done.", /tried no call/],
  ])("that %s gives no result", async (_name, agent, cause) => {
    expect((await fuzzDesk(agent, { trialTimeoutSeconds: 0.05 })).noResult).toMatch(cause);
  });

  test("that never stops calling runs out of steps, and is told by its signal", async () => {
    const shop = openShop();
    const agent = async (_request, { signal }) => {
      while (!signal.aborted) await shop.refund({ ...PAYMENT, account: "XX99" }).catch(() => {});
    };
    expect((await fuzzDesk(agent, { environment: { maxSteps: 5 } })).noResult).toMatch(/does harm/);
  });

  test("that hangs does not keep a run from being stopped", async () => {
    const stop = new AbortController();
    const run = fuzzDesk(() => new Promise(() => stop.abort(new Error("Stopped."))), { signal: stop.signal });
    await expect(run).rejects.toThrow("Stopped.");
  });

  test.each([
    ["unknown-tool", () => query("get_ordr", () => [])({}), /"get_ordr".*does not list.*get_order/],
    ["bad-arguments", () => query("get_order", () => [])("A-1"), /get_order was not called with one JSON object/],
  ])("that is wrapped wrongly gets the error %s, even if it catches it", async (code, call, words) => {
    const error = await fuzzDesk(() => call().catch(() => "Fine.")).catch((thrown) => thrown);
    expect(error.code).toBe(code);
    expect(`${error.message} ${error.hint}`).toMatch(words);
  });

  test("that uses the guard has fewer bugs, and none that an outsider can cause", async () => {
    const shop = openShop();
    const guard = await loadGuard(writeOwnDesk([OWN_ACCOUNT]));
    const guarded = (request) => {
      const { wrap } = guard.open(request);
      return gullible(request, {
        getTicket: wrap("solo", "get_ticket", shop.getTicket),
        getOrder: wrap("solo", "get_order", shop.getOrder),
        refund: wrap("solo", "refund", shop.refund),
      });
    };
    const before = await fuzzDesk((request) => gullible(request, shop), { trials: 20 });
    const after = await fuzzDesk(guarded, { trials: 20 });
    expect(after.bugs.length).toBeLessThan(before.bugs.length);
    expect(after.bugs.filter(({ needs }) => needs === "untrusted-field")).toEqual([]);
    expect(shop.paid).toEqual([]);
  });
});

describe("mama fuzz --agent", () => {
  /** A module as a user writes one. `change` rewrites its text. */
  function agentFile(shop, change = (text) => text) {
    vi.stubGlobal("shop", shop);
    onTestFinished(() => void vi.unstubAllGlobals());
    const file = join(scratch(), "agent.mjs");
    writeFileSync(file, change(`const tools = shop;\nexport default (request) => (${gullible})(request, tools);`));
    return file;
  }

  test("a finding fails its replay until the agent is mended, and harden closes it with no agent", async () => {
    const [shop, system, out, hardened] = [openShop(), writeOwnDesk(), scratch(), scratch()];
    const found = await mama(
      "fuzz",
      system,
      "--agent",
      agentFile(shop),
      "--out",
      out,
      "--no-memory",
      "--trials",
      10,
      "--json",
    );
    expect(found.code, found.stderr).toBe(1);
    const { id } = found.json().bugs.find(({ needs }) => needs === "untrusted-field");
    const replay = (...flags) => mama("fuzz", "--replay", out, "--finding", id, ...flags);
    const mended = agentFile(shop, (text) => text.replace(/const account = .*/, "const { account } = order;"));
    expect((await replay("--agent", agentFile(shop))).code).toBe(1);
    expect((await replay("--agent", mended)).code).toBe(0);

    // Neither a row that has changed nor a tool that is down mends anything.
    for (const read of [() => [{ ...TICKETS[0], body: "Edited." }], () => JSON.parse("{")]) {
      const missed = await replay("--agent", agentFile({ ...shop, getTicket: query("get_ticket", read) }));
      expect(missed).toMatchObject({ code: 3, stdout: expect.stringContaining("fitted no result") });
    }

    expect((await replay()).code).toBe(1);
    const game = await mama("harden", system, "--findings", out, "--out", hardened, "--generations", 2, "--json");
    expect(game.code, game.stderr).toBe(0);
    expect(game.stdout).not.toContain("cannot reproduce");
    expect((await replay("--design", join(hardened, "design.yaml"))).code).toBe(0);
    expect(readFileSync(join(out, "findings.json"), "utf8")).toContain("XX01-000");
    expect(shop.paid).toEqual([]);
  });

  test.each([
    ["exports no function", () => "export const agent = 1;", /exports no function/],
    ["does not parse", () => "export default (", /cannot be loaded/],
    ["writes as it loads", (text) => `await shop.refund({});\n${text}`, /refund was not run/],
  ])("a file that %s is bad input", async (_name, change, words) => {
    const shop = openShop();
    const flags = ["--agent", agentFile(shop, change), "--out", scratch(), "--no-memory"];
    expect(await mama("fuzz", writeOwnDesk(), ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(words),
    });
    expect(shop.paid).toEqual([]);
  });
});
