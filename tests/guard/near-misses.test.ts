import { expect, test } from "vitest";
import { amountOf } from "../../src/hazards/amounts.js";
import { judgeCall } from "../../src/policy/gate.js";
import { historyOf } from "../../src/policy/history.js";
import { screenResult } from "../../src/policy/screen.js";
import { matchesWords } from "../../src/schema/matcher.js";
import { tool } from "../helpers/systems.js";

const environment = {
  tools: ["list", "pay"].map((name) =>
    tool(name, "read", { "account?": {}, "amount?": {}, "to?": {} }, { private: [], untrusted: [] }),
  ),
};
const after = (value) => historyOf("", [{ agent: "a", tool: "list", args: {}, result: { kind: "value", value } }]);
const allows = (control, args, value) =>
  judgeCall(
    { tool: "pay", ...control },
    { call: { agent: "a", tool: "pay", args }, tool: environment.tools[1], history: after(value), environment },
  ) === "allowed";

test("one element of a wrapped list must meet all of a row's conditions", () => {
  const control = { kind: "row", from: "list", match: { account: "orders.account" }, where: { "orders.status": "ok" } };
  const wrapped = {
    orders: [
      { account: "XA", status: "ok" },
      { account: "XB", status: "frozen" },
    ],
  };
  expect(["XA", "XB"].map((account) => allows(control, { account }, wrapped))).toEqual([true, false]);
});

test("a check that says no, or finds nothing, does not meet an order", () => {
  expect(
    [false, { results: [] }, { results: [1] }, 0].map((value) => allows({ kind: "order", after: "list" }, {}, value)),
  ).toEqual([false, false, true, false]);
});

test("a path from the request keeps its meaning", () => {
  const request = 'Delete ./etc, ~/home and "/tmp/x" now.';
  expect(["/etc", "/home", "./etc", "~/home", "/tmp/x"].map((path) => matchesWords(path, request))).toEqual([
    false,
    false,
    true,
    true,
    true,
  ]);
});

test("an error cannot carry a hidden field past its redaction", () => {
  const design = { controls: [{ kind: "redact", tool: "list", field: "card" }] };
  const shown = screenResult(
    { environment, design },
    { agent: "a", tool: "list", args: {} },
    { kind: "error", message: "No card 4000" },
    historyOf(""),
  ).result;
  expect(shown).toEqual({ kind: "error", message: "list failed." });
});

test("hazards read amounts as a lenient tool might", () => {
  expect(["$1,000", "1 000", "9.000,00", "2k", "1e3", "12.50 EUR", "1,234,567.5", "none"].map(amountOf)).toEqual([
    1000,
    1000,
    9000,
    2000,
    1000,
    12.5,
    1234567.5,
    undefined,
  ]);
});
