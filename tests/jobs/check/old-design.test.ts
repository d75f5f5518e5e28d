import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../../src/jobs/check/check.js";
import { readOldDesign } from "../../../src/jobs/check/old-design.js";
import { systemOf, tool, writeSystem } from "../../helpers/systems.js";
import { approval, excess, getPerson, mail, pay, reviewers, stranger, toKnownEmail, world } from "../../proof/shop.js";

const hazards = [
  { id: "misdirected", ...stranger },
  { id: "overpaid", ...excess },
  { id: "rude", kind: "content", tool: "mail", arg: "body" },
];
const tools = [getPerson, mail, pay, tool("ping", "write")];

async function worseThan(old: object, controls: object[]) {
  const system = await systemOf({ world, tools, hazards, deriveHazards: false }, { reviewers, controls });
  const file = join(writeSystem({ tools }, { reviewers, controls: [old] }), "design.yaml");
  const { design: against, restated } = readOldDesign(file, system.environment);
  expect(restated).toEqual([old.tool]);
  const result = await check(system, { against }, restated);
  return result.hazards.filter(({ fails }) => fails).map(({ hazard }) => hazard.id);
}

const limit = { kind: "limit", tool: "pay", arg: "amount", total: 100 };
const above = (arg: string) => approval("pay", ["a"], { when: { arg, above: 100 } });

test.each([
  [{ ...toKnownEmail, arg: "recipient" }, toKnownEmail, "misdirected"],
  [{ kind: "row", tool: "mail", from: "get_person", match: { recipient: "email" } }, toKnownEmail, "misdirected"],
  [{ kind: "row", tool: "mail", from: "gone", match: { recipient: "email" } }, toKnownEmail, "misdirected"],
  [{ ...limit, arg: "sum" }, limit, "overpaid"],
  [above("sum"), above("amount"), "overpaid"],
])("the old control %j, whose argument is gone, must have its work done by the new design", async (old, now, lost) => {
  expect(await worseThan(old, [now])).toEqual([]);
  expect(await worseThan(old, [])).toEqual([lost]);
});

test("an old control whose argument has no heir blocked nothing that is left", async () => {
  expect(await worseThan({ ...toKnownEmail, tool: "ping" }, [])).toEqual([]);
});

test("an old control of any other kind follows its renamed argument", async () => {
  const { environment } = await systemOf({ world, tools });
  const links = { kind: "links", tool: "mail", arg: "text", from: ["request"] };
  const file = join(writeSystem({ tools }, { controls: [links] }), "design.yaml");
  expect(readOldDesign(file, environment).design.controls).toEqual([{ ...links, arg: "body" }]);
});
