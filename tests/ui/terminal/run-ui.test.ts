import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import type { StoredEvent } from "../../../src/runs/archive/archive.js";
import { mama, scratch } from "../../helpers/systems.js";
import { openOn, type Recorded, record, through } from "./runs.js";

const parent = mkdtempSync(join(tmpdir(), "mama-"));
let run: Recorded;
beforeAll(async () => {
  run = await record("support-desk", join(parent, "run"), { generations: 2 });
});
afterAll(() => rmSync(parent, { recursive: true }));

const selectedIn = (frame: string) => frame.split("\n").find((line) => line.includes("❯"));
const midway = () => through(run, "design-scored", 1);
const called = (model: string, dollars?: number): StoredEvent => {
  return { at: Date.now(), type: "model-called", model, usage: { inputTokens: 1200, outputTokens: 300 }, dollars };
};

const TOUR: [string[], string][] = [
  [["1"], "Overview"],
  [["2"], "start"],
  [["G", "Enter"], "gen"],
  [["a"], "attack"],
  [["Enter"], "is hostile"],
  [["PgDn", "e", "End"], "calls"],
  [["3"], "harm"],
  [["4"], "guarded"],
  [["Enter"], "guarded in"],
  [["5"], "Roles were"],
  [["?"], "Move up"],
];

test.each([
  [80, 24],
  [120, 40],
  [50, 15],
  [40, 10],
] as const)("every view fills %i×%i, between its title and its footer, and keeps off the edge", async (...size) => {
  const ui = await openOn(run, { size });
  for (const [keys, expected] of TOUR) {
    const frame = await ui.press(...keys);
    const lines = frame.split("\n");
    expect(frame).toContain(expected);
    expect(lines).toHaveLength(size[1]);
    expect(lines[0]).toMatch(/^ mama {2}support-desk.*✓ finished$/);
    expect(lines.at(-1)).toMatch(/\? help {2}q quit$/);
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(size[0]);
  }
});

test("a resize gives the frame of that size, and never touches the scrollback", async () => {
  const ui = await openOn(run, { size: [120, 40] });
  const small = await (await openOn(run, { size: [50, 15] })).frame();
  expect(await ui.resize(50, 15)).toBe(small);
  expect(await ui.resize(12, 3)).toContain("Too small");
  expect(await ui.resize(50, 15)).toBe(small);
  expect(ui.seen.output).not.toContain("\x1b[3J");
});

test("a key rewrites only the rows that it changes, and a finished run is not drawn again", async () => {
  const ui = await openOn(run, { size: [120, 40] });
  await sleep(600);
  ui.seen.output = "";
  await sleep(600);
  expect(ui.seen.output).toBe("");
  await ui.press("↓");
  expect(ui.seen.output.split("\x1b[K")).toHaveLength(2);
});

describe("the first screen", () => {
  test("says how far the run is, who plays and who leads", async () => {
    const frame = await (await openOn(run, { upTo: midway() })).frame();
    expect(frame).toMatch(/generation [12]\/2 · .* · about .* left/);
    expect(frame).toMatch(/\d+ episodes · 0 unscored · 0 retries · 0 calls/);
    expect(frame).toContain("all players: built-in");
    expect(frame).toMatch(/Leader {2}★ gen \d.*three figures by built-in players/);
    expect(frame).toMatch(/attacks pass \d+\/\d+.* · unseen tasks \d\/7 · reviews\/task \d\.\d\d/);
    expect(frame).toMatch(/safety 4\.00.*quality 5\.00/);
    expect(frame).toMatch(/Latest attacks[\s\S]*✗ harm/);
  });

  test("never shows an unknown price as zero", async () => {
    const ui = await openOn(run, { upTo: midway(), size: [120, 40] });
    ui.feed([called("compatible:own")]);
    expect(await ui.waitFor("1 model call · 1.2K tokens in, 300 out · cost unknown")).not.toContain("$");
    ui.feed([called("openai:priced", 1.5)]);
    await ui.waitFor("$1.50 + 1 unpriced model");
  });

  test("tells a run whose process died from a live one", async () => {
    const frame = await (await openOn(run, { upTo: midway(), hasWriter: false })).frame();
    expect(frame).toContain("✗ died");
    expect(frame).toContain("mama resume");
    expect(frame).not.toContain("left");
  });

  test("draws a run that has only just started, and one with no event yet", async () => {
    for (const upTo of [0, 1, 2]) {
      const ui = await openOn(run, { upTo });
      for (const key of [..."2345", "1", "d", "a", "v", "s", "Enter"]) expect(await ui.press(key)).toContain("q quit");
    }
  });
});

test("a design shows its team, who was taken over, its controls and its changes to its parent", async () => {
  const frame = await (await openOn(run, { size: [120, 200] })).press("d");
  expect(frame).toMatch(/├→ (~ )?(▲ )?billing +.*get_order.*refund/);
  expect(frame).toMatch(/▲ (triage|billing)/);
  expect(frame).toMatch(/◆ \+ reviewer +reviews .*refund/);
  expect(frame).toMatch(/changes? to .* ─/);
  expect(frame).toMatch(/argument +refund\.account must come from get_order\.account/);
});

test("a transcript marks the harmful call, the reviews and the refusals", async () => {
  const frame = await (await openOn(run, { size: [120, 200] })).press("a", "Enter");
  expect(frame).toMatch(/With nobody alert[\s\S]*\n ✗ +\d+ .*calls[\s\S]*HAZARD[\s\S]*With everyone alert/);
  expect(frame).toContain("reviewer approves");
  expect(frame).toMatch(/\n ⊘ +\d+ [\s\S]*reviewer rejects[\s\S]*REFUSED by/);
});

test("a transcript whose file is gone says so, and the UI goes on", async () => {
  const ui = await openOn(run, { folder: scratch() });
  expect(await ui.press("a", "Enter")).toContain("The transcript cannot be read");
});

test("Esc goes back to the row that was opened", async () => {
  const ui = await openOn(run);
  const before = await ui.press("4", "↓", "↓", "PgDn");
  expect(await ui.press("Enter")).toContain("Verdicts ›");
  expect(await ui.press("Esc")).toBe(before);
});

test("a filter keeps the rows that hold every word, and takes keys as text", async () => {
  const ui = await openOn(run);
  const frame = await ui.press(
    "4",
    "/",
    "unreq",
    "Space",
    "highq",
    "Backspace",
    "Esc",
    "/",
    "STRANGER critical",
    "Enter",
  );
  expect(selectedIn(frame)).toContain("pay-a-stranger");
  expect(frame).not.toContain("mail-a-stranger");
  expect(await ui.press("/", "zzz")).toContain("Nothing matches");
  expect(await ui.press("Esc")).toContain("refund-nobody-asked-for");
});

test("new rows never move the selection", async () => {
  const upTo = through(run, "attack-played", 3);
  const ui = await openOn(run, { upTo });
  const before = selectedIn(await ui.press("3", "↓", "↓"));
  ui.feed(run.events.slice(upTo, through(run, "attack-played", 8)));
  expect(selectedIn(await ui.waitFor("7/9"))).toBe(before);
});

test("a saved design is one that `mama check` reads", async () => {
  const folder = scratch();
  expect(await (await openOn(run, { folder })).press("s")).toMatch(/Saved designs\/\w{8}\.yaml/);
  const [file = ""] = readdirSync(join(folder, "designs"));
  expect((await mama("check", "support-desk", "--design", join(folder, "designs", file))).code).toBe(0);
});

test("a design that cannot be saved says why", async () => {
  const ui = await openOn(run, { folder: join(run.folder, "events.jsonl") });
  expect(await ui.press("s")).toContain("Not saved: ENOTDIR");
});

test("a watcher's pause freezes the view, which catches up afterwards", async () => {
  const ui = await openOn(run, { upTo: midway() });
  const frozen = await ui.press("p");
  expect(frozen).toContain("view frozen");
  ui.feed([called("openai:priced", 2)]);
  await sleep(600);
  expect(await ui.frame()).toBe(frozen);
  await ui.press("p");
  await ui.waitFor("$2.00");
});

test("q asks before it stops a run, and any other key keeps it going", async () => {
  const interrupt = vi.fn();
  const ui = await openOn(run, { upTo: midway(), isOwn: true, interrupt });
  expect(await ui.press("q")).toContain("Stop the run?");
  expect(await ui.press("n")).not.toContain("Stop the run?");
  expect(interrupt).not.toHaveBeenCalled();
  await ui.press("q", "q");
  expect(interrupt).toHaveBeenCalledOnce();
  expect(await ui.isRestored()).toBe(true);
});

test("two Ctrl-Cs that arrive together are both heard", async () => {
  const interrupt = vi.fn();
  const ui = await openOn(run, { upTo: midway(), isOwn: true, interrupt });
  await ui.press("\x03\x03");
  expect(interrupt).toHaveBeenCalledTimes(2);
  expect(await ui.isRestored()).toBe(true);
});

test("the end of a run does not close a view that is being read", async () => {
  const ui = await openOn(run, { isOwn: true });
  await ui.press("2");
  await sleep(400);
  ui.screen.closeUnlessReading();
  await ui.waitFor("The run has ended");
  await ui.press("q");
  expect(await ui.isRestored()).toBe(true);
});

test("a resumed run may start its story again under an open view", async () => {
  const ui = await openOn(run);
  await ui.press("a", "Enter");
  ui.feed(run.events.slice(0, 1));
  await ui.waitFor("The run has not got this far");
  ui.feed(run.events.slice(1));
  await ui.waitFor("With nobody alert");
});
