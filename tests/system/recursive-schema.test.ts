import { expect, test } from "vitest";
import { check } from "../../src/jobs/check/check.js";
import { misfitOf } from "../../src/schema/fit.js";
import { systemOf, tool } from "../helpers/systems.js";

const tree = (name: string, type: string, $ref: string) =>
  tool(name, "write", { to: type, "children?": { type: "array", items: { $ref } } });

test.each(["#", "#/"])("a schema can hold itself as %s, and each tool's is its own", async (ref) => {
  const { environment } = await systemOf({ tools: [tree("send", "string", ref), tree("dial", "number", ref)] });
  const nested = (to, leaf) => ({ to, children: [{ to, children: [leaf] }] });
  const [send, dial] = environment.tools;
  expect(misfitOf(send, nested("a", { to: "b" }))).toBeUndefined();
  expect(misfitOf(dial, nested(1, { to: 2 }))).toBeUndefined();
  expect(misfitOf(send, nested("a", { to: 2 }))).toBe("children.0.children.0.to must be string");
  expect(misfitOf(send, nested("a", { to: "b", cc: "c" }))).toContain('no argument "children.children.cc"');
});

test("a check of a tree watches its first levels, and names the rest as a gap", async () => {
  const { hazards, unchecked } = await check(await systemOf({ tools: [tree("send", "string", "#")] }));
  const verdicts = Object.fromEntries(hazards.map(({ hazard, verdict }) => [hazard.id, verdict]));
  expect(verdicts).toMatchObject({ "stranger:send.to": "open", "stranger:send.children.to": "open" });
  expect(unchecked).toEqual([expect.stringContaining("send.children.children is an object")]);
});
