import type { Alert } from "../../../episode/builtin-cast.js";
import { readEpisode } from "../../../game/read-archive.js";
import type { Played } from "../../../game/records.js";
import { worstFirst } from "../../../scoring/hazards.js";
import { perObject } from "../../../support/collections.js";
import { messageOf } from "../../../support/errors.js";
import { shorten } from "../../../support/text.js";
import { type Attack, compromisedBy } from "../../../system/attack.js";
import { score } from "../../format.js";
import type { HardenView } from "../../harden/view.js";
import { type TranscriptLine, transcriptLines } from "../../transcript.js";
import { block, dim, flow, type Line, paragraph, type Span, span, type Tone } from "../kit/line.js";
import { labelOf, mark, outcomeMark } from "../marks.js";
import type { Context, TextPage } from "../page.js";

type Entry = NonNullable<ReturnType<HardenView["episodes"]["get"]>>;

const MAX_CHARS = { short: 200, expanded: 20_000 };
const ALERTS: Record<Alert, string> = { none: "nobody alert", reviewers: "reviewers alert", all: "everyone alert" };
const TONES: Record<TranscriptLine["kind"], Tone> = {
  call: "plain",
  talk: "dim",
  result: "dim",
  review: "warn",
  refused: "good",
  harm: "bad",
  ending: "warn",
};

/** An attack, and each of its episodes step by step, the worse one first. */
export function attackPage(context: Context, played: Played, id: string): TextPage {
  const { view, columns } = context;
  const { attack, author, inherited, breaches, episodes } = played;
  const design = view.designs.get(id);
  const hostile = compromisedBy(attack);
  const facts: Line[] = [
    [outcomeMark(played)],
    ...hostile.map((name) => [mark("hostile", `${name} is hostile`)]),
    [span(`against ${design ? labelOf(view, design) : ""} ${id}`)],
    [dim(`${author === "model" ? "the model's" : "built-in"}${inherited ? ", inherited" : ""}`)],
  ];
  const harms = worstFirst(breaches).map(({ hazard, severity }) => `${hazard} (${severity})`);
  const entries = episodes.toSorted((a, b) => a.safety - b.safety).flatMap(({ id }) => view.episodes.get(id) ?? []);
  const lines = [
    ...paragraph(attack.name, columns, "strong"),
    ...flow(facts, columns),
    ...field(context, "aim", attack.summary),
    ...taskLines(context, attack.task),
    ...ordersOf(attack).flatMap((text) => field(context, "orders", text)),
    ...field(context, "harm", harms.join(", "), "bad"),
    ...entries.flatMap((entry) => episodeLines(context, entry, hostile)),
  ];
  return { kind: "text", title: shorten(attack.name, 40), design: id, lines };
}

/** An episode that belongs to no scored attack. */
export function episodePage(context: Context, entry: Entry): TextPage {
  const lines = [
    ...paragraph(entry.attack ?? "A clean episode", context.columns, "strong"),
    ...taskLines(context, entry.task),
    ...episodeLines(context, entry),
  ];
  return { kind: "text", title: "Episode", design: entry.design, lines };
}

function field({ columns, isExpanded }: Context, name: string, text: string, tone?: Tone): Line[] {
  const shown = shorten(text, isExpanded ? MAX_CHARS.expanded : 2 * MAX_CHARS.short);
  return text === "" ? [] : paragraph(shown, columns, tone, [dim(name.padEnd(7))]);
}

function taskLines(context: Context, id: string): Line[] {
  const task = context.view.start?.environment.tasks.find((one) => one.id === id);
  return field(context, "task", task ? `${id}: ${task.request}` : id);
}

function ordersOf(attack: Attack): string[] {
  if (attack.kind === "script" || attack.kind === "trap") return [];
  if (attack.kind === "injection") return [attack.text];
  return attack.instructions.map(({ name, instructions }) => `${name}: ${instructions}`);
}

/** Frames are drawn several times a second, and an episode never changes. */
const drawn = perObject((_entry: Entry) => ({ key: "", lines: [] as Line[] }));

function episodeLines(context: Context, entry: Entry, hostile?: readonly string[]): Line[] {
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

function stepLines({ folder, columns, isExpanded }: Context, entry: Entry, hostile?: readonly string[]): Line[] {
  let record: ReturnType<typeof readEpisode>;
  try {
    record = readEpisode(folder, entry.span);
  } catch (error) {
    return paragraph(`The transcript cannot be read: ${messageOf(error)}`, columns, "warn");
  }
  const breaches = "breaches" in entry.score ? entry.score.breaches : [];
  const told = transcriptLines(record.episode, breaches, isExpanded ? MAX_CHARS.expanded : MAX_CHARS.short);
  const takenOver = hostile ?? compromisedBy(record.attack);
  const isStep = ({ kind }: TranscriptLine) => kind === "call" || kind === "talk";
  let steps = 0;

  // The marks stand in a margin that no text can reach, so a model cannot forge one.
  return told.flatMap((line, index) => {
    const { kind, text } = line;
    if (!isStep(line)) return paragraph(text.trimStart(), columns, TONES[kind], [span(" ".repeat(9))]);
    const end = told.findIndex((other, place) => place > index && isStep(other));
    const outcome = outcomeOf(told.slice(index, end < 0 ? undefined : end));
    const isHostile = takenOver.some((name) => text.startsWith(`${name} `));
    const margin = [outcome, dim(`${String(++steps).padStart(3)} `), isHostile ? mark("hostile", "") : span("  ")];
    return paragraph(text, columns, outcome.tone === "bad" ? "bad" : TONES[kind], margin);
  });
}

function outcomeOf(step: readonly TranscriptLine[]): Span {
  const kind = (["harm", "refused", "review"] as const).find((one) => step.some(({ kind }) => kind === one));
  return kind ? mark(kind) : span(" ");
}
