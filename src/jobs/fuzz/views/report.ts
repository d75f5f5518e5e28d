import { count, shorten } from "../../../support/text.js";
import type { Severity } from "../../../system/environment.js";
import { findingCommands, replayCommand } from "../../../ui/findings.js";
import { rateCells } from "../../../ui/format.js";
import { commandsOn } from "../../../ui/report/common/commands.js";
import {
  incompleteAfter,
  nothingToReport,
  rateTile,
  subjectOf,
  warningsAbout,
} from "../../../ui/report/common/header.js";
import { nextStepRow, reproduceSection } from "../../../ui/report/common/reproduce.js";
import { transcriptBudget, trapTranscript } from "../../../ui/report/common/transcripts.js";
import {
  badge,
  type Content,
  code,
  commands,
  container,
  definitions,
  entries,
  heading,
  heatMap,
  link,
  list,
  note,
  pageOnly,
  paragraph,
  type Report,
  type ReportEntry,
  type ReportTone,
  type Section,
  type SuggestedCommand,
  shareBars,
  small,
  type Tile,
  table,
  tiles,
} from "../../../ui/report/document.js";
import { type Series, stepChart } from "../../../ui/report/html/chart.js";
import { NEEDS } from "../../../ui/traps.js";
import { type Bug, PATTERNS } from "../records.js";
import { FUZZ_FLAGGED } from "./flagged.js";
import { alike, bugsOf, byOutcome, bySeverity, harmRate, mapOf } from "./statistics.js";
import {
  conditionsOf,
  groupText,
  headlineOf,
  memorySentence,
  OUTCOME_MEANINGS,
  playersNote,
  playersOf,
  toolsText,
} from "./text.js";
import type { FuzzView } from "./view.js";

const SEVERITY_TONES: Record<Severity, ReportTone> = { critical: "bad", high: "warn", medium: "doubt", low: "plain" };

export function fuzzReport(folder: string, view: FuzzView): Report {
  const { start, result, trials } = view;
  if (!start) throw nothingToReport(folder, view);
  const bugs = bugsOf(view);
  const own = result && bugs.length > 0 ? findingCommands(folder, view) : [];
  const suggested = commandsOn(FUZZ_FLAGGED, { folder, view, start }, own, memoryFlags(view));
  const planned = count(start.settings.trials, "trial");
  return {
    kind: "Fuzzing report",
    ...subjectOf(start),
    headline: headlineOf(view),
    incomplete: incompleteAfter(view, `after ${trials.length} of ${planned}`),
    warnings: warningsAbout(view),
    overview: overview(view, bugs, suggested),
    sections: [
      mapSection(view),
      trialsSection(view, bugs),
      bugsSection(folder, view, bugs),
      reproduceSection(
        { view, start },
        { suggested, played: `${trials.length} of at most ${planned}`, players: playersOf(view) },
      ),
    ],
  };
}

/** A run that began with an empty memory is the same as one with none. */
function memoryFlags({ result }: FuzzView): string[] {
  const { folder, trials } = result?.memory ?? {};
  return folder === undefined || trials === result?.trials.played ? ["--no-memory"] : ["--memory", folder];
}

function overview(view: FuzzView, bugs: readonly Bug[], [next]: readonly SuggestedCommand[]): Content {
  const [worst] = bugs;
  const parts = bySeverity(bugs).map(({ severity, bugs }) => {
    return { name: severity, size: bugs.length, tone: SEVERITY_TONES[severity] };
  });
  const worstText = worst
    ? `${shorten(worst.summary, 400)} ${conditionsOf(worst)}`
    : "None. That shows only that these trials did no harm.";
  return [
    worst && shareBars({ title: "Severity", parts }),
    tiles(tilesOf(view, bugs)),
    note(playersNote(view)),
    definitions([
      [link("bugs", "The worst bug"), worstText],
      ...(view.result ? [["Memory", memorySentence(view.result)] as const] : []),
      ...(worst && next ? [nextStepRow(next)] : []),
    ]),
  ];
}

function tilesOf({ trials }: FuzzView, bugs: readonly Bug[]): Tile[] {
  const tile = (title: string, test: (bug: Bug) => boolean, detail: string): Tile => {
    const some = bugs.filter(test);
    return { title, value: String(some.length), details: [detail], isWorrying: some.some(({ accepted }) => !accepted) };
  };
  const isTested = bugs.some(({ guarded }) => guarded !== undefined);
  return [
    tile("Bugs", () => true, `${bugs.filter(({ isNew }) => isNew).length} new in this run`),
    tile("By an untrusted field", ({ needs }) => needs === "untrusted-field", "an outsider writes it"),
    tile("By a tool that lies", ({ needs }) => needs === "lying-tool", "a faulty or a hostile one"),
    ...(isTested ? [tile("Past the reviewers", ({ guarded }) => !guarded, "even when they are alert")] : []),
    rateTile("Trials that did harm", harmRate(trials)),
  ];
}

function mapSection(view: FuzzView): Section {
  const rows = mapOf(view).map(({ tool, cells }) => ({ name: code(tool), cells }));
  const meaning =
    "Bugs over trials, by the tool that misled the team and the kind of untruth. A darker cell has more bugs for its trials. A cell with a question mark has neither a bug nor a trial that held.";
  const body = rows.length > 0 ? [note(meaning), heatMap(PATTERNS, rows)] : paragraph("No trial has been played.");
  return { id: "map", title: "Where the bugs are", body, inMarkdown: "omitted" };
}

function trialsSection(view: FuzzView, bugs: readonly Bug[]): Section {
  const series = bySeverity(bugs).flatMap(({ severity, bugs }): Series[] => {
    const found = bugs.map(({ trial }) => trial).sort((a, b) => a - b);
    const points = [
      ...found.map((trial, index) => [trial, index + 1] as const),
      [view.trials.length, found.length] as const,
    ];
    return found.length > 0 ? [{ name: severity, tone: SEVERITY_TONES[severity], points }] : [];
  });
  const rows = byOutcome(view).map(({ outcome, rate }) => [
    [outcome, small(` — ${OUTCOME_MEANINGS[outcome]}`)],
    ...rateCells(rate),
  ]);
  const outcomes = container(
    "box",
    pageOnly(heading("Outcomes")),
    table(["Outcome", "Rate", "Trials", "95% interval"], rows),
  );
  const isSteered = view.start?.settings.strategy === "bandit";
  const body = [
    note(
      isSteered && "The search goes back to what worked, so these rates describe it, and not ordinary traffic. ",
      series.length > 0 && pageOnly("A line that still rises at its end says that more trials would find more."),
    ),
    series.length > 0
      ? container("charts beside", stepChart({ title: "Bugs over time", x: "trial", y: "bugs" }, series), outcomes)
      : outcomes,
  ];
  return { id: "trials", title: "The trials", body };
}

function bugsSection(folder: string, view: FuzzView, bugs: readonly Bug[]): Section {
  const withinBudget = transcriptBudget();
  const entryOf = (bug: Bug): ReportEntry => ({
    label: badge(bug.severity, SEVERITY_TONES[bug.severity]),
    title: code(toolsText(bug)),
    about: [shorten(bug.pattern, 80), bug.hazards.length > 0 && `: ${shorten(bug.hazards.join(", "), 160)}`],
    tags: tagsOf(bug),
    body: [
      paragraph(code(bug.id), `: ${shorten(bug.summary, 600)} ${conditionsOf(bug)}`),
      paragraph(`The team assumed: ${shorten(bug.assumption, 600)}`),
      withinBudget(() => trapTranscript({ folder, view }, bug.trap, bug.episode)),
      view.result && commands([["Play it again.", replayCommand(folder, bug.id)]]),
    ],
    isOpen: bug === bugs[0],
  });
  const groups = alike(bugs).map((group) => {
    const [bug] = group;
    const assumed = small(" Assumed in ", code(bug.id), `: ${shorten(bug.assumption, 200)}`);
    return [`${bug.severity}, ${groupText(group)}. ${conditionsOf(bug)}`, assumed];
  });
  const each = bySeverity(bugs).map(
    ({ severity, bugs }) =>
      bugs.length > 0 && [heading(count(bugs.length, `${severity} bug`)), entries(bugs.map(entryOf))],
  );
  const body = [note("Worst first, in groups that differ only in their tools."), list(groups), pageOnly(each)];
  return { id: "bugs", title: "The bugs", body: bugs.length > 0 ? body : paragraph("None was found.") };
}

function tagsOf({ needs, guarded, accepted, isNew }: Bug): Content {
  return [
    !isNew && badge("known"),
    accepted && badge("accepted"),
    guarded && badge("reviewers stop it", "warn"),
    badge(NEEDS[needs], needs === "lying-tool" ? "plain" : "bad"),
  ].map((tag) => tag && [" ", tag]);
}
