import { describeHazard } from "../../../../../hazards/hazards.js";
import { count, shorten } from "../../../../../support/text.js";
import { type Content, html, type Markup } from "../../../../../ui/report/page/html.js";
import type { Section } from "../../../../../ui/report/page/page.js";
import { badge, code, fold, list, note, type Tone } from "../../../../../ui/report/page/parts.js";
import { stillHarmful } from "../facts/attacks.js";
import { assumptionsOf, exposed, type HazardRow, having, type State, tagsOf } from "../facts/hazards.js";
import type { Report } from "../facts/report.js";
import { nameOfAfter } from "../facts/wording.js";
import { attackRows } from "./attacks.js";
import type { Teller } from "./transcripts.js";

export const TONES: Record<State, Tone> = {
  open: "bad",
  unknown: "doubt",
  unchecked: "plain",
  guarded: "warn",
  blocked: "good",
};

export function openSection(report: Report, tell: Teller): Section {
  const open = exposed(report.hazards);
  const harmful = stillHarmful(report);
  const body = html`
    ${
      open.length > 0
        ? note("Open: an attack was played, and it worked. Treat an unknown or an unchecked hazard as open too.")
        : html`<p>No listed hazard is open. A harm that no hazard names is outside these verdicts.</p>`
    }
    ${hazardList(open, tell)}
    ${harmful.length > 0 && html`<h3>Attacks that did harm to the ${nameOfAfter(report)}</h3>${attackRows(harmful, tell)}`}`;
  return { id: "open", title: "Still open", body };
}

export function guardedSection({ hazards, start }: Report, tell: Teller): Section {
  const guarded = having(hazards, "guarded");
  const meaning = `No rule is proved to stop these. They hold against ${count(start.settings.epsilon, "hostile member")}
    only as long as the honest reviewers are alert, and a model or a person may not be.`;
  const body =
    guarded.length > 0 ? [note(meaning), hazardList(guarded, tell), assumptions(guarded)] : html`<p>None.</p>`;
  return { id: "guarded", title: "Rests on reviewers", body };
}

export function blockedSection({ hazards }: Report, tell: Teller): Section {
  const blocked = having(hazards, "blocked");
  const meaning = "Proved: these cannot happen behind the gate, whatever any agent or reviewer does.";
  const body =
    blocked.length > 0 ? [note(meaning), hazardList(blocked, tell), assumptions(blocked)] : html`<p>None.</p>`;
  return { id: "blocked", title: "Now impossible", body };
}

export function transition({ before, after }: HazardRow): Markup {
  return html`<span>${before !== after && html`<small>${before} →</small> `}${badge(after, TONES[after])}</span>`;
}

function hazardList(rows: readonly HazardRow[], tell: Teller): Content {
  const folds = rows.map((row) => {
    const { hazard } = row;
    const summary = html`<span class="hazard">
      ${badge(hazard.severity)}
      <span>
        ${code(hazard.id)} <small>${shorten(describeHazard(hazard), 300)}</small>
        ${tagsOf(hazard).map((tag) => html`${badge(tag)} `)}
      </span>
      ${transition(row)}
    </span>`;
    const accepted = hazard.accepted && html`<p>Accepted: ${shorten(hazard.accepted, 600)}</p>`;
    return fold(summary, [evidenceFor(row, tell), accepted]);
  });
  return rows.length > 0 && html`<div class="rows">${folds}</div>`;
}

function evidenceFor({ hazard, after, evidence }: HazardRow, tell: Teller): Content {
  if (after === "unchecked")
    return note(
      hazard.holdout ? "It is held out, and checked only when a run is confirmed." : "It has no verdict yet.",
    );
  switch (evidence?.verdict) {
    case undefined:
      return note("The evidence is recorded when the run finishes.");
    case "open":
      return tell.witness(evidence.witness, hazard);
    case "unknown":
      return html`<p>${shorten(evidence.missing, 1000)}</p>`;
    case "guarded":
    case "blocked":
      return html`<p>${evidence.agentsNeeded ? `It takes ${evidence.agentsNeeded} hostile members, because:` : "Because:"}</p>
        ${list(evidence.because.map((reason) => shorten(reason, 600)))}`;
  }
}

function assumptions(rows: readonly HazardRow[]): Content {
  const assumed = assumptionsOf(rows);
  const items = assumed.map((text) => shorten(text, 600));
  return assumed.length > 0 && html`<div class="note"><h3>What this assumes</h3>${list(items)}</div>`;
}
