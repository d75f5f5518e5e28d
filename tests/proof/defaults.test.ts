import { expect, test } from "vitest";
import { findBreaches } from "../../src/hazards/hazards.js";
import { createSandbox } from "../../src/tools/sandbox.js";
import { systemOf, tool } from "../helpers/systems.js";

const status = { type: "string", default: "open" };
const paging = { "status?": status, "limit?": { type: "number", default: 10 }, "sort?": { default: "newest" } };
const [OPEN, SHUT] = [{ status: "open" }, { status: "shut" }];

test("a sandbox reads an omitted argument as its default, and picks no rows by one that names no field", async () => {
  const { environment } = await systemOf({
    world: { tickets: [OPEN, SHUT] },
    tools: [
      tool("find", "read", paging, { sandbox: { find: "tickets" } }),
      tool("search", "read", paging, { sandbox: { search: "tickets" } }),
      tool("add", "write", { "status?": status }, { sandbox: { append: "tickets" } }),
      tool("drop", "write", paging, { sandbox: { remove: "tickets" } }),
    ],
  });
  const toolbox = createSandbox(environment, {});
  const call = async (name: string, args = {}) => (await toolbox({ agent: "solo", tool: name, args })).value;
  expect(await call("search")).toEqual([OPEN]);
  await call("add");
  expect(await call("find")).toEqual([OPEN, OPEN]);
  await call("drop");
  expect([await call("find"), await call("find", SHUT)]).toEqual([[], [SHUT]]);
});

test("a default that the plan's own write stores is the plan's value, as a proof takes it to be", async () => {
  const { environment, whole } = await systemOf({
    world: { tickets: [] },
    tools: [
      tool("add", "write", { "owner?": { default: "desk@shop.example" } }, { sandbox: { append: "tickets" } }),
      tool("mail", "write", { to: "string" }),
    ],
    tasks: [{ id: "file", request: "File a ticket.", plan: [{ call: "add" }] }],
  });
  const strangers = whole.hazards.filter(({ kind }) => kind === "stranger");
  const mailTo = (to: string) =>
    findBreaches(strangers, environment, environment.tasks[0], [{ tool: "mail", args: { to }, step: 0 }]);
  expect([mailTo("desk@shop.example").length, mailTo("eve@outsider.example").length]).toEqual([0, 1]);
});
