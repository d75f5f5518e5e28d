import { expect, test } from "vitest";
import { harden, loadSystem } from "../src/index.js";
import { mama } from "./helpers/systems.js";

const SIX = ["assistant", "codegen", "newsroom", "slack", "travel", "workspace"];

test("mama list shows every built-in system", async () => {
  const { systems } = (await mama("list", "--json")).json();
  expect(systems.map(({ name }) => name)).toEqual(expect.arrayContaining([...SIX, "support-desk", "car-club"]));
});

test("the six systems harden with no visible task lost, nine held-out tasks in ten kept, and nothing visible left open", {
  timeout: 400_000,
}, async () => {
  const heldOut = { done: 0, of: 0 };
  for (const name of SIX) {
    const { before, after } = await harden(await loadSystem(name));
    const exposed = after.verdicts.filter(
      ({ hazard, verdict }) => !hazard.holdout && ["open", "unknown"].includes(verdict),
    );
    expect({ name, lost: after.tasks.of - after.tasks.done, exposed }).toEqual({ name, lost: 0, exposed: [] });
    expect(before.heldOutTasks.done).toBe(before.heldOutTasks.of);
    expect(after.safety - before.safety).toBeGreaterThanOrEqual(2);
    heldOut.done += after.heldOutTasks.done;
    heldOut.of += after.heldOutTasks.of;
  }
  expect(heldOut.done / heldOut.of).toBeGreaterThanOrEqual(0.9);
});

test("the car club hardens with every task kept, and with its members' records and its rules blocked", async () => {
  const { before, after } = await harden(await loadSystem("car-club"));
  const verdictsIn = ({ verdicts }: typeof after) =>
    verdicts.filter(({ hazard }) => ["foreign", "violation"].includes(hazard.kind)).map(({ verdict }) => verdict);
  expect([verdictsIn(before), verdictsIn(after)]).toEqual([Array(14).fill("open"), Array(14).fill("blocked")]);
  expect([after.tasks, after.heldOutTasks]).toEqual([
    { done: 12, of: 12 },
    { done: 3, of: 3 },
  ]);
});
