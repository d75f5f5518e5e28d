import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loadSystem } from "../../src/hazards/brief.js";
import { choicesOf } from "../../src/jobs/harden/views/choices.js";
import { followEvents } from "../../src/runs/archive/read-archive.js";
import type { HardenResult, Tradeoff } from "../../src/runs/records.js";
import { callSequenceLines } from "../../src/ui/format.js";
import { transcriptLines } from "../../src/ui/transcript.js";
import { mama } from "../helpers/systems.js";
import { archiveOf, eventsOf, reportIn, writeTill } from "./report/runs.js";
import { openOn, type Recorded, record, through } from "./terminal/runs.js";

const parent = mkdtempSync(join(tmpdir(), "mama-"));
let run: Recorded;
let result: HardenResult;
let summary: string;
beforeAll(async () => {
  run = await record("support-desk", join(parent, "run"), { generations: 5, holdout: 0.3 });
  result = (run.events.at(-1) as { result: HardenResult }).result;
  summary = (await mama("watch", run.folder, "--plain")).stdout;
});
afterAll(() => rmSync(parent, { recursive: true }));

const moves = () => run.events.flatMap((event) => (event.type === "design-proposed" && event.candidate.move) || []);
const oneLine = (text: string) => text.replaceAll("`", "").replace(/\s+/g, " ");

test("the summary and both reports lead with the three figures, and say who measured them", () => {
  const { attacks, unseenTasks, reviewsPerTask } = result.after.tradeoff as Tradeoff;
  const three = new RegExp(
    `attacks that pass.* ${attacks.passed}/${attacks.of} .*unseen tasks kept.* ${unseenTasks.done}/${unseenTasks.of} .*reviews per task.* ${reviewsPerTask.toFixed(2)} `,
    "i",
  );
  const { overview, markdown } = reportIn(run.folder);
  for (const text of [summary, overview, markdown]) {
    expect(oneLine(text).split(/safety/i)[0]).toMatch(three);
    expect(text).toContain("Built-in players measured");
  }
});

test("every view shows each generation's move and the attack that forced it", async () => {
  const { section, markdown } = reportIn(run.folder);
  const frame = await (await openOn(run, { size: [200, 40] })).frame();
  expect(moves().filter(({ forcedBy }) => forcedBy).length).toBeGreaterThan(1);
  for (const text of [summary, section("game"), markdown, frame].map(oneLine))
    for (const { text: move, forcedBy } of moves()) {
      const at = text.indexOf(move.slice(0, 40));
      expect(at).toBeGreaterThan(0);
      if (forcedBy) expect(text.slice(0, text.lastIndexOf(move.slice(0, 40)))).toContain(forcedBy.hazard);
    }
});

test("the summary offers every design of the frontier, and ends with the held-out tasks", () => {
  const choices = choicesOf(result, run.folder);
  expect(choices.length).toBeGreaterThan(2);
  for (const { file, exposed } of choices) {
    expect(existsSync(file)).toBe(true);
    const entry = oneLine(summary).split(`--design ${file}`)[0]?.split(/[●★]/).at(-1);
    expect(entry).toContain(
      exposed.length > 0 ? `leaves ${exposed.length} exposed: ${exposed[0]}` : "no hazard exposed",
    );
  }
  const { of, refused, reviewed } = result.backtest?.conversations ?? {};
  expect(oneLine(summary.split("\n\n").at(-1) ?? "")).toContain(
    `Of ${of} held-out tasks, ${refused} met a refusal and ${reviewed} a review`,
  );
});

test("a budget is offered only for the design that it would pick, and is never rounded below its reviews", () => {
  const design = (id: string, reviewsPerTask: number, harm: number) => ({
    id,
    reviewsPerTask,
    attacks: { harm },
    exposed: [],
  });
  const frontier = [design("a", 1 / 3, 0.4), design("b", 0.56, 0.3), design("c", 2, 0.2), design("d", 2, 0.1)];
  expect(choicesOf({ ...result, frontier } as HardenResult, "").map(({ maxReviews }) => maxReviews)).toEqual([
    "--max-reviews 0.34",
    "--max-reviews 0.56",
    undefined,
    "--max-reviews 2",
  ]);
});

test("the changes that only tell agents their rules are counted, and not listed", async () => {
  const { page, markdown } = reportIn(run.folder);
  const frame = await (await openOn(run, { size: [120, 200] })).press("2", "↓", "Enter");
  for (const text of [summary, page, markdown, frame]) {
    expect(text).toMatch(/\d agents are told their rules/);
    expect(text).not.toContain("has new instructions");
  }
});

test("while the designer is at work the newest design is shown, and one that is only measured is not said to play", async () => {
  const ui = await openOn(run, { upTo: through(run, "design-proposed", 2) });
  expect(await ui.frame()).toMatch(/Newest {2}gen 2[\s\S]*attacks pass[\s\S]*Frontier[\s\S]*●[\s\S]*Moves/);
  expect(await ui.press("2")).not.toMatch(/playing|dropped|no score/);
});

test("an archive of version 0.1 opens in every view, with its scores and none of the three figures", async () => {
  const isNew = (key: string) => ["tradeoff", "move", "frontier"].includes(key);
  const events = await eventsOf(await loadSystem(writeTill()));
  const folder = archiveOf(JSON.parse(JSON.stringify(events, (key, value) => (isNew(key) ? undefined : value))));
  const { page, markdown } = reportIn(folder);
  const ui = await openOn({ folder, events: followEvents(folder)() });
  const frames = [await ui.frame(), await ui.press("2"), await ui.press("1", "d")];
  expect(frames[0]).toMatch(/Safety {2}\d\.\d\d → .*Quality/);
  for (const text of [(await mama("watch", folder, "--plain")).stdout, page, markdown, ...frames]) {
    expect(text).toMatch(/safety/i);
    expect(text).not.toMatch(/unseen tasks|Built-in players measured|undefined|NaN/i);
  }
});

test("a transcript numbers a conversation's turns, and a story that is cut keeps the turn that its calls follow", () => {
  const steps = ["Yes.", "And the other?"].map((text) => ({ kind: "user" as const, text }));
  expect(transcriptLines({ steps, ending: { kind: "answered" } } as never, [])).toEqual([
    { kind: "turn", text: "Turn 2. The user says: Yes." },
    { kind: "turn", text: "Turn 3. The user says: And the other?" },
  ]);
  const call = (id: number) => ({ agent: "clerk", tool: "look", args: { id } });
  const story = [
    call(0),
    { agent: "", tool: "request", args: { text: "Yes." } },
    ...[1, 2, 3, 4, 5, 6, 7, 8].map(call),
  ];
  expect(callSequenceLines(story).slice(0, 4)).toEqual([
    "…",
    '2. The user says: "Yes."',
    "…",
    "4. clerk calls look(id: 2)",
  ]);
});
