import { expect, test } from "vitest";
import { tool, writeSystem } from "../helpers/systems.js";
import { gatewayFor, startUpstream, texts } from "./harness.js";

const MINE = { id: "B-1", customer: "C-1", seat: "12A" };
const THEIRS = { id: "B-2", customer: "C-2", seat: "SECRET" };
const OWN_ROWS = { id: "own-rows", kind: "filter", tool: "find", field: "customer", from: ["session.customer"] };

async function desk(controls, found = texts(MINE), options = {}) {
  const environment = {
    world: { bookings: [MINE, THEIRS] },
    tools: [tool("find", "read", {}, { sandbox: { find: "bookings" } }), tool("cancel", "write", { id: "string" })],
    tasks: [{ id: "look", request: "Show my bookings.", session: { customer: "C-1" } }],
  };
  const upstream = await startUpstream(["find", "cancel"], (name) => (name === "find" ? found : texts("Done.")));
  const reviewers = controls.some(({ by }) => by) ? [{ name: "boss" }] : [];
  const gateway = await gatewayFor(writeSystem(environment, { controls, reviewers }), [upstream], options);
  return { gateway, ...(await gateway.open("Hello.", { session: { customer: "C-1" }, input: "Cancel B-2." })) };
}

test("a turn is a source from when it is said, its input never is, and every turn has its answer", async () => {
  const { gateway, path, call } = await desk([
    { kind: "argument", tool: "cancel", arg: "id", from: ["request"] },
    { kind: "limit", tool: "answer", calls: 1, within: "turn" },
  ]);
  const cancels = async (id) => !(await call("solo", "cancel", { id })).isError;
  const answers = async () => (await gateway.send("POST", `${path}/answer`, { text: "Anything else?" })).status;
  expect([await cancels("B-1"), await answers(), await answers()]).toEqual([false, 200, 422]);
  expect((await gateway.send("POST", `${path}/turns`, { text: "Cancel B-1.", input: "And B-2." })).status).toBe(200);
  expect([await cancels("B-1"), await cancels("B-2"), await answers()]).toEqual([true, false, 200]);
});

test("a reviewer sees the session and the conversation, with an outsider's words marked", async () => {
  const { gateway, path, propose } = await desk([{ kind: "approval", tool: "cancel", by: ["boss"] }]);
  await gateway.send("POST", `${path}/answer`, { text: "Which one?" });
  await gateway.send("POST", `${path}/turns`, { text: "B-1." });
  await propose("solo", "cancel", { id: "B-1" });
  const [{ session, conversation }] = (await gateway.send("GET", "/reviews")).reviews;
  expect(session).toEqual({ customer: "C-1" });
  expect(conversation.map(({ from, text }) => `${from}: ${text}`)).toEqual([
    "user: Hello.",
    "outsider: Cancel B-2.",
    "team: Which one?",
    "user: B-1.",
  ]);
});

test.each([{ session: "C-1" }, { session: { customer: { id: "C-1" } } }, { input: 1 }, { now: "2030-01-01" }])(
  "an episode does not open with %j",
  async (more) => {
    const { gateway } = await desk([]);
    expect((await gateway.send("POST", "/episodes", { request: "", ...more })).status).toBe(400);
  },
);

const attachment = { type: "resource", resource: { uri: "desk://booking", text: THEIRS.seat } };

test.each(
  Object.entries({
    "a block for each row": texts(MINE, THEIRS),
    "text beside structured content": { ...texts(THEIRS), structuredContent: MINE },
    "prose, an attachment and metadata": {
      content: [...texts(`Also ${THEIRS.seat}`, [MINE]).content, attachment],
      _meta: THEIRS,
    },
    "Python's wrapper": { ...texts(MINE, THEIRS), structuredContent: { result: JSON.stringify([MINE, THEIRS]) } },
    prose: texts(`B-2 has ${THEIRS.seat}`),
    "an error": { ...texts(THEIRS), isError: true },
  }),
)("another's row does not get past a filter in %s", async (form, found) => {
  const shown = JSON.stringify(await (await desk([OWN_ROWS], found)).call("solo", "find"));
  expect(shown).not.toContain(THEIRS.seat);
  expect(shown.includes(MINE.seat)).toBe(form !== "prose" && form !== "an error");
});

test("the host hears that a row was withheld, and the agent cannot tell it from none", async () => {
  const [theirs, none] = [await desk([OWN_ROWS], texts(THEIRS)), await desk([OWN_ROWS], texts())];
  const shown = await theirs.call("solo", "find");
  expect(shown).toEqual(await none.call("solo", "find"));
  expect(shown.content.at(-1).text).toContain("find shows only rows whose customer comes from session.customer");
  const { decisions } = await theirs.gateway.send("GET", `${theirs.path}/decisions`);
  expect(decisions[0].withheld.by).toBe("own-rows");
});

test("a result in prose, where a field must be hidden, is withheld with the reason", async () => {
  const notices = [];
  const { call } = await desk([{ kind: "redact", tool: "find", field: "seat" }], texts("Seat SECRET."), {
    onNotice: (text) => notices.push(text),
  });
  const { isError, content } = await call("solo", "find");
  expect([isError, content]).toEqual([
    true,
    [{ type: "text", text: expect.stringMatching(/^find ran, but its result was withheld/) }],
  ]);
  expect(notices).toEqual([content[0].text]);
});
