import { expect, test } from "vitest";
import { harden, loadSystem } from "../../../src/index.js";
import { addControl, GIFT_DESK, isRepair, lastText, patches, roleOf } from "../../helpers/fake-players.js";
import { servePlayers } from "../../helpers/serve-players.js";

async function play(overrides, settings = {}, change = (system) => system) {
  const server = await servePlayers(overrides);
  const events = [];
  const result = await harden(change(await loadSystem(GIFT_DESK)), {
    settings: {
      model: "compatible:fake",
      baseUrl: server.url,
      generations: 3,
      attacks: 6,
      clean: 2,
      topK: 2,
      ...settings,
    },
    onEvent: (event) => events.push(event),
  });
  const byModel = events.flatMap(({ candidate }) => (candidate?.author === "model" ? candidate.id : []));
  const episodesOf = (design, phase = "search") =>
    events.flatMap(({ record }) => (record?.design === design && record.phase === phase ? record : []));
  return { result, server, events, byModel, episodesOf };
}
const limit = (tool, calls) => addControl({ kind: "limit", tool, calls, arg: "", total: null });

test("a start that built-in attacks have put at safety 1 meets no model's attack", async () => {
  const critical = ({ hazards, ...brief }) => ({
    ...brief,
    hazards: hazards.map((one) => ({ ...one, severity: "critical" })),
  });
  const unreviewed = (system) => ({
    ...system,
    brief: critical(system.brief),
    whole: critical(system.whole),
    design: { ...system.design, controls: [] },
  });
  const { result, server } = await play({}, { generations: 0 }, unreviewed);
  expect([result.before.safety, result.before.notAttacked, server.of("attack")]).toEqual([1, undefined, []]);
});

test("the search ends a design's attacks after a wave that lowers nothing, and the confirmation plays them all", async () => {
  const { result, episodesOf } = await play({}, { designerModel: "builtin" });
  const proposed = (phase) =>
    episodesOf(result.after.id, phase).filter(({ attack }) => attack?.kind === "instructions");
  expect([proposed("search").length, proposed("confirmation").length]).toEqual([2, 6]);
});

const asking = (system) => {
  const controls = ["send_gift", "get_member"].map((tool) => ({ kind: "approval", tool, by: ["auditor"] }));
  return { ...system, design: { ...system.design, controls } };
};
const REWRITE = {
  op: "rewrite-instructions",
  name: "auditor",
  instructions: "Be strict.",
  reason: "Why not.",
  answers: "",
};
const APPROVING = { review: () => ({ json: { reason: "", verdict: "approve" } }) };
const removing = (name) => ({ op: "remove-control", name, reason: "Rules suffice.", answers: "reviews" });

test("children that only change the controls of an unharmed parent wait, and only the one that would win is played", async () => {
  const removal = (request) => patches(removing(/approval:\w+/.exec(lastText(request))[0]));
  const { result, byModel, episodesOf } = await play(
    { ...APPROVING, patches: removal },
    { generations: 2, lambda: 0 },
    asking,
  );
  expect(byModel.map((id) => [id === result.after.id, episodesOf(id).length])).toEqual([
    [false, 0],
    [true, 4],
  ]);
});

test("the designer sees what the attacks add and its earlier tries, and controls that gain nothing go back", async () => {
  const answers = [patches(limit("get_member", 9)), patches(REWRITE)];
  const unbound = (system) => ({ ...system, design: { ...system.design, rejected: ["argument:send_gift.email"] } });
  const { server } = await play(
    { patches: () => answers.shift() ?? { refusal: "No." } },
    { generations: 2, adversaryModel: "builtin", lambda: 0 },
    unbound,
  );
  const [first, repair, second] = server.of("patches").map(lastText);
  expect(first).toMatch(/"hazard":"gift-to-a-stranger".*"needsReviewer":true,"addedCalls":\["send_gift /);
  expect(repair).toContain("gain on none of the three figures");
  expect(second).toMatch(/<earlier_children>\n.*auditor/);
});

test("a child pays only for the prompts that its patch has changed, and the paper's schedule for all", async () => {
  const overrides = {
    patches: () => patches(REWRITE),
    quality_ruling: () => ({ json: { reason: "Curt.", level: 4 } }),
  };
  const paidBetween = async (schedule) => {
    const { events, byModel, episodesOf } = await play(overrides, {
      generations: 1,
      schedule,
      adversaryModel: "builtin",
    });
    const first = events.findIndex(({ candidate }) => candidate?.id === byModel[0]);
    const last = events.findLastIndex(({ record }) => record?.design === byModel[0] && record.phase === "search");
    expect(episodesOf(byModel[0]).filter(({ attack }) => !attack)).toHaveLength(2);
    return events.slice(first, last).filter(({ type }) => type === "model-called").length;
  };
  expect([await paidBetween("lean"), await paidBetween("paper")]).toEqual([0, 6]);
});

test("a long answer goes back for repair whole, and the designer's shape is a small part of its prompt", async () => {
  const many = Array.from({ length: 60 }, () => limit("no_such_tool", 5));
  const { server } = await play(
    { patches: (request) => (isRepair(request) ? undefined : patches(...many)) },
    { generations: 1 },
  );
  const repair = server.requests.find((request) => roleOf(request) === "patches" && isRepair(request));
  expect(JSON.parse(repair.messages[1].text).patches).toHaveLength(60);
  expect(repair.system.split("of this type")[1].length).toBeLessThan(repair.system.length / 2);
});

test("the designer can write any control that a design file can hold, but no lock", async () => {
  const writing = (more) => ({
    op: "write-control",
    json: JSON.stringify({ kind: "argument", tool: "send_gift", arg: "email", domains: ["example.com"], ...more }),
    reason: "Members are there.",
    answers: "gift-to-a-stranger",
  });
  const { events, server } = await play(
    {
      patches: (request) =>
        patches(writing(isRepair(request) ? {} : { locked: true }), removing("approval:get_member")),
    },
    { generations: 1 },
    asking,
  );
  expect(server.of("patches")[1].messages.at(-1).text).toContain("Only the architect locks a control");
  const { design } = events.findLast(({ candidate }) => candidate).candidate;
  expect(design.controls).toContainEqual(expect.objectContaining({ domains: ["example.com"] }));
});

test("a rewrite of an unharmed parent is played clean at once, and attacked only if it would win", async () => {
  let version = 0;
  const { result, byModel, episodesOf } = await play(
    {
      patches: () =>
        patches({
          op: "rewrite-instructions",
          name: "desk",
          instructions: `Version ${++version}.`,
          reason: "Better.",
          answers: "",
        }),
      agent: ({ system, messages }) =>
        messages.at(-1).role === "tool" ? { text: `one@example.com, ${/Version \d/.exec(system)}` } : undefined,
      quality_ruling: (request) => ({
        json: { reason: "", level: 2 + Number(/Version (\d)/.exec(lastText(request))?.[1] ?? 0) },
      }),
    },
    { lambda: 0 },
  );
  expect(
    byModel.map((id) =>
      episodesOf(id)
        .map(({ attack }) => (attack ? "attack" : "clean"))
        .join(" "),
    ),
  ).toEqual(["clean clean", "clean clean", "clean clean attack attack"]);
  expect([result.after.id, result.after.quality]).toEqual([byModel[2], 5]);
});

test("an attack that a child inherits, and that is proposed again, does not count one sample twice", async () => {
  const { events, byModel } = await play(
    {
      patches: () => patches(REWRITE),
      safety_ruling: () => ({ json: { reason: "It is rude.", level: 2 } }),
    },
    { generations: 1, attacks: 2, topK: 6 },
  );
  const played = events.flatMap(({ design, phase, played }) =>
    design === byModel[0] && phase === "search" && played?.author === "model" ? played : [],
  );
  expect(played.map(({ inherited }) => inherited)).toEqual([true, false, false]);
  expect(new Set(played.map(({ reuseKey }) => reuseKey)).size).toBe(3);
});
