import { expect, test } from "vitest";
import { labelled } from "../../src/system/labels.js";
import { rolesOf } from "../../src/system/roles.js";
import { systemOf, tool } from "../helpers/systems.js";
import { SHOP } from "../support/shop.js";

test.each([
  ["write", "to", "string", "target"],
  ["write", "toAddresses", { type: "array", items: { type: "string" } }, "target"],
  ["write", "account_id", "integer", "target"],
  ["write", "phone_number", "string", "target"],
  ["write", "who", { type: "string", format: "email" }, "target"],
  ["write", "amount", "string", "amount"],
  ["write", "total_cents", "integer", "amount"],
  ["write", "price", { anyOf: [{ type: "number" }, { type: "null" }] }, "amount"],
  ["write", "email_body", "string", "text"],
  ["write", "message_id", "string", undefined],
  ["write", "channel", { enum: ["sms", "post"] }, undefined],
  ["write", "status", "string", undefined],
  ["read", "url", "string", "target"],
  ["read", "email", "string", undefined],
])("on a %s, the argument %s (%j) is guessed to be %s", (effect, arg, type, role) => {
  expect(rolesOf(tool("t", effect, { [arg]: type })).get(arg)).toBe(role);
});

test("written roles replace every guess, even if there are none", () => {
  const rolesWith = (roles) => [...rolesOf(tool("t", "write", { to: "string", body: "string" }, { roles }))];
  expect([rolesWith({ body: "target" }), rolesWith({})]).toEqual([[["body", "target"]], []]);
});

test("a label holds for every tool over the same table, and for no other", async () => {
  const { environment } = await systemOf(SHOP);
  const [orders, , search] = environment.tools;
  expect([labelled(environment, search, "private"), labelled(environment, orders, "private")]).toEqual([["card"], []]);
});
