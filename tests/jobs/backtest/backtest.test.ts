import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadGuard } from "../../../src/guard/index.js";
import type { Json, JsonObject } from "../../../src/support/json.js";
import { mama, scratch, tool, writeSystem } from "../../helpers/systems.js";
import { called, jsonLines, say, user, writeLog } from "../../interop/logs/chats.js";

const LOAN = { id: "L-1", member: "M-1", fine: 5, pin_hint: "cat" };
const ENVIRONMENT = {
  now: "2030-01-01T00:00:00Z",
  tools: [
    tool("get_loan", "read", { id: "string" }, { owner: "member" }),
    tool("waive", "write", { id: "string", amount: "number" }, { roles: { id: "own", amount: "amount" } }),
  ],
  tasks: [
    {
      id: "look",
      request: "Look.",
      session: { member: "M-1" },
      plan: [{ call: "get_loan", args: { id: "L-1" }, result: LOAN }],
    },
  ],
};
const OWN_LOANS = { kind: "filter", tool: "get_loan", field: "member", from: ["session.member"] };
const SEEN_LOAN = { kind: "argument", tool: "waive", arg: "id", from: ["get_loan.id"] };
const REVIEW = { kind: "approval", tool: "waive", by: ["clerk"] };

const systemWith = (controls: Json[], more: JsonObject = {}): string =>
  writeSystem(ENVIRONMENT, { reviewers: [{ name: "clerk" }], controls, ...more });
const lookUp = called("get_loan", { id: "L-1" }, LOAN);
const waive = (amount = 5, agent?: string) => called("waive", { id: "L-1", amount }, "done", agent);
const chat = (messages: Json[], member = "M-1"): JsonObject => ({
  session: { member },
  messages: [user("My fine."), ...messages],
});
const run = (system: string, records: Json[], ...flags: string[]) =>
  mama("backtest", system, writeLog(jsonLines(records)), ...flags);

test("it counts refusals and reviews by conversation, call and control, and exits with 1", async () => {
  const records = [
    chat([...lookUp, ...waive(), say("Done.")]),
    chat([...lookUp, ...waive()], "M-2"),
    chat([say("No.")]),
  ];
  const { code, json } = await run(systemWith([OWN_LOANS, SEEN_LOAN, REVIEW]), records, "--json");
  expect(code).toBe(1);
  expect(json()).toMatchObject({
    conversations: { of: 3, refused: 1, reviewed: 1 },
    calls: { of: 4, refused: 2, reviewed: 1 },
    answers: { of: 2, refused: 0 },
    controls: [
      { name: "filter:get_loan.member", refused: 1, reviewed: 0, example: { line: 2, tool: "get_loan" } },
      // The lookup's refusal is the cause, so that is what would have to change.
      { name: "argument:waive.id", refused: 1, change: [{ control: "filter:get_loan.member" }] },
      { name: "approval:waive", refused: 0, reviewed: 1 },
    ],
  });
});

test("in a list that stands on one line, an example is named by its record", async () => {
  const log = writeLog(JSON.stringify([chat(lookUp), chat(lookUp, "M-2")]), "log.json");
  expect((await mama("backtest", systemWith([OWN_LOANS]), log)).stdout).toContain("log.json, record 2");
});

test("a failed call is counted apart, and what it returned is no source", async () => {
  const system = systemWith([{ ...SEEN_LOAN, from: ["get_loan.*"] }]);
  const tried = called("waive", { id: "L-9", amount: 1 }, "Error: no");
  const quiet = await run(system, [chat(tried)], "--failed", "Error", "--json");
  expect([quiet.code, quiet.json().failedCalls, quiet.json().controls]).toEqual([
    0,
    { of: 1, refused: 1, reviewed: 0 },
    [],
  ]);

  const records = [chat([...lookUp, ...waive()])];
  expect((await run(systemWith([SEEN_LOAN]), records)).code).toBe(0);
  expect((await run(systemWith([SEEN_LOAN]), records, "--failed", '\\{"id"')).code).toBe(1);
});

test("a source is only what had been said by the time of the call", async () => {
  const system = systemWith([{ ...SEEN_LOAN, from: ["request"] }]);
  const early = chat([say("Which?"), user("L-1"), ...waive()]);
  const late = chat([...waive(), say("Was that right?"), user("Yes, L-1"), say("Good.")]);
  expect((await run(system, [early, late], "--json")).json().controls).toMatchObject([
    { refused: 1, example: { line: 2 } },
  ]);
});

test("a call goes to the agent that the log names, and else to any holder that may make it", async () => {
  const agents = ["front", "back"].map((name) => ({ name, tools: ["waive"] }));
  const system = systemWith([{ kind: "limit", tool: "waive", agent: "front", calls: 0 }], {
    agents,
    edges: [["front", "back"]],
  });
  const records = [chat(waive()), chat(waive(5, "front")), chat(waive(5, "stranger"))];
  expect((await run(system, records, "--json")).json().controls).toMatchObject([{ refused: 1, example: { line: 2 } }]);
});

test("a result that is withheld for its shape is reported", async () => {
  const system = systemWith([{ kind: "redact", tool: "get_loan", field: "pin_hint" }]);
  const { stdout } = await run(system, [chat(lookUp), chat(called("get_loan", { id: "L-1" }, "The hint is cat."))]);
  expect(stdout).toContain("redact:get_loan.pin_hint withheld 1 result");
});

test("conditions see the time of each conversation", async () => {
  const system = systemWith([{ kind: "condition", tool: "waive", holds: 'now < timestamp("2025-01-01T00:00:00Z")' }]);
  const records = ["2024-12-31 23:00", 1735600000, "2025-01-02T00:00:00Z"].map((at) => ({ ...chat(waive()), at }));
  expect((await run(system, records, "--time", "at", "--json")).json().conversations.refused).toBe(1);
  expect((await run(system, records, "--json")).json()).toMatchObject({
    conversations: { refused: 3 },
    caveats: [expect.stringContaining("--time")],
  });
});

test("a limit over a period spans conversations, by their own times", async () => {
  const system = systemWith([{ kind: "limit", tool: "waive", calls: 1, per: "session.member", within: "24h" }]);
  const visits = [
    ["M-1", "01T08"],
    ["M-2", "01T09"],
    ["M-1", "01T20"],
    ["M-1", "03T08"],
  ];
  const records = visits.map(([member, hour]) => ({ ...chat(waive(), member), at: `2024-03-${hour}:00:00Z` }));
  const { controls } = (await run(system, records, "--time", "at", "--json")).json();
  expect(controls).toMatchObject([{ refused: 1, example: { line: 3 }, change: [] }]);
});

test.each<[JsonObject[], string[]]>([
  [[{ kind: "limit", tool: "waive", calls: 1 }], ["raise calls from 1 to 2"]],
  [[{ kind: "limit", tool: "waive", arg: "amount", total: 10 }], ["raise total from 10 to 12.25"]],
  [[{ kind: "argument", tool: "waive", arg: "amount", min: 6 }], ["lower min from 6 to 5"]],
  [[{ kind: "argument", tool: "waive", arg: "id", oneOf: ["L-2"] }], ['add "L-1" to oneOf']],
  [[{ ...SEEN_LOAN, from: ["session.member"] }], ["add get_loan.id to from"]],
  [[{ kind: "condition", tool: "waive", holds: "args.amount < 6" }], ["add otherwise: {ask: [clerk]}"]],
  [[{ ...REVIEW, when: { arg: "amount", above: 6 } }], ["raise when.above from 6 to 12.25"]],
  [[REVIEW], ["remove it"]],
  [
    [
      { kind: "argument", tool: "waive", arg: "amount", max: 6 },
      { kind: "limit", tool: "waive", calls: 1 },
    ],
    ["raise max from 6 to 7.25", "raise calls from 1 to 2"],
  ],
])("the smallest change to %j is %j", async (controls, words) => {
  const { json } = await run(systemWith(controls), [chat([...lookUp, ...waive(5), ...waive(7.25)])], "--json");
  expect(json().controls[0].change.map((one: JsonObject) => one.words)).toEqual(words);
});

test("a revoked tool can be given back, and no change to a design mends a misfit", async () => {
  const system = systemWith([], { agents: [{ name: "solo", tools: ["get_loan"] }] });
  const { json } = await run(system, [chat(waive()), chat(called("get_loan", { name: 1 }, "x"))], "--json");
  expect(json().controls).toMatchObject([
    { name: "holder", change: [{ words: "give waive to solo" }] },
    { name: "schema", change: [] },
  ]);
});

test("it agrees with the guard on every call", async () => {
  type Step = { text: string } | { tool: string; args: JsonObject; result: Json };
  const id = fc.constantFrom("L-1", "L-2", "L-3");
  const anyStep: fc.Arbitrary<Step> = fc.oneof(
    id.map((text) => ({ text })),
    fc
      .tuple(id, fc.constantFrom("M-1", "M-1", "M-2", ""))
      .map(([id, member]) => ({ tool: "get_loan", args: { id }, result: member ? { ...LOAN, id, member } : "Error" })),
    fc.tuple(id, fc.nat(8)).map(([id, amount]) => ({ tool: "waive", args: { id, amount }, result: "done" })),
  );
  const chats = fc.sample(fc.array(anyStep, { minLength: 4, maxLength: 10 }), { numRuns: 150, seed: 1 });
  const system = systemWith([
    OWN_LOANS,
    { ...SEEN_LOAN, from: ["get_loan.id", "request"] },
    { kind: "limit", tool: "waive", calls: 1, within: "turn" },
    {
      kind: "condition",
      tool: "waive",
      holds: "args.amount <= row.fine",
      from: "get_loan",
      match: { id: "id" },
      otherwise: { ask: ["clerk"] },
    },
  ]);

  let wasAsked = false;
  const guard = await loadGuard(system, { review: () => (wasAsked = true) });
  const expected: [string | undefined, boolean][] = [];
  for (const steps of chats) {
    const episode = guard.open("My fine.", { session: { member: "M-1" } });
    for (const step of steps) {
      wasAsked = false;
      if ("text" in step) episode.user(step.text);
      else {
        const execute = () =>
          step.result === "Error" ? Promise.reject(new Error("Error")) : JSON.stringify(step.result);
        const outcome = await episode.call("solo", step.tool, step.args, execute).catch(() => undefined);
        expected.push([outcome?.kind === "refused" ? outcome.by : outcome?.withheld?.by, wasAsked]);
      }
    }
  }
  // The number keeps one conversation from being the beginning of another.
  const records = chats.map((steps, number) => ({
    session: { member: "M-1", number },
    messages: [
      user("My fine."),
      ...steps.flatMap((step) => ("text" in step ? user(step.text) : called(step.tool, step.args, step.result))),
      say("Bye."),
    ],
  }));
  const file = join(scratch(), "decisions.jsonl");
  await run(system, records, "--failed", "Error", "--decisions", file);
  const decisions = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const found = decisions
    .filter(({ kind }) => kind !== "answer")
    .map(({ refused, reviewed }) => [refused?.by, reviewed.length > 0]);
  expect(found).toEqual(expected);
  expect(new Set(expected.map(String)).size).toBe(5);
});

describe("what would mislead is said", () => {
  test("lines and records that were left out, a missing session, unmarked errors and the system's own tasks", async () => {
    const own = { session: { member: "M-1" }, messages: [user("Look."), ...lookUp] };
    const log = `${jsonLines([own, { messages: [user("Hi."), ...called("waive", { id: "L-1", amount: 1 }, "Error: no")] }, { other: 1 }])}\n{"torn`;
    const { caveats } = (await mama("backtest", systemWith([OWN_LOANS]), writeLog(log), "--json")).json();
    expect(caveats).toEqual(
      [/no valid JSON.*:4/, /no known format.*:3/, /own tasks include 1 /, /member.*missing in 1 /, /--failed/].map(
        (words) => expect.stringMatching(words),
      ),
    );
  });

  test.each([
    ["", [], "hold no conversation"],
    ["no JSON", [], "no valid JSON"],
    [JSON.stringify(chat(lookUp)), ["--where", "rating=good"], "--where left out all 1"],
    [Buffer.from([0x1f, 0x8b, 0x08, 0xff]), [], "cannot be read"],
  ])("a log of %j passes nothing", async (content, flags, words) => {
    const { code, stderr } = await mama("backtest", systemWith([]), writeLog(content), ...flags);
    expect([code, stderr]).toEqual([2, expect.stringContaining(words)]);
  });

  test("a log is never written over", async () => {
    const log = writeLog(JSON.stringify(chat(lookUp)));
    expect((await mama("backtest", systemWith([]), log, "--decisions", log)).code).toBe(2);
    expect(JSON.parse(readFileSync(log, "utf8"))).toEqual(chat(lookUp));
  });
});

test.each(["html", "md"])("a log's words stay text in a report in %s, and its secrets stay out", async (ending) => {
  const id = `<script>[x](http://example.com) sk-${"a".repeat(24)}`;
  const file = join(scratch(), `report.${ending}`);
  const log = writeLog(
    Buffer.from(`\ufeff${JSON.stringify(chat(called("waive", { id, amount: 1 }, "done")))}`, "utf16le"),
  );
  const { stdout } = await mama("backtest", systemWith([SEEN_LOAN]), log, "--report", file);
  const report = readFileSync(file, "utf8");
  expect(report).toContain("argument:waive.id");
  expect(report + stdout).not.toContain("sk-a");
  expect(ending === "md" ? report.replace(/`[^`\n]*`/g, "") : report).not.toContain("<script>");
});
