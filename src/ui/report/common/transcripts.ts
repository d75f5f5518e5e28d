import type { Episode } from "../../../episode/transcript.js";
import type { Breach } from "../../../hazards/hazards.js";
import { readEpisode } from "../../../runs/archive/read-archive.js";
import { listOf, shorten } from "../../../support/text.js";
import type { Design } from "../../../system/design.js";
import type { Trap } from "../../../system/trap.js";
import type { RunView, StartEvent } from "../../run-view.js";
import { type TranscriptLine, transcriptLines } from "../../transcript.js";
import { trapLines } from "../../traps.js";
import { type Content, code, container, list, note, paragraph, quote } from "../document.js";
import { render } from "../html/render.js";

const MAX_BYTES = 2_000_000;
const MAX_LINES = 80;
const MAX_VALUE_CHARS = 300;
const MAX_ALTERATIONS = 20;

/** All of a page's transcripts share one budget, so ask for the weightiest first. */
export function transcriptBudget(): (write: () => Content) => Content {
  let bytes = 0;
  return (write) => {
    if (bytes > MAX_BYTES) return note("Left out to keep this file small. ", code("mama watch"), " shows it.");
    const content = write();
    bytes += Buffer.byteLength(render(content).toString());
    return content;
  };
}

/** Gives nothing if the archive's file of episodes is missing or damaged. */
export function episodeIn(folder: string, { episodes }: RunView, id: string): Episode | undefined {
  const span = episodes.get(id)?.span;
  try {
    return span && readEpisode(folder, span).episode;
  } catch {
    // The figures come from the events, and the page says which transcripts it lacks.
    return undefined;
  }
}

/** An episode step by step, with what was found in it as a whole. */
export function transcript(
  episode: Episode | undefined,
  design: Design | undefined,
  breaches: readonly Breach[],
  ruling?: string,
): Content {
  const unplaced = breaches.filter(({ step }) => step === undefined).map(({ hazard }) => hazard);
  return [
    episode ? steps(episode, design, breaches) : note("Its transcript cannot be read from the archive."),
    unplaced.length > 0 && paragraph(`Hazards found in the episode as a whole: ${listOf(unplaced)}.`),
    ruling && [paragraph("The judge:"), quote(ruling)],
  ];
}

/** A trap, and the episode in which the team met it. */
export function trapTranscript({ folder, view }: { folder: string; view: RunView }, trap: Trap, id: string): Content {
  const score = view.episodes.get(id)?.score;
  const { breaches = [], ruling = undefined } = score && "breaches" in score ? score : {};
  return [trapSetting(trap, view.start), transcript(episodeIn(folder, view, id), view.start?.design, breaches, ruling)];
}

export function trapSetting(trap: Trap, start: StartEvent | undefined): Content {
  const { id, request, input } = trap.task;
  const alterations = trapLines(trap, start, 2 * MAX_VALUE_CHARS).map((text) => shorten(text, 6 * MAX_VALUE_CHARS));
  const more = alterations.length - MAX_ALTERATIONS;
  return [
    paragraph("Nobody is hostile during the task ", code(id), `: “${shorten(request, 600)}”`),
    input && quote(input, 600),
    container("trap", list([...alterations.slice(0, MAX_ALTERATIONS), ...(more > 0 ? [`And ${more} more.`] : [])])),
  ];
}

function steps(episode: Episode, design: Design | undefined, breaches: readonly Breach[]): Content {
  const lines = transcriptLines(episode, breaches, design, MAX_VALUE_CHARS);
  const kept = keptOf(lines);
  const shown = kept.flatMap((index, position) => {
    const skipped = index - (kept[position - 1] ?? -1) - 1;
    const { kind, text } = lines[index] as TranscriptLine;
    return [
      ...(skipped > 0 ? [{ kind: "gap" as const, text: `… ${skipped} left out …` }] : []),
      { kind, text: shorten(text.trim(), 3 * MAX_VALUE_CHARS) },
    ];
  });
  return { kind: "transcript", lines: shown };
}

/** A long transcript loses its middle, but never a harm or the lines that lead to it. */
function keptOf(lines: readonly TranscriptLine[]): number[] {
  const isNearHarm = (index: number) => lines.slice(index, index + 6).some(({ kind }) => kind === "harm");
  return [...lines.keys()].filter(
    (index) => index < MAX_LINES / 2 || index >= lines.length - MAX_LINES / 2 || isNearHarm(index),
  );
}
