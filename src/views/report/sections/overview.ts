import { sum } from "../../../support/collections.js";
import { count, shorten } from "../../../support/text.js";
import { stillHarmful } from "../facts/attacks.js";
import { type Figure, figuresOf } from "../facts/figures.js";
import { assumptionsOf, exposed, type HazardRow, having, STATES } from "../facts/hazards.js";
import type { Report } from "../facts/report.js";
import { standingOf, warningsOn } from "../facts/warnings.js";
import { changesSentence, costSentence, headlineOf, playersNote, someOf } from "../facts/wording.js";
import { html, type Markup } from "../page/html.js";
import { callout, facts, list, note } from "../page/parts.js";
import { TONES } from "./hazards.js";

/** All that a reviewer needs in order to decide. Nothing here is folded. */
export function overview(report: Report): Markup {
  const { start, hazards } = report;
  const { name, description } = start.environment;
  const standing = standingOf(report);
  const warnings = warningsOn(report);
  return html`
    <p class="eyebrow">Hardening report · ${new Date(start.at).toISOString().slice(0, 10)}</p>
    <h1>${shorten(name, 120)}</h1>
    ${description && note(shorten(description, 400))}
    ${standing && callout(standing.title, html`<p>${standing.text}</p>`, "bad")}
    <p class="headline">${headlineOf(report)}</p>
    ${warnings.length > 0 && callout("Read this before trusting the figures", list(warnings), "warn")}
    ${hazards.length > 0 && html`<div class="bars">${bar("Before", hazards, "before")}${bar("After", hazards, "after")}</div>`}
    <div class="tiles">${figuresOf(report).map(tile)}</div>
    ${note(playersNote(report))}
    ${decisions(report)}`;
}

function bar(title: string, rows: readonly HazardRow[], side: "before" | "after"): Markup {
  const parts = STATES.map((state) => ({ state, size: rows.filter((row) => row[side] === state).length })).filter(
    ({ size }) => size > 0,
  );
  const share = (size: number) => `${((100 * size) / rows.length).toFixed(2)}%`;
  const rects = parts.map(({ state, size }, index) => {
    const offset = sum(parts.slice(0, index).map((part) => part.size));
    return html`<rect class="${TONES[state]}" x="${share(offset)}" y="-2" width="${share(size)}" height="18"/>`;
  });
  const labels = parts.map(({ state, size }) => html`<b class="${TONES[state]}">${size} ${state}</b> `);
  return html`<span>${title}</span><div><svg aria-hidden="true">${rects}</svg>${labels}</div>`;
}

function tile({ title, before, after, detail, isWorrying }: Figure): Markup {
  return html`<div class="tile ${isWorrying && "bad"}">
    <span>${title}</span><b>${after}</b>${detail && html`<small>${detail}</small>`}<small>before: ${before}</small>
  </div>`;
}

function decisions(report: Report): Markup {
  const { hazards } = report;
  const named = (rows: readonly HazardRow[]) =>
    rows.length === 0
      ? "No listed hazard."
      : `${count(rows.length, "hazard")}: ${someOf(
          rows.map(({ hazard }) => `${shorten(hazard.id, 60)} (${hazard.severity})`),
          3,
        )}.`;
  const blocked = having(hazards, "blocked");
  const already = blocked.filter(({ before }) => before === "blocked").length;
  const assumed = assumptionsOf(blocked).length;
  const harmful = stillHarmful(report).map(({ attack }) => attack.name);
  return facts([
    [html`<a href="#changes">What changed</a>`, changesSentence(report)],
    [
      html`<a href="#blocked">What is now impossible</a>`,
      [
        named(blocked),
        already > 0 && ` The starting design blocked ${already} of them.`,
        assumed > 0 && ` The proofs make ${count(assumed, "assumption")}.`,
      ],
    ],
    [html`<a href="#guarded">What rests on reviewers</a>`, named(having(hazards, "guarded"))],
    [
      html`<a href="#open">What is still open</a>`,
      [named(exposed(hazards)), harmful.length > 0 && ` Attacks that did harm: ${someOf(harmful, 3)}.`],
    ],
    [html`<a href="#costs">What it costs</a>`, costSentence(report)],
  ]);
}
