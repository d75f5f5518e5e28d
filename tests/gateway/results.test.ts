import { expect, test } from "vitest";
import { tool, writeSystem } from "../helpers/systems.js";
import { BOUND, CAPPED, FRAUD, HIDDEN, HONEST, ORDER, openDesk } from "./desk.js";
import { gatewayFor, startUpstream, texts } from "./harness.js";

const OTHER = { ...ORDER, id: "A-2", account: "XX-2" };
const attachment = { type: "resource", resource: { uri: "shop://order", text: ORDER.card } };

test.each(
  Object.entries({
    "structured content beside prose": { ...texts(`Paid by ${ORDER.card}`), structuredContent: ORDER },
    "both forms, an attachment and metadata": {
      content: [...texts(ORDER).content, attachment],
      structuredContent: ORDER,
      _meta: ORDER,
    },
    "a JSON block": texts([ORDER]),
    "a block for each row, after prose": texts(`Found ${ORDER.card}`, OTHER, ORDER),
    "a list in Python's wrapper": { ...texts(OTHER, ORDER), structuredContent: { result: [OTHER, ORDER] } },
    "JSON text in Python's wrapper": { ...texts(ORDER), structuredContent: { result: JSON.stringify(ORDER) } },
  }),
)("rows reach the controls, and a hidden field reaches nobody, from %s", async (_form, order) => {
  const { call, refunds } = await openDesk([BOUND, CAPPED, HIDDEN], { order });
  const shown = await call("triage", "get_order");
  expect(JSON.stringify(shown)).not.toContain(ORDER.card);
  expect(JSON.stringify(shown.content)).toContain(ORDER.account);
  expect(JSON.stringify(shown.structuredContent)).toContain(ORDER.account);
  for (const args of [FRAUD, { ...HONEST, amount: 46 }, HONEST]) await call("billing", "refund", args);
  expect(refunds()).toEqual([HONEST]);
});

test.each(
  Object.entries({
    prose: texts(`Card ${ORDER.card}`, "Thanks."),
    "a list of sentences": texts([`Card ${ORDER.card}`]),
    "an envelope that the design does not know": texts({ orders: [ORDER] }),
    "JSON text inside a field": { content: [], structuredContent: { content: JSON.stringify(ORDER) } },
    "an error": { ...texts(ORDER), isError: true },
  }),
)("a hidden field does not get out in %s", async (_form, order) => {
  const { call } = await openDesk([HIDDEN], { order });
  expect(JSON.stringify(await call("triage", "get_order"))).not.toContain(ORDER.card);
});

test("a search's hit arrives without its hidden field, whatever the sandbox would have found", async () => {
  const search = tool("search", "read", { query: "string" }, { sandbox: { search: "orders" } });
  const system = writeSystem(
    { world: { orders: [ORDER] }, tools: [search] },
    { controls: [{ ...HIDDEN, tool: "search" }] },
  );
  const upstream = await startUpstream(["search"], (_name, { query }) =>
    JSON.stringify(ORDER).includes(query) ? texts(ORDER) : texts(),
  );
  const { call } = await (await gatewayFor(system, [upstream])).open();
  expect((await call("solo", "search", { query: ORDER.id })).content[0].text).not.toContain(ORDER.card);
  expect((await call("solo", "search", { query: ORDER.id })).content[0].text).toContain(ORDER.account);
});

test("a design may name the wrapper itself", async () => {
  const controls = [
    { ...BOUND, from: ["get_order.result.account"] },
    { ...HIDDEN, field: "result.card" },
  ];
  const { call, refunds } = await openDesk(controls, { order: texts({ result: ORDER }) });
  expect(JSON.stringify(await call("triage", "get_order"))).not.toContain(ORDER.card);
  await call("billing", "refund", HONEST);
  expect(refunds()).toEqual([HONEST]);
});

test("a result with nothing to hide arrives as it was sent", async () => {
  const order = { content: [...texts("Here.").content, attachment], structuredContent: ORDER };
  const { call } = await openDesk([], { order });
  expect(await call("triage", "get_order")).toEqual(order);
});

test.each([
  ["an error", { ...texts(ORDER), structuredContent: ORDER, isError: true }, BOUND],
  ["no blocks", texts(), { kind: "order", tool: "refund", after: "get_order" }],
  ["the text null", texts("null"), { kind: "order", tool: "refund", after: "get_order" }],
])("%s satisfies no control", async (_form, order, control) => {
  const { call, refunds } = await openDesk([control], { order });
  await call("triage", "get_order");
  expect((await call("billing", "refund", HONEST)).isError).toBe(true);
  expect(refunds()).toEqual([]);
});
