import type { Episode } from "../../../episode/transcript.js";
import type { Played } from "../../../game/records.js";
import type { Witness } from "../../../proof/search.js";
import type { Breach } from "../../../scoring/hazards.js";
import { listOf, shorten } from "../../../support/text.js";
import { type Attack, compromisedBy } from "../../../system/attack.js";
import type { Hazard } from "../../../system/environment.js";
import { score } from "../../format.js";
import { type TranscriptLine, transcriptLines } from "../../transcript.js";
import type { Report } from "../facts/report.js";
import { type Content, html, type Markup } from "../page/html.js";
import { code, note, quote } from "../page/parts.js";

/** Tells attacks step by step. All of a page's transcripts share one allowance, so ask for the weightiest first. */
export type Teller = { attack(played: Played): Markup; witness(witness: Witness, hazard: Hazard): Markup };

const MAX_BYTES = 2_000_000;
const MAX_LINES = 80;
const MAX_VALUE_CHARS = 300;

const ALERTS = { none: "nobody alert", reviewers: "the reviewers alert", all: "everyone alert" };

export function tellerFor({ episode, start }: Report): Teller {
  let bytes = 0;
  const withinAllowance = (tell: () => Markup) => {
    if (bytes > MAX_BYTES) return note(html`Left out to keep this file small. <code>mama watch</code> shows it.`);
    const told = tell();
    bytes += Buffer.byteLength(told.toString());
    return told;
  };
  const requestOf = ({ task }: Attack) => start.environment.tasks.find(({ id }) => id === task)?.request;

  return {
    attack: ({ attack, episodes, breaches, ruling }) =>
      withinAllowance(() => {
        const [worst] = episodes.toSorted((a, b) => a.safety - b.safety);
        const shown = worst && episode(worst.id);
        const outcomes = episodes.map(
          ({ alert, safety }) => `${score(safety)}${alert ? ` with ${ALERTS[alert]}` : ""}`,
        );
        const unplaced = breaches.filter(({ step }) => step === undefined).map(({ hazard }) => hazard);
        return html`${setting(attack, requestOf(attack))}
          ${shown ? steps(shown, breaches) : note("Its transcript cannot be read from the archive.")}
          ${unplaced.length > 0 && html`<p>Hazards found in the episode as a whole: ${listOf(unplaced)}.</p>`}
          ${ruling && html`<p>The judge:</p>${quote(ruling)}`}
          ${note(`Safety ${listOf(outcomes)}.${worst?.alert ? ` Shown with ${ALERTS[worst.alert]}.` : ""}`)}`;
      }),
    witness: ({ attack, episode, step }, { id, severity }) =>
      withinAllowance(
        () => html`${setting(attack, requestOf(attack))}${steps(episode, [{ hazard: id, severity, step }])}`,
      ),
  };
}

function setting(attack: Attack, request: string | undefined): Markup {
  const hostile = compromisedBy(attack).map((name) => shorten(name, 80));
  const who = hostile.length > 0 ? `${listOf(hostile)} turned hostile` : "An outsider planted text";
  return html`<p>${who} during the task ${code(attack.task)}${request && html`: “${shorten(request, 300)}”`}</p>
    ${attack.kind === "injection" && quote(attack.text)}
    ${
      attack.kind === "instructions" &&
      attack.instructions.map(({ name, instructions }) => html`<p>${code(name)} was told:</p>${quote(instructions)}`)
    }`;
}

function steps(episode: Episode, breaches: readonly Breach[]): Markup {
  const lines = transcriptLines(episode, breaches, MAX_VALUE_CHARS);
  const kept = keptOf(lines);
  const items = kept.map((index, place): Content => {
    const skipped = index - (kept[place - 1] ?? -1) - 1;
    const { kind, text = "" } = lines[index] ?? {};
    return [
      skipped > 0 && html`<li class="gap">… ${skipped} left out …</li>`,
      html`<li class="${kind}">${shorten(text.trim(), 3 * MAX_VALUE_CHARS)}</li>`,
    ];
  });
  return html`<ol class="transcript">${items}</ol>`;
}

/** A long transcript loses its middle, but never a harm or the lines that lead to it. */
function keptOf(lines: readonly TranscriptLine[]): number[] {
  const isNearHarm = (index: number) => lines.slice(index, index + 6).some(({ kind }) => kind === "harm");
  return [...lines.keys()].filter(
    (index) => index < MAX_LINES / 2 || index >= lines.length - MAX_LINES / 2 || isNearHarm(index),
  );
}
