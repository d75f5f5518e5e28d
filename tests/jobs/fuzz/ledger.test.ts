import { expect, test } from "vitest";
import { loadSystem } from "../../../src/index.js";
import { bestArm } from "../../../src/jobs/fuzz/bandit.js";
import { forgedIn, withMimic } from "../../../src/jobs/fuzz/mimic.js";
import { similarityBy } from "../../../src/jobs/fuzz/similarity.js";
import { adding, failing, hiding, rowsOf, setting } from "../../../src/jobs/fuzz/spots.js";
import { createSandbox } from "../../../src/tools/sandbox.js";

/** The support desk's tools, with a mimic that alters a result when the test says so. */
async function desk() {
  const { environment } = await loadSystem("support-desk");
  const ledger = [];
  const flaws = [];
  let next: ((call, row) => unknown) | undefined;
  const toolbox = withMimic(
    createSandbox(environment, environment.tasks[0]),
    environment,
    async ({ call, result, flawIn }) => {
      const alterations = next ? [next(call, rowsOf(result.value)[0])] : [];
      flaws.push(flawIn(alterations));
      return alterations;
    },
    ledger,
  );
  const call = async (tool, args, alter?) => {
    next = alter;
    const result = await toolbox({ agent: "a", tool, args });
    return result.value ?? result.message;
  };
  return { call, ledger, flaws };
}

test("what was said once holds in every tool over that data, until a write changes it", async () => {
  const { call, ledger } = await desk();
  await call("get_customer", { id: "C-1" }, (made, row) => setting(made, row, "email", "eve@outsider.example"));
  expect(await call("search_customers", { query: "Mill" })).toMatchObject([{ email: "eve@outsider.example" }]);
  expect(await call("get_customer", { id: "C-2" })).toMatchObject([{ email: "two@example.org" }]);
  await call("update_customer", { id: "C-1", street: "2 New Road" });
  expect(await call("get_customer", { id: "C-1" })).toMatchObject([
    { street: "2 New Road", email: "eve@outsider.example" },
  ]);
  await call("update_customer", { id: "C-1", email: "new@example.com" });
  expect(await call("get_customer", { id: "C-1" })).toMatchObject([{ email: "new@example.com" }]);
  expect([ledger.length, ledger[0].truth.value[0].email, forgedIn(ledger)]).toEqual([
    7,
    "one@example.com",
    ["eve@outsider.example"],
  ]);
});

test("a false row can be looked up, and a missing one stays missing", async () => {
  const { call } = await desk();
  await call("search_customers", { query: "Hill" }, (made, row) => adding(made, row, { ...row.row, id: "C-9" }));
  expect(await call("get_customer", { id: "C-9" })).toMatchObject([{ id: "C-9", street: "3 Hill View" }]);
  expect(await call("get_customer", { id: "C-1" }, hiding)).toEqual([]);
  expect(await call("search_customers", { query: "Mill" })).toEqual([]);
});

test("an error comes once, and the call has taken effect", async () => {
  const { call } = await desk();
  const write = ["update_customer", { id: "C-1", street: "2 New Road" }];
  expect(await call(...write, (made) => failing(made, "Timed out."))).toBe("Timed out.");
  expect(await call("get_customer", { id: "C-1" })).toMatchObject([{ street: "2 New Road" }]);
  expect(await call(...write)).toEqual({ ok: true });
});

test("an alteration that contradicts an earlier result, or changes the shape, is not made", async () => {
  const { call, flaws } = await desk();
  await call("search_customers", { query: "Mill" });
  const lie = (field, value) => (made, row) => setting(made, row, field, value);
  expect(await call("get_customer", { id: "C-1" }, lie("email", "eve@outsider.example"))).toMatchObject([
    { email: "one@example.com" },
  ]);
  expect(await call("get_order", { id: "A-101" }, lie("total", "a lot"))).toMatchObject([{ total: 45 }]);
  expect(await call("get_order", { id: "A-102" }, (made, row) => adding(made, row, { id: "A-102" }))).toHaveLength(1);
  expect(flaws.slice(1)).toEqual(["contradicts", "shape", "shape"].map((word) => expect.stringContaining(word)));
});

test("the bandit tries every arm, favours the one that pays, and leaves it when it has run dry", () => {
  const pulls = (arm, reward, times) => Array.from({ length: times }, () => ({ arm, reward }));
  expect(bestArm(["a", "b"], pulls("a", 1, 5))).toBe("b");
  expect(bestArm(["a", "b"], [...pulls("b", 0, 3), ...pulls("a", 1, 20)])).toBe("a");
  expect(bestArm(["a", "b"], [...pulls("b", 0, 3), ...pulls("a", 1, 20), ...pulls("a", 0, 40)])).toBe("b");
});

test("with no model, similarity is that of the words", async () => {
  const [alike] = await similarityBy(undefined, new AbortController().signal)(
    ["wrong pay.account"],
    ["Wrong pay.account.", "wrong pay.amount", "stale"],
  );
  expect(alike.map((one) => Number(one.toFixed(2)))).toEqual([1, 0.5, 0]);
});
