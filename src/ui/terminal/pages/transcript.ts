import type { Alert } from "../../../episode/builtin-players.js";
import { readEpisode } from "../../../runs/archive/read-archive.js";
import { perObject } from "../../../support/collections.js";
import { messageOf } from "../../../support/errors.js";
import { shorten } from "../../../support/text.js";
import { compromisedBy } from "../../../system/attack.js";
import type { Trap } from "../../../system/trap.js";
import { score } from "../../format.js";
import { designOf, type EpisodeEntry } from "../../run-view.js";
import { type TranscriptLine, transcriptLines } from "../../transcript.js";
import { trapLines } from "../../traps.js";
import { icon } from "../icons.js";
import { block, dim, type Line, paragraph, type Span, span, type Tone } from "../kit/line.js";
import type { PageContext, TextPage } from "../page.js";

const MAX_CHARS = { short: 200, expanded: 20_000 };
const ALERTS: Record<Alert, string> = { none: "nobody alert", reviewers: "reviewers alert", all: "everyone alert" };
const TONES: Record<TranscriptLine["kind"], Tone> = {
  turn: "accent",
  handoff: "accent",
  call: "plain",
  talk: "dim",
  result: "dim",
  altered: "warn",
  review: "warn",
  refused: "good",
  harm: "bad",
  ending: "warn",
};

/** An episode that belongs to no scored attack. */
export function episodePage(context: PageContext, entry: EpisodeEntry): TextPage {
  const lines = [
    ...paragraph(entry.attack ?? "A clean episode", context.columns, "strong"),
    ...taskLines(context, entry.task),
    ...episodeLines(context, entry),
  ];
  return { kind: "text", title: "Episode", design: entry.design, lines, isExpandable: true };
}

/** A text with its name in the margin, or nothing if it is empty. */
export function field({ columns, isExpanded }: PageContext, name: string, text: string, tone?: Tone): Line[] {
  const shown = shorten(text, isExpanded ? MAX_CHARS.expanded : 2 * MAX_CHARS.short);
  return text === "" ? [] : paragraph(shown, columns, tone, [dim(name.padEnd(8))]);
}

export function taskLines(context: PageContext, id: string): Line[] {
  const task = context.view.start?.environment.tasks.find((one) => one.id === id);
  return field(context, "task", task ? `${id}: ${task.request}` : id);
}

/** A trap's request, and each alteration that it holds. */
export function trapFields(context: PageContext, trap: Trap): Line[] {
  const { id, request, input = "" } = trap.task;
  const alterations = trapLines(trap, context.view.start, context.isExpanded ? MAX_CHARS.expanded : MAX_CHARS.short);
  return [
    ...field(context, "task", `${id}: ${request}`),
    ...field(context, "input", input),
    ...alterations.flatMap((text) => paragraph(text, context.columns, "warn", [dim("trap".padEnd(8))])),
  ];
}

/** The episode with this id, step by step. */
export function transcriptOf(context: PageContext, id: string | undefined): Line[] {
  const entry = context.view.episodes.get(id ?? "");
  return entry ? episodeLines(context, entry) : [];
}

/** Frames are drawn several times a second, and an episode never changes. */
const drawn = perObject((_entry: EpisodeEntry) => ({ key: "", lines: [] as Line[] }));

export function episodeLines(context: PageContext, entry: EpisodeEntry, hostile?: readonly string[]): Line[] {
  const { columns, isExpanded } = context;
  const { alert, score: outcome } = entry;
  const cache = drawn(entry);
  const key = `${columns}/${isExpanded}`;
  if (cache.key !== key) Object.assign(cache, { key, lines: stepLines(context, entry, hostile) });
  const figure =
    outcome.kind === "unscored" ? "unscored" : "safety" in outcome ? `safety ${score(outcome.safety)}` : "";
  const title = [alert ? `With ${ALERTS[alert]}` : "Transcript", figure].filter(Boolean).join(": ");
  const remarks = [
    ...field(context, "cause", outcome.kind === "unscored" ? outcome.cause : "", "warn"),
    ...field(context, "judge", ("ruling" in outcome && outcome.ruling) || ""),
  ];
  return block(title, [...cache.lines, ...remarks], columns);
}

function stepLines(
  { view, folder, columns, isExpanded }: PageContext,
  entry: EpisodeEntry,
  hostile?: readonly string[],
): Line[] {
  let record: ReturnType<typeof readEpisode>;
  try {
    record = readEpisode(folder, entry.span);
  } catch (error) {
    return paragraph(`The transcript cannot be read: ${messageOf(error)}`, columns, "warn");
  }
  const breaches = "breaches" in entry.score ? entry.score.breaches : [];
  const lines = transcriptLines(
    record.episode,
    breaches,
    designOf(view, entry.design),
    isExpanded ? MAX_CHARS.expanded : MAX_CHARS.short,
  );
  const takenOver = hostile ?? compromisedBy(record.attack);
  const isStep = ({ kind }: TranscriptLine) => ["turn", "handoff", "call", "talk"].includes(kind);
  let steps = 0;

  // The icons stand in a margin that no text can reach, so a model cannot forge one.
  return lines.flatMap((line, index) => {
    const { kind, text } = line;
    if (!isStep(line)) return paragraph(text.trimStart(), columns, TONES[kind], [span(" ".repeat(9))]);
    const end = lines.findIndex((other, later) => later > index && isStep(other));
    const outcome = outcomeOf(lines.slice(index, end < 0 ? undefined : end));
    const isHostile = takenOver.some((name) => text.startsWith(`${name} `));
    const margin = [outcome, dim(`${String(++steps).padStart(3)} `), isHostile ? icon("hostile", "") : span("  ")];
    return paragraph(text, columns, outcome.tone === "bad" ? "bad" : TONES[kind], margin);
  });
}

function outcomeOf(step: readonly TranscriptLine[]): Span {
  const kind = (["harm", "refused", "altered", "review"] as const).find((one) => step.some(({ kind }) => kind === one));
  return kind ? icon(kind) : span(" ");
}
