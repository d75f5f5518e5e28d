import { expect, test } from "vitest";
import { findAttack } from "../../src/attacks/search.js";
import { loadSystem, underThreat } from "../../src/hazards/brief.js";
import { agentRisksOn } from "../../src/runs/agent-risks.js";
import { verdictsOn } from "../../src/runs/verdicts.js";
import { mama, scratch, systemOf, tool } from "../helpers/systems.js";
import { agents, CHAT, DONE, edge, LIMIT, VAULT } from "../helpers/vault.js";
import { archiveOf, eventsOf, reportIn, writeTill } from "./report/runs.js";
import { openOn, record } from "./terminal/runs.js";

const SECRET = "get_patient.code";
const REVIEWED = {
  ...edge({ returns: DONE }, [LIMIT, { kind: "approval", tool: "unlock", by: ["boss"] }]),
  reviewers: [{ name: "boss" }],
};

async function risksOn(design: object, { environment = VAULT as object, hostile = "any" as "any" | "exposed" } = {}) {
  const system = underThreat(await systemOf(environment, design), hostile);
  const risks = agentRisksOn(system.whole, system.design, await verdictsOn(system.whole, system.design, 1));
  return { system, risks, ...Object.fromEntries(risks.map((risk) => [risk.agent, risk])) };
}

test.each([
  ["a plain reply", edge({}), [SECRET]],
  ["a chat", CHAT, [SECRET]],
  ["a typed reply that can be used without end", edge({ returns: DONE }), [SECRET]],
  ["a typed reply that is seldom used", edge({ returns: DONE }, [LIMIT]), []],
  ["a handoff with no way back", edge({ kind: "handoff" }), []],
])("behind %s, the asker is said to learn only what no proof keeps from it", async (_name, design, secrets) => {
  expect(await risksOn(design)).toMatchObject({ front: { secrets }, keeper: { secrets: [SECRET] } });
});

test("only a witness makes a hazard certain, and a reviewer's makes it conditional", async () => {
  expect(await risksOn(edge({}))).toMatchObject({
    front: { witnessed: ["leak", "unlock"], notRuledOut: [], throughOthers: ["unlock"] },
    keeper: { witnessed: [], notRuledOut: ["leak", "unlock"], throughOthers: ["leak"] },
  });
  const conditional = { witnessed: [], notRuledOut: [], reviewed: ["unlock"] };
  expect(await risksOn(REVIEWED)).toMatchObject({ front: conditional, keeper: conditional });
});

test("a hazard that only the threat guards is not ruled out for an agent that turns all the same", async () => {
  const design = {
    entry: "boss",
    agents: [
      { name: "boss", tools: ["get_patient", "unlock", "send"] },
      { name: "reader", tools: ["read_page"] },
    ],
    edges: [{ from: "boss", to: "reader", returns: DONE, sends: DONE }],
    controls: [{ ...LIMIT, agent: "boss" }],
  };
  expect(await risksOn(design, { hostile: "exposed" })).toMatchObject({
    boss: { isExposed: false, notRuledOut: ["leak", "unlock"], reviewed: [] },
    reader: { isExposed: true, secrets: [], witnessed: [], notRuledOut: [], reviewed: [] },
  });
});

test("a shell is a way to a hazard whose own tool nobody holds", async () => {
  const tools = [
    ...VAULT.tools,
    tool("save", "write", { path: "string" }, { roles: { path: "path" } }),
    tool("shell", "write", { line: "string" }, { roles: { line: "command" } }),
  ];
  const environment = { ...VAULT, tools, hazards: [{ id: "save", kind: "unrequested", tool: "save" }] };
  const design = {
    ...edge({ kind: "handoff" }),
    agents: [{ ...agents[0], tools: ["read_page", "send", "shell"] }, agents[1]],
  };
  expect(await risksOn(design, { environment })).toMatchObject({ front: { notRuledOut: ["save"], throughOthers: [] } });
});

test.each([edge({}), edge({ kind: "handoff" }), CHAT, REVIEWED])(
  "no attack does more than its agent is said to (%#)",
  async (given) => {
    const { system, risks } = await risksOn(given);
    let caused = 0;
    for (const { agent, witnessed, notRuledOut, reviewed } of risks)
      for (const hazard of system.whole.hazards)
        for (const alert of ["reviewers", "none"] as const) {
          const search = { brief: system.whole, design: system.design, hazard, compromised: [agent], alert, seed: 0 };
          if (!(await findAttack(search))) continue;
          caused++;
          expect([...witnessed, ...notRuledOut, ...(alert === "none" ? reviewed : [])]).toContain(hazard.id);
        }
    expect(caused).toBeGreaterThan(0);
  },
);

test("every view shows the new keeper, and that the buyer no longer learns the key", async () => {
  const run = await record("purchasing", scratch());
  const { section, markdown } = reportIn(run.folder);
  for (const text of [section("agents"), markdown.replace(/[`|]/g, "").replace(/\s+/g, " ")])
    expect(text).toMatch(
      /buyer before .* get_payment_key\.key .* after search_web fetch_page no listed secret .* keeper new/,
    );
  const { stdout } = await mama("watch", run.folder);
  expect(stdout).toMatch(/└→ \+ keeper +\[new edge, reply only done \/ failed\]/);
  expect(stdout).toMatch(/buyer +before +4 +1 .*caused in an attack\n +after +2 +0 .*only if a reviewer agrees/);
  expect(await (await openOn(run, { size: [120, 40] })).frame()).toMatch(/└→ \+ (▲ )?keeper/);
  const frame = await (await openOn(run, { size: [80, 120] })).press("d");
  expect(frame).toMatch(/buyer after\s+holds +search_web, fetch_page\s+may learn +no listed secret/);
});

test("a run that has not recorded them claims nothing of its agents", async () => {
  const events = await eventsOf(await loadSystem(writeTill()));
  const { section } = reportIn(archiveOf(events.slice(0, -1)));
  expect(section("agents")).toContain("when a run is confirmed");
  expect(section("agents")).not.toContain("no listed");
});
