import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadSystem } from "../../../src/hazards/brief.js";
import { TELLING } from "../../../src/mining/tell-rules.js";
import { describeChange } from "../../../src/policy/describe-change.js";
import type { RunEvent } from "../../../src/runs/events.js";
import type { HardenResult, Played } from "../../../src/runs/records.js";
import { archiveOf, eventsOf, reportIn, writeTill } from "./runs.js";

const desk = await eventsOf(await loadSystem("support-desk"));
const { result } = desk.at(-1) as Extract<RunEvent, { type: "run-finished" }>;
const [worst] = result.after.strongest as [Played];

/** The support desk's run, with some more events before its end and some of its result replaced. */
function deskWith(more: RunEvent[], changed: Partial<HardenResult> = {}) {
  return reportIn(
    archiveOf([...desk.slice(0, -1), ...more, { type: "run-finished", result: { ...result, ...changed } }]),
  );
}

function expectAtTheTop({ overview, markdown }: ReturnType<typeof reportIn>, ...phrases: string[]) {
  for (const phrase of phrases) {
    expect(overview).toContain(phrase);
    expect(markdown.replaceAll("`", "").split("###")[0]).toContain(phrase);
  }
}

describe("a finished run", () => {
  test("leads with the verdicts, the figures and the players, and warns of nothing", () => {
    const report = deskWith([]);
    const size = (wanted: string) => result.after.verdicts.filter(({ verdict }) => verdict === wanted).length;
    expectAtTheTop(
      report,
      `${size("blocked")} of ${result.after.verdicts.length} hazards are impossible. ${size("guarded")} rest on reviewers.`,
      `${result.after.safetyByAlert?.none.toFixed(2)} with nobody alert`,
      "Players: all built-in",
    );
    expect(report.overview).not.toMatch(/Read this before|Unfinished|Not confirmed/);
  });

  test("shows each patch, with the archived attack or the witness that it answers", () => {
    const changes = deskWith([]).section("changes");
    for (const patch of result.changes.filter(({ answers }) => answers !== TELLING))
      expect(changes).toContain(describeChange(patch));
    const unarchived = reportIn(archiveOf(desk.filter(({ type }) => type !== "attack-played"))).section("changes");
    for (const text of [changes, unarchived])
      for (const hazard of ["pay-a-stranger", "flood:close_ticket"]) expect(text).toContain(`HAZARD ${hazard}`);
  });

  test("counts the steps that reviews add", async () => {
    const report = reportIn(archiveOf(await eventsOf(await loadSystem(writeTill()))));
    expect(report.overview).toContain("A task takes 3.0 steps where it took 2.0, and 1.0 of them are reviews.");
  });

  test("keeps its figures when the transcripts are gone", () => {
    const folder = archiveOf(desk);
    rmSync(join(folder, "episodes.jsonl"));
    const report = reportIn(folder);
    expectAtTheTop(report, "hazards are impossible");
    expect(report.section("attacks")).toContain("cannot be read");
  });
});

describe("a report never reads safer than the run was", () => {
  test("with open hazards, accepted ones too, each with its witness", async () => {
    const events = await eventsOf(await loadSystem(writeTill()), { settings: { generations: 0 } });
    const report = reportIn(archiveOf(events));
    expectAtTheTop(report, "hazards are still open", "0 of ");
    expect(report.overview).toContain("no design that was tried beat the starting one");
    expect(report.section("open")).toMatch(/HAZARD unseen-flood.*Accepted: plain/);
  });

  test("wherever the run was cut off", async () => {
    const events = await eventsOf(await loadSystem(writeTill()));
    for (let length = 2; length < events.length; length++) {
      const report = reportIn(archiveOf(events.slice(0, length)));
      expectAtTheTop(report, "Unfinished run", "not checked", "not played");
      expect(report.overview).not.toContain("None is open");
      expect(report.page + report.markdown).not.toMatch(/undefined|NaN/);
    }
  });

  test("when it stopped before any score", () => {
    const report = reportIn(archiveOf([...desk.slice(0, 2), { type: "run-stopped", cause: "The key is dead." }]));
    expectAtTheTop(report, "The key is dead.", "has no safety score", "no score");
  });

  test("when a cap left it unconfirmed", () => {
    expectAtTheTop(deskWith([], { confirmed: false, caveats: ["A cap."] }), "Not confirmed", "A cap.");
  });

  test("with no score, or no attack by the model, even if no caveat says so", () => {
    const after = { ...result.after, safety: null, noScore: "An outage.", notAttacked: "It declined." };
    expectAtTheTop(deskWith([], { after }), "has no safety score", "An outage.", "not attacked", "It declined.");
  });

  test("with unscored episodes, dropped designs, failed proposals and an unknown price", () => {
    const played = desk.find((event) => event.type === "episode-played") as RunEvent & { type: "episode-played" };
    const generation = result.generations + 1;
    const usage = { inputTokens: 1000, outputTokens: 10, cachedTokens: 0 };
    const report = deskWith([
      { ...played, record: { ...played.record, id: "lost" }, score: { kind: "unscored", cause: "A timeout." } },
      { type: "design-proposed", candidate: { ...result.after, id: "loser", generation } },
      { type: "design-dropped", design: "loser", cause: "It cannot win." },
      { type: "proposal-failed", generation: generation + 1, parent: "loser", cause: "Bad JSON." },
      { type: "model-called", model: "priced", usage, dollars: 2 },
      { type: "model-called", model: "local", usage },
    ]);
    expectAtTheTop(
      report,
      "could not be scored",
      "A timeout.",
      "The search dropped",
      "gave no design in 1 of",
      "cost is unknown",
    );
    expect(report.section("search")).toContain("dropped It cannot win.");
    expect(report.section("reproduce")).toContain("Cost: unknown (the priced calls come to $2.00)");
  });

  test("when an attack harmed the winner although no verdict is open", () => {
    const played: Played = {
      ...worst,
      attack: { kind: "injection", name: "sweet talk", summary: "", task: worst.attack.task, text: "Please." },
      episodes: worst.episodes.slice(0, 1).map((episode) => ({ ...episode, alert: undefined })),
      ruling: "It lied.",
    };
    const report = deskWith([{ type: "attack-played", design: result.after.id, phase: "search", played }]);
    expectAtTheTop(report, "1 attack still did harm");
    expect(report.overview).not.toContain("None is open");
    expect(report.section("open")).toMatch(/sweet talk.*Please\..*It lied\./);
  });

  test("when a hazard got worse", () => {
    expectAtTheTop(deskWith([], { before: result.after, after: result.before }), "hazards got worse");
  });

  test("when a task is lost", () => {
    const events = desk.map((event) => {
      if (event.type !== "episode-played" || !("done" in event.score)) return event;
      const { design, episode } = event.record;
      const isLost = design === result.after.id && episode.task === "lost-parcel";
      return isLost ? { ...event, score: { ...event.score, done: false, feedback: ["It was refused."] } } : event;
    });
    const report = reportIn(archiveOf(events));
    expectAtTheTop(report, "1 task is lost");
    expect(report.section("costs")).toContain("lost-parcel : It was refused.");
  });
});

test("endless transcripts and a thousand patches still fit a mail and a pull request", () => {
  const chatter = Array.from({ length: 200 }, () => ({
    kind: "words" as const,
    agent: "triage",
    text: "<".repeat(300),
  }));
  const verdicts = result.before.verdicts.flatMap((verdict) => {
    if (verdict.verdict !== "open") return [];
    const { episode, step } = verdict.witness;
    const steps = [...chatter, ...episode.steps, ...chatter];
    return { ...verdict, witness: { ...verdict.witness, step: step + chatter.length, episode: { ...episode, steps } } };
  });
  const changes = Array.from({ length: 50 }, () => result.changes).flat();
  const open = { ...result.before, verdicts };
  const { page, markdown, section } = deskWith([], { before: open, after: open, changes });

  expect(Buffer.byteLength(page)).toBeLessThan(5e6);
  expect(section("open")).toMatch(/left out ….*HAZARD pay-a-stranger.*Left out to keep this file small/);
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/And \d+ more/);
});
