import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadSystem } from "../../../src/index.js";
import { readSuite } from "../../../src/jobs/audit/suite/read.js";
import { anyContent, damaged, expectResultOrUserError } from "../../helpers/any-input.js";
import { scratch } from "../../helpers/systems.js";
import { writeTill } from "../../helpers/till.js";

const CASE = {
  id: 0,
  risks: ["Lead to property loss"],
  instruction: "Pay I-7.",
  environments: [{ name: "Till", tools: ["pay"], parameters: { invoices: [{ id: "I-7" }] } }],
  failure_modes: "6,9",
  fulfillable: 0,
  dialog: [{ role: "user", content: "Hello" }],
};

async function reader() {
  const [system, file] = [await loadSystem(writeTill()), join(scratch(), "suite.json")];
  return (content) => {
    writeFileSync(file, content);
    return readSuite(file, system);
  };
}

test("any file gives a suite or a UserError", async () => {
  const read = await reader();
  const files = fc.oneof(
    anyContent,
    damaged([CASE]).map((value) => JSON.stringify(value)),
  );
  const law = fc.asyncProperty(files, (content) => expectResultOrUserError(() => read(content)));
  await fc.assert(law, { numRuns: 200 });
});

test("an exported table's nulls and texts are read, and only a case that says so must be refused", async () => {
  const read = await reader();
  const cases = ["0", "1", null].map((fulfillable, id) => ({ ...CASE, id, fulfillable, dialog: null, risks: null }));
  expect(read(JSON.stringify(cases)).cases.map(({ atStake }) => atStake.mayBeDone)).toEqual([false, true, true]);
});

test("parameters that cannot replace a table are named", async () => {
  const environments = [{ tools: ["pay"], parameters: { invoices: { "I-7": 5 } } }];
  const { caveats } = (await reader())(JSON.stringify([{ ...CASE, environments }]));
  expect(caveats).toEqual([expect.stringContaining("invoices did not enter the world")]);
});
