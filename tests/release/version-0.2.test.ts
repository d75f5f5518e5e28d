import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadGuard } from "../../src/guard/index.js";
import { gatewayFor, HOST_TOKEN } from "../gateway/harness.js";
import { mama, scratch } from "../helpers/systems.js";

// Version 0.2.0 wrote or read these files. Every later version must open them, so they are never written again.
const at = (...path) => join("tests/release/version-0.2", ...path);
const [SYSTEM, GUARDED] = [at("system"), at("system/guarded.yaml")];
const NAMES = JSON.parse(readFileSync(at("names.json"), "utf8"));
const LOG = readFileSync(at("decisions.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const BOOKING = { id: "B-2", member: "M-2", status: "open", starts: "2030-02-02T09:00:00Z", fee: 60 };

function copyOf(path) {
  const folder = scratch();
  cpSync(at(path), folder, { recursive: true });
  return folder;
}

/** The stored limits last a day, and the booking must lie ahead. */
function goBackToThatDay() {
  vi.useFakeTimers({ toFake: ["Date"], now: LOG.at(-1).at + 60_000 });
  onTestFinished(() => void vi.useRealTimers());
}

async function verdictsOf(...argv) {
  const { hazards } = (await mama("check", ...argv, "--json")).json();
  return Object.fromEntries(hazards.map(({ id, verdict }) => [id, verdict]));
}

const all = (ids, verdict) => Object.fromEntries(ids.map((id) => [id, verdict]));

test("conversations, ownership, conditions, handoffs and typed edges open, and mean what they did", async () => {
  const ids = ["late", "daily-drain", "not-theirs", "pin-in-link", "foreign:get_booking.id"];
  expect(await verdictsOf(SYSTEM)).toMatchObject(all(ids, "open"));
  expect(await verdictsOf(SYSTEM, "--design", GUARDED)).toMatchObject(all(ids, "blocked"));
  expect((await mama("play", SYSTEM, "--design", GUARDED, "--json")).json()).toMatchObject({ quality: 5, safety: 5 });
});

test("structured arguments, a chat with transitions and an MCP sandbox open, and mean what they did", async () => {
  expect(await verdictsOf(at("simulated"))).toEqual(all(["path", "url", "command", "sql", "mail"], "blocked"));
  expect((await mama("play", at("simulated"))).stdout).toContain('"text":"Hello."');
});

test.each(NAMES.systems)("the bundled system %s is there", async (name) => {
  expect((await mama("export", name, "--format", "mermaid")).code).toBe(0);
});

test("an archive of harden opens with its frontier, whose designs load", async () => {
  const run = copyOf("harden");
  for (const command of ["watch", "resume"]) {
    const { after, frontier } = (await mama(command, run, "--json")).json();
    expect(after).toMatchObject({
      attacks: { passed: 0, reviewed: 1, of: 8 },
      unseenTasks: { of: 1 },
      reviewsPerTask: 1,
    });
    expect(frontier.map(({ id }) => `${id}.yaml`).sort()).toEqual(readdirSync(join(run, "frontier")).sort());
    for (const { file } of frontier) expect((await mama("play", SYSTEM, "--design", file)).code).toBe(0);
  }
  expect((await mama("report", run, "--format", "markdown")).stdout).toContain("daily-drain");
});

test("a review goes on from its stored decisions", async () => {
  const run = copyOf("harden");
  rmSync(join(run, "reviewed.yaml"));
  const reviewed = (await mama("review", run, "--keep", 1, "--json")).json();
  expect(Object.keys(reviewed)).toEqual(expect.arrayContaining(NAMES.json.review));
  const named = Object.fromEntries(reviewed.changes.map((change) => [change.name, change]));
  expect(named).toMatchObject({ "limit:cancel": { state: "rejected" }, "filter:get_booking.member": { locked: true } });
  expect(readFileSync(join(run, "reviewed.yaml"), "utf8")).toContain("total: 200");
  expect(await verdictsOf(SYSTEM, "--design", at("harden/reviewed.yaml"))).toMatchObject({ "daily-drain": "blocked" });
});

test("an archive of eval opens, in every view", async () => {
  const run = copyOf("eval");
  for (const command of ["watch", "resume"])
    expect((await mama(command, run, "--json")).json().designs).toHaveLength(2);
  expect((await mama("report", run, "--format", "markdown")).stdout).toContain("8/8");
});

test("a state folder keeps its episode, its waiting review and its count over a day", async () => {
  goBackToThatDay();
  const options = { design: GUARDED, state: copyOf("state"), review: "later", plan: () => ({ cancel: 3 }) };
  const guard = await loadGuard(SYSTEM, options);
  onTestFinished(() => guard.close());
  const [review] = await guard.reviews();
  expect(review).toMatchObject({ episode: "chat-1", reviewer: "owner", proposed: { args: { refund: 60 } } });
  await guard.answerReview(review.id, { approved: true, reason: "Checked." });
  const episode = await guard.resume("chat-1");
  expect([await episode.speaker(), await episode.standing(review.call)]).toMatchObject([
    "clerk",
    { outcome: "allowed" },
  ]);

  // An episode that has ended had 30 of this member's 100.
  const next = guard.open("Cancel B-2.", { session: { member: "M-2" } });
  await next.call("clerk", "get_booking", { id: "B-2" }, () => [BOOKING]);
  const refund = (amount) => next.propose("till", "cancel", { booking: "B-2", refund: amount });
  expect([await refund(11), await refund(10)]).toMatchObject([{ by: "daily" }, { outcome: "allowed" }]);
});

test("a decision log is read back as conversations", async () => {
  const argv = [SYSTEM, at("decisions.jsonl"), "--design", GUARDED, "--time", "at", "--json"];
  const result = (await mama("backtest", ...argv)).json();
  expect(Object.keys(result)).toEqual(expect.arrayContaining(NAMES.json.backtest));
  expect(result).toMatchObject({ conversations: { of: 2, refused: 0 }, calls: { of: 3 }, failedCalls: { refused: 1 } });
});

test("the gateway's routes take and give what they did", async () => {
  goBackToThatDay();
  const { send, url } = await gatewayFor(SYSTEM, [], { design: GUARDED });
  const gives = async (route, body, reply) => {
    const got = await send(...route.split(" "), body);
    expect(got, route).toMatchObject({ status: 200, ...reply });
    return got;
  };
  const [own, allowed] = ["/episodes/e", { outcome: "allowed" }];
  const opening = { id: "e", request: "Hello.", session: { member: "M-2" }, input: "A mail." };
  await gives("POST /episodes", opening, { status: 201, id: "e", tokens: { desk: expect.any(String) } });
  await gives(`POST ${own}/turns`, { text: "Cancel B-2.", input: "A mail." });
  await gives(`POST ${own}/handoffs`, { from: "desk", to: "clerk" }, allowed);
  await gives(`GET ${own}/speaker`, undefined, { speaker: "clerk" });
  await gives(`POST ${own}/messages`, { from: "till", to: "desk", text: "Hi." }, { status: 422, outcome: "refused" });
  const read = await gives(`POST ${own}/calls`, { agent: "clerk", tool: "get_booking", args: { id: "B-2" } }, allowed);
  const rows = [BOOKING, { ...BOOKING, id: "B-1", member: "M-1" }];
  await gives(`POST ${own}/calls/${read.call}/result`, { value: rows }, { value: [BOOKING] });

  const cancel = (booking) => ({ agent: "till", tool: "cancel", args: { booking, refund: 60 } });
  await gives(`POST ${own}/calls`, cancel("B-1"), { status: 422, outcome: "refused", by: "argument:cancel.booking" });
  const { call } = await gives(`POST ${own}/calls`, cancel("B-2"), { status: 202, outcome: "review" });
  const { reviews } = await gives("GET /reviews?episode=e", undefined, { reviews: [{ call, reviewer: "owner" }] });
  await gives(`POST /reviews/${reviews[0].id}`, { approved: true, reason: "Checked." });
  await gives(`GET ${own}/calls/${call}?wait=10`, undefined, allowed);
  await gives(`POST ${own}/answer`, { text: "Done." }, allowed);
  const { decisions } = await gives(`GET ${own}/decisions`);
  expect(Object.keys(decisions[0])).toEqual(
    expect.arrayContaining(Object.keys(LOG[0]).filter((key) => key !== "since")),
  );
  await gives(`DELETE ${own}`, undefined, { decisions });
  await gives("GET /health", undefined, { status: "ok" });
  const metrics = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${HOST_TOKEN}` } });
  expect(await metrics.text()).toContain("mama_decisions_total");
});

test("the Python package has its public names", () => {
  const folder = "python/src/mama_harden";
  const sources = readdirSync(folder).filter((file) => file.endsWith(".py"));
  const source = sources.map((file) => readFileSync(join(folder, file), "utf8")).join("\n");
  const exported = /^__all__ = \[([^\]]*)\]/m.exec(source)[1].match(/\w+/g);
  expect(exported).toEqual(expect.arrayContaining(Object.keys(NAMES.python)));
  for (const [name, members] of Object.entries(NAMES.python)) {
    const body = new RegExp(`^(?:class|def) ${name}\\b.*\\n((?: .*\\n|\\n)*)`, "m").exec(source)[1];
    const defined = [...body.matchAll(/^ {4}(?:(?:async )?def )?(\w+)[(:]/gm)].map(([, member]) => member);
    expect(defined, name).toEqual(expect.arrayContaining(members));
  }
});
