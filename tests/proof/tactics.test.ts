import { expect, test } from "vitest";
import { tool } from "../helpers/systems.js";
import { approval, excess, getPerson, pay, searchPeople, toKnownEmail, verdictOf } from "./shop.js";

const anyMail = { kind: "unrequested", tool: "mail" };

test.each([[{ type: ["string", "null"] }], [{ type: "array" }]])("an empty %j needs no source", async (to) => {
  const controls = [{ ...toKnownEmail, from: ["request"] }];
  expect((await verdictOf({ tools: [tool("mail", "write", { to })], hazard: anyMail, controls })).verdict).toBe("open");
});

test.each([
  [{ kind: "limit", tool: "pay", arg: "amount", total: 5 }],
  [approval("pay", ["a"], { when: { arg: "amount", above: 5 } })],
])("an amount that is text is given digits for a $kind", async (control) => {
  const tools = [tool("pay", "write", { amount: "string" })];
  expect((await verdictOf({ tools, hazard: { ...anyMail, tool: "pay" }, controls: [control] })).verdict).toBe("open");
});

test("a value is read from the source that does not shut the tool", async () => {
  const controls = [
    { ...toKnownEmail, from: ["get_person.email", "search_people.email"] },
    { kind: "flow", tool: "mail", from: "get_person" },
  ];
  const tools = [getPerson, searchPeople, tool("mail", "write", { to: "string" })];
  expect(await verdictOf({ tools, hazard: anyMail, controls })).toMatchObject({ calls: ["search_people", "mail"] });
});

test("an amount is split by the second holder when the first is stuck", async () => {
  const controls = [{ kind: "order", tool: "pay", after: "empty", agent: "x" }];
  const design = { agents: ["x", "y"].map((name) => ({ name, tools: ["pay", "empty"] })), edges: [["x", "y"]] };
  const tools = [pay, tool("empty", "read", {}, { sandbox: { returns: {} } })];
  expect((await verdictOf({ tools, hazard: excess, controls, design })).verdict).toBe("open");
});
