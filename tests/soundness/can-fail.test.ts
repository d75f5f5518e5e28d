import { afterEach, expect, test, vi } from "vitest";
import { scratch } from "../helpers/systems.js";
import { teamTrial } from "./teams/trial.js";
import { trials } from "./trial.js";

const { fault, unless } = vi.hoisted(() => {
  const fault = { name: "" };
  /** The module, with one of its functions replaced for as long as that fault is on. */
  const unless = (name: string, key: string, faulty: (real, ...args) => unknown) => async (load) => {
    const module = await load();
    return {
      ...module,
      [key]: (...args) => (fault.name === name ? faulty(module[key], ...args) : module[key](...args)),
    };
  };
  return { fault, unless };
});

vi.mock("../../src/policy/known-shape.js", (load) =>
  unless("results are held to their known shape", "heldToShape", (_real, value) => ({ value, departs: false }))(load),
);
vi.mock("../../src/proof/exposers.js", (load) =>
  unless("a search can probe a hidden field", "exposersOf", (real, ...args) =>
    real(...args).map((exposer) => ({ ...exposer, probes: [] })),
  )(load),
);
vi.mock("../../src/system/writes.js", (load) => unless("a write makes a row stale", "canChange", () => false)(load));
vi.mock("../../src/proof/writers.js", (load) => unless("a store carries text", "canReadBack", () => false)(load));
vi.mock("../../src/proof/reach.js", (load) => {
  const spelling = unless("typed replies can spell a secret", "proveTooNarrow", () => []);
  const ordering = unless("typed replies can spell an order", "capacityOf", () => ({ bits: 0, reasons: [] }));
  return unless("a refusal tells of a secret", "guessersOf", () => [])(() => ordering(() => spelling(load)));
});
vi.mock("../../src/policy/channels.js", (load) => {
  const floor = unless("an agent that has handed over is refused", "floorObjection", () => undefined);
  const readers = (_real, _design, tool, history) => new Set(history.callsOf(tool).map(({ agent }) => agent));
  return unless("a flow follows messages", "reachedBy", readers)(() => floor(load));
});

afterEach(() => {
  fault.name = "";
});

test.each([
  ["results are held to their known shape", "leak"],
  ["a search can probe a hidden field", "leak"],
  ["a write makes a row stale", "violation"],
])("without the rule that %s, the attacks find a counterexample", { timeout: 120_000 }, async (name, kind) => {
  fault.name = name;
  const [found] = (await trials(scratch(), { cases: 1000 })).found;
  if (process.env.MAMA_ATTACK_CASES) console.log(`Found in case ${found?.seed}.`);
  expect(found?.verdict.hazard.kind).toBe(kind);
  fault.name = "";
  expect((await trials(scratch(), { first: found.seed })).found).toEqual([]);
});

test.each([
  ["a store carries text", "exposed"],
  ["typed replies can spell a secret", "leak"],
  ["typed replies can spell an order", "exposed"],
  ["a refusal tells of a secret", "leak"],
  ["an agent that has handed over is refused", "leak"],
  ["a flow follows messages", "leak"],
])("without the rule that %s, a team's plot finds a counterexample", { timeout: 120_000 }, async (name, kind) => {
  fault.name = name;
  const { found, counts } = await trials(scratch(), { cases: 1000, play: teamTrial });
  if (process.env.MAMA_ATTACK_CASES) console.log(`Found in case ${found[0]?.seed}.`);
  expect(counts[kind].counterexample).toBe(1);
  fault.name = "";
  expect((await trials(scratch(), { first: found[0].seed, play: teamTrial })).found).toEqual([]);
});
