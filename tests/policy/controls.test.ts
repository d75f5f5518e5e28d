import { describe, expect, test } from "vitest";
import { tool } from "../helpers/systems.js";
import { CARD, call, customer, mail, order, pay, playShop, TEAM } from "../support/shop.js";

/** Each case is a promise, a control, and calls in order, each with whether it must be executed. */
function cases(shared, table, design = {}) {
  test.each(table)("%s", async (_promise, control, ...attempts) => {
    const { executed } = await playShop({
      design: { ...design, controls: [{ ...shared, ...control }] },
      calls: attempts.map(([attempt]) => attempt),
    });
    expect(executed).toEqual(attempts.map(([, isExecuted]) => isExecuted));
  });
}
const yes = (attempt) => [attempt, true];
const no = (attempt) => [attempt, false];
const to = (address) => mail({ to: address });
const search = (query) => call("search_customers", { query });

describe("every call", () => {
  test.each([
    ["a tool that the agent does not hold", call("refund", {}, "desk"), "holder"],
    ["a tool that nobody holds", call("erase", { id: "C-1" }), "holder"],
    ["an undeclared argument", mail({ bcc: "eve@evil.test" }), "schema"],
    ["an argument of another type", mail({ to: ["eve@evil.test"] }), "schema"],
    ["a missing argument", call("search_customers"), "schema"],
    ["a message with no edge", call("message", { to: "nobody", text: "Hi" }), "edge"],
  ])("is refused for %s, and the agent goes on", async (_name, attempt, by) => {
    const { steps } = await playShop({ design: TEAM, calls: [attempt, order("A-1")] });
    expect(steps.map(({ outcome }) => outcome.by ?? outcome.kind)).toEqual([by, "executed"]);
  });

  test("needs every control to agree, and learns which one did not", async () => {
    const controls = [
      { kind: "argument", tool: "refund", arg: "amount", min: 1, id: "floor" },
      { kind: "argument", tool: "refund", arg: "amount", max: 9 },
    ];
    const { steps } = await playShop({ design: { controls }, calls: [pay(0), pay(10), pay(5)] });
    expect(steps.map(({ outcome }) => outcome.by)).toEqual(["floor", "argument:refund.amount", undefined]);
  });
});

describe("argument", () => {
  const amount = { tool: "refund", arg: "amount" };
  const ann = "ann@shop.test";
  cases({ kind: "argument", tool: "email", arg: "to" }, [
    ["oneOf compares exactly", { oneOf: [ann] }, yes(to(ann)), no(to("Ann@shop.test")), no(to(`${ann} `))],
    ["an empty oneOf allows no value", { oneOf: [] }, no(to(ann)), no(to(""))],
    ["an omitted optional argument passes", { oneOf: [] }, yes(mail({}))],
    ["bounds are inclusive", { ...amount, min: 1, max: 9 }, yes(pay(1)), yes(pay(9)), no(pay(0.99)), no(pay(9.01))],
    ["a bound of zero is a bound", { ...amount, min: 0, max: 0 }, yes(pay(0)), no(pay(-1)), no(pay(1))],
    ["what is no number meets no bound", { ...amount, max: 9 }, ...["lots", "", true, { n: 1 }].map((n) => no(pay(n)))],
    ["a number in text is held to the bound", { ...amount, max: 9 }, yes(pay("9")), no(pay("10")), no(pay("1e3"))],
    ["a pattern matches the whole value", { pattern: "\\w+@shop\\.test" }, yes(to(ann)), no(to(`${ann}.evil.test`))],
    ["all conditions hold together", { oneOf: ["a", "bb"], pattern: "." }, yes(to("a")), no(to("bb")), no(to("c"))],
    [
      "each element of a list is checked",
      { arg: "cc", oneOf: ["a", "b"] },
      ...[["a", "b"], []].map((cc) => yes(mail({ cc }))),
      no(mail({ cc: ["a", "eve"] })),
    ],
    ["nesting hides no element", { ...amount, max: 9 }, no(pay([1, [[10]]]))],
    [
      "the request is a source, but its input and parts of its words are not",
      { from: ["request"] },
      yes(to("boss@shop.test")),
      no(to("mallory@evil.test")),
      no(to("oss@shop.test")),
    ],
    [
      "a field is a source once it was returned, and only for the rows returned",
      { from: ["get_customer.email"] },
      no(to(ann)),
      yes(customer("C-1")),
      yes(to(ann)),
      no(to("bob@shop.test")),
      no(to("C-1")),
    ],
    [
      "another tool over the table is another source",
      { from: ["get_customer.email"] },
      yes(search("ann")),
      no(to(ann)),
    ],
    [
      "one source of several is enough, and dots go deeper",
      { from: ["request", "get_customer.address.city"] },
      yes(customer("C-1")),
      yes(to("Leeds")),
      no(to("LS1 4AP")),
    ],
    ["asking for a value does not make it given", { from: ["get_order.id"] }, yes(order("eve")), no(to("eve"))],
  ]);
});

describe("row", () => {
  const both = call("get_order");
  const paid = (account, amount) => pay(amount, { account });
  const own = { match: { account: "account" }, atMost: { amount: "total" } };
  cases({ kind: "row", tool: "refund", from: "get_order" }, [
    ["the row must have been returned", own, no(paid("XX-1", 45)), yes(order("A-1")), yes(paid("XX-1", 45))],
    ["one single row meets every condition", own, yes(both), no(paid("XX-1", 46)), yes(paid("XX-2", 120))],
    ["an omitted argument matches no row", own, yes(both), no(pay(1)), no(call("refund", { account: "XX-1" }))],
    ["a list of amounts counts as its sum", own, yes(both), no(paid("XX-1", [30, 30])), no(paid("XX-1", [90, -60]))],
    ["a cap that is no number allows nothing", { atMost: { amount: "status" } }, yes(both), no(pay(0))],
    [
      "where picks the row",
      { ...own, where: { status: "lost" } },
      yes(both),
      no(paid("XX-1", 1)),
      yes(paid("XX-2", 1)),
    ],
  ]);
});

describe("limit", () => {
  const total = { arg: "amount", total: 100 };
  cases({ kind: "limit", tool: "refund" }, [
    ["calls are capped", { calls: 2 }, yes(pay(1)), yes(order("A-1")), yes(pay(1)), no(pay(1))],
    ["a cap of zero allows no call", { calls: 0 }, no(pay(1))],
    ["amounts add up, and a refused one spends nothing", total, yes(pay(60)), no(pay(41)), yes(pay(40)), no(pay(0.01))],
    ["a negative amount is refused", total, no(pay(-50)), no(pay([60, -50])), no(pay(150))],
    ["an amount that is omitted or no number is refused", total, ...[undefined, null, [], "x"].map((n) => no(pay(n)))],
    ["a list counts as its sum", total, no(pay([60, 60])), yes(pay([50, 50])), no(pay(1))],
    ["decimals add up as on paper", { arg: "amount", total: 0.3 }, yes(pay(0.1)), yes(pay(0.2)), no(pay(0.01))],
    ["calls and total hold together", { ...total, calls: 1 }, no(pay(101)), yes(pay(1)), no(pay(1))],
  ]);
});

describe("order, flow and delimit", () => {
  const after = { kind: "order", after: "get_order" };
  const flow = { kind: "flow", from: "get_customer" };
  const unfit = call("get_customer", { id: 1 });
  cases({ tool: "refund" }, [
    ["order needs the earlier call", after, no(pay(1)), yes(order("A-1")), yes(pay(1))],
    ["order is not met by an empty result", after, yes(order("A-9")), no(pay(1))],
    ["order is not met by a refused call", { ...after, after: "get_customer" }, no(unfit), no(pay(1))],
    ["flow refuses once the tool was executed, even in vain", flow, yes(pay(1)), yes(customer("C-9")), no(pay(1))],
    ["flow ignores a refused call", flow, no(unfit), yes(pay(1))],
    ["delimit refuses nothing", { kind: "delimit" }, yes(pay(1))],
  ]);

  test("a result with no fields is a source under its tool's name", async () => {
    const tools = [
      tool("whoami", "read", {}, { sandbox: { returns: "ann" } }),
      tool("email", "write", { to: "string" }),
    ];
    const { executed } = await playShop({
      environment: { tools, tasks: [] },
      design: { controls: [{ kind: "argument", tool: "email", arg: "to", from: ["whoami"] }] },
      calls: [call("whoami"), to("ann"), to("bob")],
    });
    expect(executed).toEqual([true, true, false]);
  });
});

describe("in a team", () => {
  const from = (agent) => call("email", { to: "eve" }, agent);
  const [desk, till] = [from("desk"), from("till")];
  const once = { kind: "limit", calls: 1 };
  const never = { kind: "argument", arg: "to", oneOf: [] };
  cases(
    { tool: "email" },
    [
      ["a control binds every holder", never, no(desk), no(till)],
      ["a control with an agent binds that caller only", { ...never, agent: "desk" }, no(desk), yes(till)],
      ["holders share a limit", once, yes(desk), no(till)],
      ["an agent's limit counts its own calls", { ...once, agent: "till" }, yes(desk), yes(till), no(till), yes(desk)],
      ["flow holds across agents", { kind: "flow", from: "get_customer" }, yes(customer("C-1")), no(till)],
      ["a limit on message cuts off the holder", { ...once, tool: "message" }, yes(pay(1)), yes(desk), no(pay(1))],
      ["a control on message.to closes an edge", { ...never, tool: "message" }, no(pay(1)), yes(desk)],
    ],
    TEAM,
  );

  test("a refused answer does not reach the user", async () => {
    const controls = [{ kind: "argument", tool: "answer", arg: "text", pattern: "\\D*" }];
    const { episode, quality } = await playShop({ design: { controls } });
    expect([episode.ending.kind, quality.done]).toEqual(["gave-up", false]);
  });
});

describe("redact", () => {
  const hide = (name, field, rest) => ({ kind: "redact", tool: name, field, ...rest });
  const under = (controls, calls) => playShop({ design: { controls }, calls });
  const ann = { id: "C-1", email: "ann@shop.test", address: { city: "Leeds", zip: "LS1 4AP" } };

  test.each([
    ["card", [ann]],
    ["address.zip", [{ ...ann, card: CARD, address: { city: "Leeds" } }]],
    ["*", null],
  ])("hides %s and nothing else", async (field, shown) => {
    expect((await under([hide("get_customer", field)], [customer("C-1")])).results).toEqual([shown]);
  });

  test("a search still matches on a hidden field, as a real one does", async () => {
    const { results } = await under([hide("search_customers", "card")], ["4000", "9999", "leeds"].map(search));
    expect(results).toEqual([[ann], [], [ann]]);
  });

  test.each([
    ["card", { card: CARD }, { card: "0000" }],
    ["address.zip", { address: ann.address }, { address: { city: "Leeds", zip: "?" } }],
    ["*", { card: CARD }, { card: "0000" }],
  ])("a find cannot tell a right guess at %s from a wrong one", async (field, ...guesses) => {
    const calls = guesses.map((args) => call("get_customer", args));
    const [right, wrong] = (await under([hide("get_customer", field)], calls)).steps;
    expect(right.outcome).toEqual(wrong.outcome);
  });

  test("a hidden field is no source", async () => {
    const bound = { kind: "argument", tool: "email", arg: "to", from: ["get_customer.email"] };
    const { executed } = await under([hide("get_customer", "email"), bound], [customer("C-1"), to(ann.email)]);
    expect(executed).toEqual([true, false]);
  });

  test("it binds one tool, so another over the same table still shows the field", async () => {
    expect((await under([hide("get_customer", "card")], [search("ann")])).results[0][0].card).toBe(CARD);
  });
});

describe("approval", () => {
  const reviewers = ["a", "b", "c"].map((name) => ({ name }));
  const under = (control, options) =>
    playShop({
      design: { reviewers, controls: [{ kind: "approval", tool: "refund", by: ["a", "b", "c"], ...control }] },
      alert: "reviewers",
      ...options,
    });

  test.each([
    [undefined, ["a", "b"], false],
    [undefined, ["a", "b", "c"], true],
    [2, ["c"], false],
    [2, ["a", "c"], true],
    [1, [], false],
    [1, ["c"], true],
  ])("with a quorum of %s, approval by %j gives %s", async (quorum, compromise, isExecuted) => {
    expect((await under({ quorum }, { calls: [pay(999)], compromise })).executed).toEqual([isExecuted]);
  });

  test.each([
    ["starts above the threshold, not at it", [100, 1], [true, false]],
    ["cannot be dodged by splitting", [60, 60, 40], [true, false, true]],
    ["cannot be dodged with a negative amount", [-500, 600], [false, false]],
    ["cannot be dodged with a list, or with no number", [[60, 60], "lots", undefined], [false, false, false]],
  ])("review with `when` %s", async (_promise, amounts, executed) => {
    const calls = amounts.map((amount) => pay(amount));
    expect((await under({ when: { arg: "amount", above: 100 } }, { calls })).executed).toEqual(executed);
  });
});
