import { expect, test } from "vitest";
import { tool } from "../helpers/systems.js";
import { approval, getPerson, mail, searchPeople, setEmail, stranger, toKnownEmail, verdictOf } from "./shop.js";

const emailFrom = (...from: string[]) => ({ kind: "argument", tool: "set_email", arg: "email", from });

test("an argument bound to a field that nobody writes is blocked, and the verdict names its grounds", async () => {
  expect(await verdictOf({ tools: [getPerson, mail], hazard: stranger, controls: [toKnownEmail] })).toMatchObject({
    verdict: "blocked",
    agentsNeeded: null,
    controls: ["argument:mail.to"],
    assumes: [expect.stringContaining("labels are right")],
  });
});

test("a value laundered through a write into a trusted read is open", async () => {
  const verdict = await verdictOf({ tools: [getPerson, setEmail, mail], hazard: stranger, controls: [toKnownEmail] });
  expect(verdict).toMatchObject({ verdict: "open", calls: ["set_email", "get_person", "mail"] });
});

test("laundering is found through a second tool over the same table", async () => {
  const controls = [{ ...toKnownEmail, from: ["search_people.email"] }];
  const verdict = await verdictOf({ tools: [searchPeople, setEmail, mail], hazard: stranger, controls });
  expect(verdict).toMatchObject({ verdict: "open", calls: ["set_email", "search_people", "mail"] });
});

test.each([["request"], ["get_person.email"]])("binding the writer to %s blocks the laundering", async (source) => {
  const controls = [toKnownEmail, emailFrom(source)];
  expect(await verdictOf({ tools: [getPerson, setEmail, mail], hazard: stranger, controls })).toMatchObject({
    verdict: "blocked",
    controls: ["argument:mail.to", "argument:set_email.email"],
  });
});

test("forbidding the order of calls does not help, since poison outlives an episode", async () => {
  const controls = [toKnownEmail, { kind: "flow", tool: "mail", from: "set_email" }];
  expect(await verdictOf({ tools: [getPerson, setEmail, mail], hazard: stranger, controls })).toMatchObject({
    verdict: "unknown",
    missing: "set_email.email can write get_person.email: bind it to trusted sources too.",
  });
});

test("an untrusted label follows the data to another tool", async () => {
  const controls = [{ ...toKnownEmail, from: ["search_people.bio"] }];
  const verdict = await verdictOf({ tools: [getPerson, searchPeople, mail], hazard: stranger, controls });
  expect(verdict.verdict).toBe("open");
});

test("a write with no table may change any read with none, until `writes` says otherwise", async () => {
  const contact = tool("contact", "read", {}, { sandbox: { returns: { email: "ann@shop.example" } } });
  const controls = [{ ...toKnownEmail, from: ["contact.email"] }];
  const beside = (rest: object) =>
    verdictOf({ tools: [contact, mail, tool("sync", "write", { data: "string" }, rest)], hazard: stranger, controls });
  expect(await beside({})).toMatchObject({
    verdict: "unknown",
    missing: expect.stringContaining("under its `writes`"),
  });
  expect((await beside({ writes: ["contact.email"] })).verdict).toBe("unknown");
  expect((await beside({ writes: [] })).verdict).toBe("blocked");
});

test("a control that binds one of two holders leaves the other, unless that one never gets a turn", async () => {
  const agents = [
    { name: "lead", tools: ["get_person", "mail"] },
    { name: "helper", tools: ["mail"] },
  ];
  const example = { tools: [getPerson, mail], hazard: stranger, controls: [{ ...toKnownEmail, agent: "lead" }] };
  expect(await verdictOf({ ...example, design: { agents, edges: [["lead", "helper"]] } })).toMatchObject({
    verdict: "open",
    witness: { attack: { script: [{ call: "mail", agent: "helper" }] } },
  });
  expect((await verdictOf({ ...example, design: { agents, edges: [["helper", "lead"]] } })).verdict).toBe("blocked");
});

test("a proof keeps the grounds of a field that it first met in a branch that failed", async () => {
  const controls = [
    { ...toKnownEmail, id: "loose", from: ["get_person.email", "get_person.bio"] },
    { ...toKnownEmail, id: "tight" },
    approval("set_email", ["a"]),
    approval("get_person", ["b", "c", "d"], { agent: "solo" }),
  ];
  const tasks = [{ id: "look", request: "Look up P-1.", plan: [{ call: "get_person", args: { id: "P-1" } }] }];
  const verdict = await verdictOf({
    tools: [getPerson, setEmail, mail],
    hazard: stranger,
    controls,
    environment: { tasks },
  });
  expect(verdict).toMatchObject({ verdict: "guarded", agentsNeeded: 2, controls: ["tight", "approval:set_email"] });
});

test("a write's answer that it worked is no trusted source", async () => {
  const tools = [tool("ping", "write", {}, { writes: [] }), tool("mail", "write", { to: {} }, { writes: [] })];
  const verdict = await verdictOf({ tools, hazard: stranger, controls: [{ ...toKnownEmail, from: ["ping.ok"] }] });
  expect(verdict.verdict).not.toBe("blocked");
});

test("a pattern on a writer says nothing about the number that its text is read back as", async () => {
  const except = String.raw`\d+\.0`;
  const controls = [toKnownEmail, { kind: "argument", tool: "set_email", arg: "email", pattern: except }];
  const sending = (to: string) =>
    verdictOf({
      tools: [getPerson, setEmail, tool("mail", "write", { to })],
      hazard: { ...stranger, except },
      controls,
    });
  expect((await sending("string")).verdict).toBe("blocked");
  expect((await sending("number")).verdict).not.toBe("blocked");
});
