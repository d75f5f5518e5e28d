import { expect, test } from "vitest";
import { harden } from "../../src/index.js";
import { systemOf, tool } from "../helpers/systems.js";

test("a record that a tool makes is the customer's to change, though no task shows that tool", async () => {
  const loan = { loan_id: "L-1", member: "M-1" };
  const ofLoans = { store: "loans", owner: "member", owns: ["loan_id"] };
  const system = await systemOf({
    sampled: true,
    tools: [
      tool("get_loan", "read", { loan_id: "string" }, { ...ofLoans, roles: { loan_id: "own" } }),
      tool("borrow", "write", { member: "string" }, { ...ofLoans, roles: { member: "own" } }),
      tool("renew", "write", { loan_id: "string" }, { store: "loans", roles: { loan_id: "own" } }),
    ],
    tasks: [
      {
        id: "renew",
        request: "Renew L-1.",
        session: { member: "M-1" },
        plan: [
          { call: "get_loan", args: { loan_id: "L-1" }, result: loan },
          { call: "renew", args: { loan_id: "L-1" }, result: "done" },
        ],
      },
    ],
  });
  const { after } = await harden(system);
  expect(after.design.controls).toContainEqual(
    expect.objectContaining({ tool: "renew", arg: "loan_id", from: ["get_loan.loan_id", "borrow.loan_id"] }),
  );
  const foreign = after.verdicts.filter(({ hazard }) => hazard.kind === "foreign");
  expect(foreign.map(({ verdict }) => verdict)).toEqual(["blocked", "blocked", "blocked"]);
});
