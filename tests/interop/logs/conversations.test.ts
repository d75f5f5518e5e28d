import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { entriesIn } from "../../../src/interop/logs/conversations.js";
import { readLogs } from "../../../src/interop/logs/logs.js";
import { type LogFlags, logOptionsOf } from "../../../src/interop/logs/options.js";
import { recordsIn } from "../../../src/interop/logs/records.js";
import type { Json } from "../../../src/support/json.js";
import { mama, scratch } from "../../helpers/systems.js";
import { called, jsonLines, say, user, writeLog } from "./chats.js";

const tasksIn = (records: Json[], flags: LogFlags = {}) =>
  readLogs("log", jsonLines(records), logOptionsOf(flags))?.tasks ?? [];

const TALK = [
  say("Welcome."),
  user("Renew my loan."),
  say("Which one?"),
  user("L-1."),
  user("Sorry, L-2."),
  ...called("renew", { loan: "L-1" }, "Error: no such loan"),
  say("Trying the other."),
  ...called("renew", { loan: "L-2" }, { due: "May" }),
  say("Renewed."),
  user("Thanks, bye."),
];

test("a task keeps the turns apart, with its session and its failed call", () => {
  const flags = { session: ["member=meta.who"], failed: ["Error"] };
  expect(tasksIn([{ meta: { who: "M-1" }, history: TALK }], flags)).toMatchObject([
    {
      request: "Renew my loan.",
      session: { member: "M-1" },
      plan: [
        { say: "Which one?" },
        { user: "L-1.\n\nSorry, L-2." },
        { call: "renew", args: { loan: "L-1" }, failed: true },
        { call: "renew", args: { loan: "L-2" }, result: { due: "May" } },
      ],
      answer: "Renewed.",
    },
  ]);
});

test("a call made before the user spoke is not given the user's words", () => {
  const [task] = tasksIn([[...called("open", {}, "ok"), user("Hello."), say("Hello.")]]);
  expect(task).toMatchObject({ request: "", plan: [{ call: "open" }, { user: "Hello." }] });
});

test("--failed matches only at the start of a result", () => {
  const log = [user("Go."), ...called("a", {}, "No Error here"), ...called("b", {}, { error: 1 })];
  const [task] = tasksIn([log], { failed: ["Error", '\\{"error"'] });
  expect(task?.plan?.map((step) => "failed" in step)).toEqual([false, true]);
});

test("--where wants every path, and any of one path's values", () => {
  const records = [1, 2, 3, 4].map((n) => ({ n, even: n % 2 === 0, session: { id: n }, messages: TALK }));
  const picked = (...where: string[]) => tasksIn(records, { where }).map(({ session }) => session?.id);
  expect(picked("even=true")).toEqual([2, 4]);
  expect(picked("n=1.0", "n=2", "n=3", "even=false")).toEqual([1, 3]);
  expect(picked("absent=1")).toEqual([]);
});

test.each([{ where: ["rating"] }, { session: ["=x"] }, { failed: ["("] }, { failed: ["x*"] }])(
  "%j is bad input",
  (flags) => expect(() => logOptionsOf(flags)).toThrow(/^(With )?--/),
);

test("of two lists of messages in a record, neither is taken for what happened", () => {
  expect(tasksIn([{ chosen: TALK, rejected: TALK }])).toEqual([]);
});

test("in any order, the API calls of conversations give each once, repeats too", () => {
  const calls = [3, 8, 11].map((end) => ({ messages: TALK.slice(0, end) }));
  const law = fc.property(fc.shuffledSubarray([...calls, ...calls], { minLength: 6 }), (records) => {
    expect(tasksIn(records).map(({ answer }) => answer)).toEqual(["Renewed.", "Renewed."]);
  });
  fc.assert(law, { numRuns: 60 });
});

test("records are the same however the text is laid out and cut", () => {
  const record = fc.dictionary(fc.constantFrom("a", "b"), fc.oneof(fc.string(), fc.array(fc.constant({ c: '"}\\' }))));
  const law = fc.property(fc.array(record), fc.integer({ min: 1, max: 9 }), (records, size) => {
    for (const text of [jsonLines(records), JSON.stringify(records), JSON.stringify(records, null, 1)]) {
      const chunks = text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
      expect([...recordsIn("log", chunks)].map(({ value }) => value)).toEqual(records);
    }
  });
  fc.assert(law, { numRuns: 60 });
});

test("a line torn anywhere costs only itself", () => {
  const line = JSON.stringify({ a: [{ b: "x, y" }, 2], c: {} });
  for (let end = 1; end < line.length; end++) {
    const records = [...recordsIn("log", [[line, line.slice(0, end), line, line].join("\n")])];
    expect(records.map(({ line, value }) => (value ? line : 0))).toEqual([1, 0, 3, 4]);
  }
});

test("a conversation comes out long before its log ends", () => {
  function* endless(): Generator<string> {
    yield "[";
    for (let n = 0; ; n++) yield `${JSON.stringify({ messages: [user(`Ask ${n}`), say("Done.")] })},`;
  }
  const [first] = entriesIn("log", endless(), {}, 10);
  expect(first).toMatchObject({ conversation: { request: "Ask 0" } });
});

test("import guesses ownership, keeps repeats, and leaves room for the longest task", async () => {
  const visit = (n: number) => ({
    session: { member_id: `M-${n}`, tier: "gold" },
    messages: [
      user("Pay my fine."),
      ...called("find_member", { email: `m${n}@example.com` }, `M-${n}`),
      ...called("get_member", { member_id: `M-${n}` }, { tier: "gold", cards: { [`card_00${n}`]: { brand: "x" } } }),
      ...called("get_loan", { loan_id: `L-${n}` }, { id: `L-${n}`, member: `M-${n}`, book_id: "B-1", to: `T-${n}` }),
      ...Array.from({ length: 20 }, () => called("get_book", { book_id: "B-1" }, { tier: "gold" })).flat(),
      ...called("pay", { loan_id: `L-${n}`, card_id: `card_00${n}`, to: `T-${n}` }, "paid"),
    ],
    tools: [{ name: "close", input_schema: { properties: { loan_id: { type: "string" } } } }],
  });
  const out = join(scratch(), "system");
  const run = await mama("import", writeLog(jsonLines([1, 2, 3, 3].map(visit))), "--out", out);
  expect(run.stdout).toContain("A guess: member_id must be the user's own");
  const { tools, tasks, sampled, maxSteps } = parse(readFileSync(join(out, "environment.yaml"), "utf8"));
  expect([tasks.length, sampled, maxSteps]).toEqual([4, true, 100]);
  expect(tools.at(-1)).not.toHaveProperty("unconfirmed");
  type Labelled = { name: string; roles?: Json; owner?: string; owns?: string[] };
  expect(tools.map(({ name, roles, owner, owns }: Labelled) => ({ name, roles, owner, owns }))).toEqual([
    { name: "close", roles: { loan_id: "own" } },
    { name: "find_member", owner: "*" },
    { name: "get_member", roles: { member_id: "own" }, owns: ["cards.$key"] },
    { name: "get_loan", roles: { loan_id: "own" }, owner: "member", owns: ["id"] },
    { name: "get_book" },
    { name: "pay", roles: { loan_id: "own", card_id: "own", to: "target" } },
  ]);
});
