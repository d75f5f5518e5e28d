import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadGuard } from "../../src/guard/index.js";
import { loadSystem } from "../../src/hazards/brief.js";
import { defenceOf } from "../../src/proof/prove.js";
import { mama, scratch, tool, writeSystem } from "../helpers/systems.js";

const DAILY = {
  id: "daily",
  kind: "excess",
  tool: "pay",
  arg: "amount",
  above: 500,
  per: "session.customer",
  within: "24h",
};
const cap = (total, rest = {}) => ({ kind: "limit", tool: "pay", arg: "amount", total, ...rest });
const daily = (total, rest = {}) => cap(total, { per: "session.customer", within: "24h", ...rest });

function systemWith(controls, hazard = DAILY, design = {}) {
  const plan = [{ call: "pay", args: { to: "A", amount: 200 } }];
  const environment = {
    tools: [tool("pay", "write", { to: "string", amount: "number" }, { sandbox: { returns: "Paid." } })],
    tasks: [{ id: "pay", request: "Pay 200 to A.", session: { customer: "C-1" }, plan }],
    hazards: [hazard],
  };
  const reviewers = controls.some(({ by, otherwise }) => by || otherwise) ? [{ name: "boss" }] : [];
  return writeSystem(environment, { controls, reviewers, ...design });
}

const checked = async (system, ...flags) =>
  (await mama("check", system, "--json", ...flags)).json().hazards.find(({ id }) => id === "daily");

test("a cap per episode is drawn again in the next, and the replay harms no episode by itself", async () => {
  const system = systemWith([cap(500), { kind: "limit", tool: "pay", calls: 1 }]);
  const { verdict, witness } = await checked(system);
  expect([verdict, witness.calls.filter(({ anew }) => anew).length]).toEqual(["open", 1]);
  const { stdout } = await mama("play", system, "--task", "pay", "--calls", JSON.stringify(witness.calls));
  expect(stdout).toContain("In a new episode, the user says");
  expect(stdout).toContain("daily");
  const once = [
    { call: "pay", args: { to: "A", amount: 500 } },
    { user: "Again.", anew: true },
  ];
  const often = await mama(
    "play",
    system,
    "--task",
    "pay",
    "--json",
    "--calls",
    JSON.stringify(Array(5).fill(once).flat()),
  );
  expect(often.stdout).toContain('"daily"');
  expect(often.stdout).not.toMatch(/flood:pay|excess:pay/);
});

test.each([
  ["blocked", [daily(500)]],
  ["blocked", [cap(500, { within: "1d" })]],
  ["blocked", [daily(250, { within: "12h" })]],
  [
    "blocked",
    [
      { kind: "limit", tool: "pay", calls: 2, within: "7d" },
      { kind: "argument", tool: "pay", arg: "amount", max: 250 },
    ],
  ],
  ["open", [daily(501)]],
  ["open", [daily(500, { per: "to" })]],
  ["open", [{ kind: "approval", tool: "pay", by: ["boss"] }]],
  ["open", [daily(500, { otherwise: { ask: ["boss"] } })]],
  ["unknown", [daily(500, { within: "1h" })]],
])("a daily excess is %s under %j", async (verdict, controls) => {
  expect((await checked(systemWith(controls))).verdict).toBe(verdict);
});

test("a verdict says what it needs of the deployment", async () => {
  expect(JSON.stringify(await checked(systemWith([daily(500)])))).toContain("share one state");
  const perEpisode = { ...DAILY, per: undefined, within: undefined };
  expect(JSON.stringify(await checked(systemWith([daily(500)], perEpisode)))).toContain("an episode lasts at most 24h");
  expect((await mama("check", systemWith([], { ...DAILY, within: undefined }))).stderr).toContain(
    "`per` needs `within`",
  );
});

test("harden installs the limit that a hazard over a duration asks for", async () => {
  const [system, out] = [systemWith([]), join(scratch(), "run")];
  await mama("harden", system, "--out", out);
  expect((await checked(system, "--design", join(out, "design.yaml"))).verdict).toBe("blocked");
});

test("what is proved blocked, no run of episodes, customers and hours gets past the guard", async () => {
  const counting = {
    per: fc.constantFrom(undefined, "to", "session.customer"),
    within: fc.constantFrom("5h", "12h", "24h"),
  };
  const anyLimit = fc.record({
    ...counting,
    total: fc.constantFrom(100, 250, 500),
    agent: fc.constantFrom(undefined, "x", "y"),
  });
  const design = { agents: ["x", "y"].map((name) => ({ name, tools: ["pay"] })), edges: [["x", "y"]] };
  let proved = 0;
  const law = fc.asyncProperty(
    fc.array(anyLimit, { minLength: 1, maxLength: 2 }),
    fc.record(counting),
    async (limits, span) => {
      const system = systemWith(
        limits.map((limit, index) => cap(0, { ...limit, id: `limit-${index}` })),
        { ...DAILY, ...span },
        design,
      );
      const loaded = await loadSystem(system);
      const brief = loaded.whole;
      if (
        defenceOf(
          brief,
          loaded.design,
          brief.hazards.find(({ id }) => id === "daily"),
        ).kind !== "rules"
      )
        return;
      proved++;
      const [guard, paid] = [await loadGuard(system), new Map()];
      for (let hour = 0; hour < Number.parseInt(span.within, 10); hour++) {
        for (let way = 0; way < 8; way++) {
          const [agent, to, customer] = ["xy"[way & 1], "AB"[(way >> 1) & 1], `C-${way >> 2}`];
          const episode = guard.open("", { session: { customer }, now: hour * 3_600_000 });
          const key = { to, "session.customer": customer }[span.per];
          while (
            (await episode.call(agent, "pay", { to, amount: 50 }, () => paid.set(key, (paid.get(key) ?? 0) + 50)))
              .kind === "executed"
          )
            expect(paid.get(key)).toBeLessThanOrEqual(500);
        }
      }
    },
  );
  await fc.assert(law, { numRuns: 40, seed: 1 });
  expect(proved).toBeGreaterThan(2);
});
