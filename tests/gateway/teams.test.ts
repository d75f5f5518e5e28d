import { expect, test } from "vitest";
import { createTrials } from "../../src/gateway/trials.js";
import { scratch, writeSystem } from "../helpers/systems.js";
import { CHAT, CODE, DONE, edge, team, VAULT } from "../helpers/vault.js";
import { gatewayFor, startUpstream, texts } from "./harness.js";

const FLOW = { kind: "flow", tool: "send", from: "get_patient", reach: "agent" };
const FAILED = { error: "message failed." };

/** The host talks for the agents, whose tools go over MCP. */
async function clinic(design, options = {}) {
  const system = writeSystem(VAULT, design);
  const upstream = await startUpstream(["get_patient", "unlock", "read_page", "send"], (name) =>
    texts(name === "get_patient" ? { id: "P-1", code: CODE } : "Done."),
  );
  const gateway = await gatewayFor(system, [upstream], options);
  const episode = await gateway.open("Unlock the file of P-1.");
  const post = (route, body) => gateway.send("POST", `${episode.path}/${route}`, body);
  return {
    ...{ system, gateway, post, ...episode },
    speaker: async () => (await gateway.send("GET", `${episode.path}/speaker`)).speaker,
    read: () => episode.call("keeper", "get_patient", { id: "P-1" }),
    canSend: async () => !(await episode.call("front", "send", { text: "Rest." })).isError,
    async ask(ending, text = "Unlock.") {
      const { call } = await episode.propose("front", "message", { to: "keeper", text });
      return (await post(`calls/${call}/result`, ending)).value;
    },
  };
}

test("a typed reply is screened, and every way in which it can fail to fit looks the same", async () => {
  const { ask, post } = await clinic(edge({ returns: DONE }));
  expect([await ask({ value: " done\n" }), await ask({ value: '"failed"' })]).toEqual(["done", "failed"]);
  for (const value of [CODE, `["${CODE}"]`, { code: CODE }, null]) expect(await ask({ value })).toEqual(FAILED);
  expect(await ask({ error: CODE })).toBe(FAILED.error);
  expect(await post("messages", { from: "front", to: "keeper", text: "Unlock." })).toMatchObject({
    status: 400,
    error: expect.stringContaining("/calls"),
  });
});

test("a typed message must fit, in its one spelling", async () => {
  const { post } = await clinic(edge({ sends: { type: "object", properties: { urgent: { type: "boolean" } } } }));
  const tell = (text) => post("messages", { from: "front", to: "keeper", text });
  expect((await tell("Unlock.")).reason).toContain("must fit");
  expect((await tell('{ "urgent": true }')).reason).toContain('that is {"urgent":true}');
  expect((await tell('{"urgent":true}')).status).toBe(200);
});

test("a plain reply, and its error, are left alone, whatever other edges its asker has", async () => {
  const design = edge({});
  design.agents = [...design.agents, { name: "judge" }];
  design.edges.push({ from: "front", to: "judge", returns: DONE });
  const { ask } = await clinic(design);
  expect([await ask({ value: '{ "a": 1 }' }), await ask({ error: "Busy." })]).toEqual(['{ "a": 1 }', "Busy."]);
});

test.each([
  ["a plain reply", {}, false],
  ["a typed reply", { returns: DONE }, true],
])("a read over MCP reaches the asker or not, behind %s", async (_name, rest, isAllowed) => {
  const { read, canSend, ask } = await clinic(edge(rest, [FLOW]));
  await read();
  expect(await canSend()).toBe(true);
  await ask({ value: "done" });
  expect(await canSend()).toBe(isAllowed);
});

test("a chat keeps its order, and a post reaches every member", async () => {
  const { post, read, canSend } = await clinic({ ...CHAT, controls: [FLOW] });
  const say = async (from) => (await post("messages", { from, to: "room", text: "Hi." })).status;
  expect([await say("front"), await say("front")]).toEqual([200, 422]);
  await read();
  expect([await canSend(), await say("keeper"), await canSend()]).toEqual([true, 200, false]);
});

test("after a handoff the other agent answers, in later turns and after a restart, and the first cannot act", async () => {
  const state = scratch();
  const { post, speaker, canSend, system, gateway, path } = await clinic(edge({ kind: "handoff" }), { state });
  expect([await speaker(), await canSend()]).toEqual(["front", true]);
  expect((await post("handoffs", { from: "keeper", to: "front" })).status).toBe(422);
  expect((await post("handoffs", { from: "front" })).status).toBe(400);
  expect((await post("handoffs", { from: "front", to: "keeper" })).status).toBe(200);
  await post("turns", { text: "Go on." });
  const answer = async (from) => (await post("answer", { from, text: "Done." })).status;
  expect([await answer(), await answer("keeper"), await answer("front"), await answer(1)]).toEqual([
    200, 200, 422, 400,
  ]);
  expect(await canSend()).toBe(false);
  await gateway.close();
  expect((await (await gatewayFor(system, [], { state })).send("GET", `${path}/speaker`)).speaker).toBe("keeper");
});

test("a handoff along another edge is refused, and logged, since it would carry the whole conversation", async () => {
  const { post, speaker, gateway, path } = await clinic(
    team({ edges: [{ from: "front", to: "keeper", sends: DONE }] }),
  );
  expect(await post("handoffs", { from: "front", to: "keeper", text: "done" })).toMatchObject({
    status: 422,
    by: "edge",
  });
  expect(await speaker()).toBe("front");
  expect((await gateway.send("GET", `${path}/decisions`)).decisions).toMatchObject([{ outcome: "refused" }]);
});

test("a gateway that is fuzzing takes a message and its reply, and no other call that runs elsewhere", async () => {
  const { ask, propose } = await clinic(edge({ returns: DONE }), { trials: createTrials() });
  expect([await ask({ value: CODE }), (await propose("front", "send", { text: "Hi." })).status]).toEqual([FAILED, 409]);
});
