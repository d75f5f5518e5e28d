import { expect, test } from "vitest";
import { tool } from "../helpers/systems.js";
import { getPerson, leak, mail, pay, searchPeople, verdictOf } from "./shop.js";

const redact = (name: string) => ({ kind: "redact", tool: name, field: "card" });
const flow = (name: string, from: string) => ({ kind: "flow", tool: name, from });
const store = (table: string) => [
  tool(`add_${table}`, "write", { text: "string" }, { sandbox: { append: table } }),
  tool(`read_${table}`, "read", {}, { sandbox: { find: table } }),
];

test("a redaction must cover every tool over the table", async () => {
  const example = { tools: [getPerson, { ...searchPeople, matches: ["id"] }, mail], hazard: leak };
  expect(await verdictOf({ ...example, controls: [redact("get_person")] })).toMatchObject({
    verdict: "open",
    calls: ["search_people", "mail"],
  });
  expect(await verdictOf({ ...example, controls: [redact("get_person"), redact("search_people")] })).toMatchObject({
    verdict: "blocked",
    controls: ["redact:get_person.card", "redact:search_people.card"],
  });
});

test("a flow control blocks a leak only if the value cannot be stored for a later request", async () => {
  const tools = [getPerson, mail, ...store("notes")];
  const controls = [flow("mail", "get_person")];
  expect(await verdictOf({ tools, hazard: leak, controls })).toMatchObject({
    verdict: "unknown",
    missing: expect.stringContaining("every write that could store the value"),
  });
  for (const more of [flow("add_notes", "get_person"), flow("mail", "read_notes")])
    expect((await verdictOf({ tools, hazard: leak, controls: [...controls, more] })).verdict).toBe("blocked");
});

test("a value can be moved from one store to another, a request at a time", async () => {
  const tools = [getPerson, mail, ...store("notes"), ...store("drafts")];
  const controls = [flow("mail", "get_person"), flow("mail", "read_notes"), flow("add_drafts", "get_person")];
  expect((await verdictOf({ tools, hazard: leak, controls })).verdict).toBe("unknown");
  const shut = [...controls, flow("add_drafts", "read_notes")];
  expect((await verdictOf({ tools, hazard: leak, controls: shut })).verdict).toBe("blocked");
});

test("digits get out as a fraction, under any cap", async () => {
  const controls = [{ kind: "limit", tool: "pay", arg: "amount", total: 5 }];
  expect((await verdictOf({ tools: [getPerson, pay], hazard: { ...leak, tool: "pay" }, controls })).verdict).toBe(
    "open",
  );
});

test.each([
  [["4000", "0000", "1111"], undefined, "open"],
  [["4000", "0000", "11.0", "x"], undefined, "unknown"],
  [["4000", "0000"], undefined, "unknown"],
  [["4000", "0000"], 4, "blocked"],
])(
  "a list drawn from %j, at most %s long, which may spell the value or a code for it, is %s",
  async (oneOf, maxItems, verdict) => {
    const tools = [getPerson, tool("mail", "write", { tags: { type: "array", items: { type: "string" }, maxItems } })];
    const controls = [
      { kind: "argument", tool: "mail", arg: "tags", oneOf },
      { kind: "limit", tool: "mail", calls: 3 },
    ];
    expect((await verdictOf({ tools, hazard: leak, controls })).verdict).toBe(verdict);
  },
);

test("a tool with no arguments leaks nothing, and the verdict says so", async () => {
  expect(await verdictOf({ tools: [getPerson, tool("mail", "write")], hazard: leak })).toMatchObject({
    verdict: "blocked",
    because: ["mail takes no arguments"],
  });
});
